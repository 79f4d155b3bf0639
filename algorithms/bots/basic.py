"""The agents that play any OpenSpiel game."""

import random

import pyspiel

from skull_spiel.algorithms.arguments.checks import require_positive
from skull_spiel.algorithms.bots.agent import Agent
from skull_spiel.algorithms.game_access.compiled_game import hides_nothing
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.search import ismcts
from skull_spiel.games.core.contract import require_range

_MCTS_MEGABYTES = 1000
_INT_LIMIT = 2**31


class PolicyAgent(Agent):
    """Draws its moves from a policy."""

    name = "policy"

    def __init__(self, game: pyspiel.Game, player: int, seed: int, policy: BatchedPolicy) -> None:
        super().__init__(game, player, seed)
        self.policy, self._rng = policy.for_game(game), random.Random(seed)

    def choose(self, state: pyspiel.State) -> int:
        return self.choose_with_policy(state)[1]

    def choose_with_policy(self, state: pyspiel.State) -> tuple[dict[int, float], int]:
        chances = self.policy.action_probabilities(state)
        return chances, self._rng.choices(list(chances), list(chances.values()))[0]


class RandomAgent(PolicyAgent):
    """Picks evenly among the legal actions."""

    name, rank = "random", 1

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed, KeyedPolicy(game))

    def choose(self, state: pyspiel.State) -> int:
        return self._rng.choice(state.legal_actions())

    def choose_with_policy(self, state: pyspiel.State) -> tuple[dict[int, float], int]:
        return self.policy.action_probabilities(state), self.choose(state)


class Mcts(Agent):
    """OpenSpiel's MCTS, with random playouts. It would see hidden cards."""

    name, rank = "mcts", 2
    games = "any sequential game that pays only at the end, and hides nothing unless peek=true"

    def __init__(
        self,
        game: pyspiel.Game,
        player: int,
        seed: int,
        *,
        simulations: int = 1000,
        exploration: float = 2.0,
        peek: bool = False,
    ) -> None:
        self.peeks = not hides_nothing(game)
        if self.peeks and not peek:
            raise ValueError(
                f"mcts searches the true state, so it would see the hidden cards of {game}. Use "
                "the bot ismcts or OpenSpiel's ISMCTSBot, which do not; "
                "or mcts(peek=true), if you mean it to"
            )
        super().__init__(game, player, seed)
        # With one simulation, OpenSpiel's search has no child to choose from.
        require_range("simulations", simulations, 2, ismcts.MAX_SIMULATIONS)
        require_positive("exploration", exploration)
        self._rng, self._simulations = random.Random(seed), simulations
        self._uct_c = exploration * (game.max_utility() - game.min_utility()) / 2

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return bool(game.get_type().reward_model == pyspiel.GameType.RewardModel.TERMINAL)

    @classmethod
    def is_default_for(cls, game: pyspiel.Game) -> bool:
        return cls.fits(game) and hides_nothing(game)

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
