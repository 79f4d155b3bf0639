"""The bot `ismcts`, and its prior and evaluator, from whatever a user may give as one."""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import require_positive
from skull_spiel.algorithms.bots.agent import Agent, snapshot_for
from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.policies.base import (
    AnyPolicy,
    BatchedPolicy,
    by_legal_action,
    remembering,
)
from skull_spiel.algorithms.policies.foreign import is_policy
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.algorithms.search import foreign_ismcts, guided_ismcts, ismcts
from skull_spiel.algorithms.search.guided_ismcts import Evaluator, Heuristics
from skull_spiel.games.core.contract import Array, require_range
from skull_spiel.games.core.randomness import below, new_random

# A user's prior or evaluator, whose answer is checked.
OfState: TypeAlias = Callable[[pyspiel.State], Any]

_UNIFORM = "random"
_INT_LIMIT = 2**31


class Ismcts(Agent):
    name, rank = "ismcts", 3
    games = "any skull_spiel game, and others that hide nothing or can resample"

    def __init__(
        self,
        game: pyspiel.Game,
        player: int,
        seed: int,
        *,
        simulations: int = 5000,
        exploration: float = 1.0,
        prior: object = "",
        evaluator: object = "",
        peek: bool = False,
    ) -> None:
        super().__init__(game, player, seed)
        self.peeks = peek and not compiled_game.hides_nothing(game)
        self.engine = compiled_game.engine_if_ours(game)
        self._guides = [None if each == "" else each for each in (prior, evaluator)]
        self._is_guided = any(each is not None for each in self._guides)
        most = (guided_ismcts if self._is_guided else ismcts).MAX_SIMULATIONS
        require_range("simulations", simulations, 1, most)
        require_positive("exploration", exploration)
        self._budget, self._random = (simulations, exploration), new_random(seed)
        if self._is_guided and (peek or not self.engine):
            raise ValueError("ismcts takes a prior or an evaluator only in our games, without peek")
        if self._is_guided:
            # A spec may name a file, which is read now and never again.
            self._guides = [
                self.enter(each) if isinstance(each, str) else each for each in self._guides
            ]
            self._heuristics(seed)  # refuses a bad one now

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        if compiled_game.is_ours(game) or compiled_game.hides_nothing(game):
            return True
        return not compiled_game.starts_with_secrets(game) and foreign_ismcts.can_resample(game)

    @classmethod
    def is_default_for(cls, game: pyspiel.Game) -> bool:
        return compiled_game.is_ours(game)

    def enter(self, entrant: str | AnyPolicy) -> Entrant:
        """A spec may name any bot, so `api/bots.py`, which knows them all, gives this."""
        raise NotImplementedError

    def choose(self, state: pyspiel.State) -> int:
        if self.engine is None:
            resamples = not (self.peeks or compiled_game.hides_nothing(self.game))
            return foreign_ismcts.search(
                state, *self._budget, below(self._random, _INT_LIMIT), resamples
            )
        now = snapshot_for(self, self.engine, state)
        if not self._is_guided:
            return ismcts.search(now, *self._budget, self._random, self.peeks)
        seed = below(self._random, _INT_LIMIT)
        return guided_ismcts.search(now, *self._budget, self._heuristics(seed), seed)

    def _heuristics(self, seed: int) -> Heuristics:
        """As in OpenSpiel, an evaluator with a method `prior` gives both."""
        prior, evaluator = self._guides
        if prior is None and hasattr(evaluator, "prior"):
            prior = evaluator
        policy = self._policy(prior, seed) or _Prior(self.game, _function("prior", prior, "prior"))
        ask = remembering(policy.in_batch) if policy.is_sampled else policy.for_search()
        if player := self._policy(evaluator, seed):
            return Heuristics(ask, _by_playing(player))
        return Heuristics(ask, _by_asking(self.game, _function("evaluator", evaluator, "evaluate")))

    def _policy(self, given: object, seed: int) -> BatchedPolicy | None:
        if given is None or isinstance(given, str) or is_policy(given):
            given = self.enter(cast(str | AnyPolicy, given or _UNIFORM))
        return given.as_policy(seed) if isinstance(given, Entrant) else None


def _function(option: str, given: object, method: str) -> OfState:
    function = getattr(given, method, given)
    if not callable(function) or isinstance(given, type):
        raise TypeError(
            f"ismcts: {option} must be a bot's spec, a Policy, a function of a state, or an object "
            f"with the method {method}(state); not {given!r}"
        )
    return function


class _Prior(BatchedPolicy):
    def __init__(self, game: pyspiel.Game, function: OfState) -> None:
        super().__init__(game)
        self._function = function

    def at_state(self, state: pyspiel.State) -> list[float]:
        return by_legal_action(dict(self._function(state)), state)


def _by_playing(policy: BatchedPolicy) -> Evaluator:
    ask = policy.for_search()

    def evaluate(trials: AnyBatch, rows: Array) -> Array:
        if policy.is_uniform:
            trials.finish_at_random(rows)
        else:
            trials.follow(rows, ask)
        return trials.returns[rows]

    return evaluate


def _by_asking(game: pyspiel.Game, function: OfState) -> Evaluator:
    def value_at(state: pyspiel.State) -> Array:
        values = np.asarray(answer := function(state), float)
        if values.shape != (game.num_players(),) or not np.isfinite(values).all():
            raise ValueError(
                f"the evaluator must give a finite return for each of the {game.num_players()} "
                f"players, but after {state.history()} it gave {answer!r}"
            )
        return values

    return lambda trials, rows: np.array([value_at(trials.state(game, row)) for row in rows])
