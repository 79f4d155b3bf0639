"""The bots of the Amê slides (Cruz et al., 2015)."""

from typing import ClassVar

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.agent import CompiledAgent
from skull_spiel.algorithms.game_access.compiled_game import family_of
from skull_spiel.algorithms.per_game.hanafuda.expectiminimax import expected_values
from skull_spiel.algorithms.per_game.hanafuda.search_space import (
    MAX_DEPTH,
    cut_leaves,
    expected_leaves,
    require_feasible,
)
from skull_spiel.algorithms.per_game.hanafuda.strategy import (
    CUT,
    GREEDY,
    STRATEGY,
    choose,
    pick_best,
    ties_for_best,
    value_of,
)
from skull_spiel.games.cards.flower_cards import RIBBONS
from skull_spiel.games.core.contract import Array, Record, new_record, require_range
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.hanafuda.scoring import SHIKO

MAX_SAMPLES = 1_000_000


class HanafudaAgent(CompiledAgent):
    games = "hanafuda"

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed)
        self._random = new_random(seed)

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return family_of(game) == "hanafuda"

    def choose_with_policy(self, state: pyspiel.State) -> tuple[dict[int, float], int]:
        snapshot = self.snapshot(state)
        actions = snapshot.legal_actions()
        if len(actions) == 1:
            return {actions[0]: 1.0}, actions[0]
        values = self._values(snapshot)
        return ties_for_best(actions, values), actions[pick_best(values, len(values), self._random)]

    def _values(self, snapshot: Snapshot) -> Array:
        """What it makes of each legal action."""
        raise NotImplementedError


class StrategyAgent(HanafudaAgent):
    """One whose whole choice is made in compiled code."""

    strategy: Record

    def choose(self, state: pyspiel.State) -> int:
        position, tables = self.snapshot(state).fields, self.engine.definition.tables
        return choose(self.strategy, position, tables, self._random)

    def _values(self, snapshot: Snapshot) -> Array:
        given = self.strategy, snapshot.fields, self.engine.definition.tables
        return np.array([value_of(*given, action) for action in snapshot.legal_actions()])


class Greedy(StrategyAgent):
    """Makes the capture that scores most, or lays the card that matters least."""

    name = "greedy"
    targets: ClassVar[int] = 0

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed)
        self.strategy = new_record(STRATEGY, kind=GREEDY, targets=self.targets)


class GreedyShiko(Greedy):
    """Greedy, but captures the four cards of Shiko first."""

    name = "greedy_shiko"
    targets = SHIKO


class GreedyNanatan(Greedy):
    """Greedy, but captures ribbons first."""

    name = "greedy_nanatan"
    targets = RIBBONS


class CutExpectiminimax(StrategyAgent):
    """The Amê authors' search, which draws no stock cards. With open=true it sees both hands."""

    name = "cut_expectiminimax"

    def __init__(
        self, game: pyspiel.Game, player: int, seed: int, *, depth: int = 3, open: bool = False
    ) -> None:
        super().__init__(game, player, seed)
        require_range("depth", depth, 1, MAX_DEPTH)
        require_feasible(f"{self.name}(depth={depth})", cut_leaves(self._parameters, depth, open))
        self.peeks = open
        self.strategy = new_record(STRATEGY, kind=CUT, depth=depth, is_open=open)


class Expectiminimax(HanafudaAgent):
    """Searches with a chance node at each draw, against sampled opposing hands."""

    name = "expectiminimax"

    def __init__(
        self, game: pyspiel.Game, player: int, seed: int, *, depth: int = 2, samples: int = 20
    ) -> None:
        super().__init__(game, player, seed)
        require_range("depth", depth, 1, MAX_DEPTH)
        require_range("samples", samples, 1, MAX_SAMPLES)
        require_feasible(
            f"{self.name}(depth={depth},samples={samples})",
            expected_leaves(self._parameters, depth, samples),
        )
        self._depth, self._samples = depth, samples

    def choose(self, state: pyspiel.State) -> int:
        return self.choose_with_policy(state)[1]

    def _values(self, snapshot: Snapshot) -> Array:
        return expected_values(snapshot, self._depth, self._samples, self._random)


AGENTS = (Greedy, GreedyShiko, GreedyNanatan, CutExpectiminimax, Expectiminimax)
