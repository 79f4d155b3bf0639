"""The agents that know no game in particular."""

import random
from typing import Any

import pyspiel

from skull_spiel.algorithms.bots.agent import Agent, CompiledAgent
from skull_spiel.algorithms.policies.policy_files import shared_policy
from skull_spiel.algorithms.policies.tabular import (
    KeyedPolicy,
    probabilities_at,
    require_policy_for,
)
from skull_spiel.algorithms.search import guided_ismcts, ismcts
from skull_spiel.algorithms.support.results import require_positive
from skull_spiel.games.core.contract import require_range
from skull_spiel.games.core.randomness import below, new_random

_MCTS_MEGABYTES = 1000
_INT_LIMIT = 2**31


class PolicyAgent(Agent):
    """Draws its moves from a Python or C++ policy."""

    name = "policy"

    def __init__(self, game: pyspiel.Game, player: int, seed: int, policy: Any) -> None:
        super().__init__(game, player, seed)
        self.policy, self._rng = policy, random.Random(seed)

    def choose(self, state: pyspiel.State) -> int:
        return self._draw(state.legal_actions(), probabilities_at(self.policy, state))

    def choose_with_policy(self, state: pyspiel.State) -> tuple[dict[int, float], int]:
        actions, chances = state.legal_actions(), probabilities_at(self.policy, state)
        return dict(zip(actions, chances, strict=True)), self._draw(actions, chances)

    def _draw(self, actions: list[int], chances: list[float]) -> int:
        return self._rng.choices(actions, chances)[0]


class RandomAgent(PolicyAgent):
    """Picks evenly among the legal actions."""

    name = "random"

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed, KeyedPolicy(game))

    def choose(self, state: pyspiel.State) -> int:
        return self._rng.choice(state.legal_actions())

    def _draw(self, actions: list[int], chances: list[float]) -> int:
        return self._rng.choice(actions)


class SavedPolicy(PolicyAgent):
    """Plays a policy that `solve` saved."""

    name = "policy"
    games = "the game that the policy was made for"

    def __init__(self, game: pyspiel.Game, player: int, seed: int, *, path: str = "") -> None:
        if not path:
            raise ValueError("the bot policy needs a file: policy(path=FILE)")
        super().__init__(game, player, seed, shared_policy(path, game))
        require_policy_for(game, self.policy)


class Mcts(Agent):
    """OpenSpiel's MCTS, with random playouts. It sees hidden cards."""

    name = "mcts"
    games = "any sequential game that pays only at the end"

    def __init__(
        self,
        game: pyspiel.Game,
        player: int,
        seed: int,
        *,
        simulations: int = 1000,
        exploration: float = 2.0,
    ) -> None:
        super().__init__(game, player, seed)
        # With one simulation, OpenSpiel's search has no child to choose from.
        require_range("simulations", simulations, 2, ismcts.MAX_SIMULATIONS)
        require_positive("exploration", exploration)
        self.peeks = game.get_type().information != pyspiel.GameType.Information.PERFECT_INFORMATION
        self._rng, self._simulations = random.Random(seed), simulations
        self._uct_c = exploration * (game.max_utility() - game.min_utility()) / 2

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return bool(game.get_type().reward_model == pyspiel.GameType.RewardModel.TERMINAL)

    def choose(self, state: pyspiel.State) -> int:
        # OpenSpiel's bot cannot be cloned or pickled, so none is kept.
        search = pyspiel.MCTSBot(
            self.game,
            pyspiel.RandomRolloutEvaluator(1, self._rng.randrange(_INT_LIMIT)),
            uct_c=self._uct_c,
            max_simulations=self._simulations,
            max_memory_mb=_MCTS_MEGABYTES,
            solve=True,
            seed=self._rng.randrange(_INT_LIMIT),
            verbose=False,
        )
        # The base class's `step` keeps the GIL, which Python games and Ctrl-C both need.
        return pyspiel.Bot.step(search, state)


class Ismcts(CompiledAgent):
    """Compiled information-set MCTS, which never peeks."""

    name = "ismcts"

    def __init__(
        self,
        game: pyspiel.Game,
        player: int,
        seed: int,
        *,
        simulations: int = 5000,
        exploration: float = 1.0,
        prior: Any = "",
        evaluator: Any = "",
    ) -> None:
        super().__init__(game, player, seed)
        self._guides = [None if each == "" else each for each in (prior, evaluator)]
        self._is_guided = any(each is not None for each in self._guides)
        most = (guided_ismcts if self._is_guided else ismcts).MAX_SIMULATIONS
        require_range("simulations", simulations, 1, most)
        require_positive("exploration", exploration)
        self._budget, self._random = (simulations, exploration), new_random(seed)
        if self._is_guided:
            self._guide(seed)  # refuses a bad one now

    def choose(self, state: pyspiel.State) -> int:
        if not self._is_guided:
            return ismcts.search(self.snapshot(state), *self._budget, self._random)
        seed = below(self._random, _INT_LIMIT)
        return guided_ismcts.search(self.snapshot(state), *self._budget, self._guide(seed), seed)

    def _guide(self, seed: int) -> guided_ismcts.Guide:
        # Imported late, as a guide may be any bot, and those import this module.
        from skull_spiel.algorithms.bots.guides import guide_for

        prior, evaluator = self._guides
        return guide_for(self.game, prior, evaluator, seed)


AGENTS = (RandomAgent, SavedPolicy, Mcts, Ismcts)
