"""The prior and the evaluator of `ismcts`, from whatever a user may give as one."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.as_policy import BotPolicy, as_policy
from skull_spiel.algorithms.bots.entrants import is_policy
from skull_spiel.algorithms.policies.batched import asker_of, is_uniform
from skull_spiel.algorithms.runtime.batches import state_after
from skull_spiel.algorithms.runtime.continuations import Continuations
from skull_spiel.algorithms.search.guided_ismcts import Evaluator, Guide
from skull_spiel.games.core.contract import Array

_UNIFORM = "random"


def guide_for(game: pyspiel.Game, prior: Any, evaluator: Any, seed: int) -> Guide:
    """Either may be None. As in OpenSpiel, an evaluator with a method `prior` gives both."""
    if prior is None:
        prior = evaluator if hasattr(evaluator, "prior") else _UNIFORM
    if not _is_entrant(prior):
        prior = _FunctionPolicy(_function_of("prior", prior, "prior"))
    ask = asker_of(game, as_policy(game, prior, seed))
    if evaluator is None or _is_entrant(evaluator):
        return Guide(ask, _by_playing(game, as_policy(game, evaluator or _UNIFORM, seed)))
    return Guide(ask, _by_asking(game, _function_of("evaluator", evaluator, "evaluate")))


def _is_entrant(given: Any) -> bool:
    return isinstance(given, str) or is_policy(given)


def _function_of(option: str, given: Any, method: str) -> Callable[[pyspiel.State], Any]:
    function = getattr(given, method, given)
    if not callable(function) or isinstance(given, type):
        raise TypeError(
            f"ismcts: {option} must be a bot's spec, a Policy, a function of a state, or an object "
            f"with the method {method}(state); not {given!r}"
        )
    return function


class _FunctionPolicy:
    def __init__(self, function: Callable[[pyspiel.State], Any]) -> None:
        self._function = function

    def action_probabilities(self, state: pyspiel.State) -> dict[int, float]:
        return dict(self._function(state))


def _by_playing(game: pyspiel.Game, policy: Any) -> Evaluator:
    ask = asker_of(game, policy, remembers=not isinstance(policy, BotPolicy))

    def evaluate(trials: Continuations, rows: Array) -> Array:
        if is_uniform(policy):
            trials.finish_at_random(rows)
        else:
            trials.follow(rows, ask)
        return trials.games.returns[rows]

    return evaluate


def _by_asking(game: pyspiel.Game, function: Callable[[pyspiel.State], Any]) -> Evaluator:
    def value_at(history: Array) -> Array:
        values = np.asarray(answer := function(state_after(game, history)), float)
        if values.shape != (game.num_players(),) or not np.isfinite(values).all():
            raise ValueError(
                f"the evaluator must give a finite return for each of the {game.num_players()} "
                f"players, but after {history.tolist()} it gave {answer!r}"
            )
        return values

    return lambda trials, rows: np.array([value_at(trials.history(row)) for row in rows])
