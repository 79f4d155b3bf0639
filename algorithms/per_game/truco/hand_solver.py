"""`public_cfr` on one hand of Gaudério that is paid in points. It keeps the whole strategy."""

import numpy as np
import pyspiel

from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.per_game.truco.public.packing import (
    ROUNDED,
    pack,
    packed_size,
    rounded,
    unpack,
)
from skull_spiel.algorithms.per_game.truco.public.passes import Passes
from skull_spiel.algorithms.per_game.truco.public.tree import PLAYERS
from skull_spiel.algorithms.per_game.truco.public.vector_cfr import (
    BYTES_A_SLOT,
    VectorCfr,
    require_room,
)
from skull_spiel.algorithms.per_game.truco.public_states import solved_tree
from skull_spiel.algorithms.per_game.truco.strength_policy import SolvedPolicy
from skull_spiel.algorithms.solvers.solver import Schedule, Solver
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array
from skull_spiel.system.interrupts import interrupt_deferred

# Slots to visit between looks at the clock.
SLICE = 10_000_000


class HandSolver(Solver):
    """What it measures is the rounded policy that it gives."""

    # Measuring takes as long as a few iterations.
    schedule = Schedule(first_mark=8, default_seconds=None)
    # It takes all its memory at the start.
    is_full = False

    def __init__(self, game: pyspiel.Game, threads: int, most_bytes: int) -> None:
        super().__init__(game)
        self._tree = tree = solved_tree(compiled_game.parameters_of(game))
        # As much again holds the policy, or a checkpoint, while it is packed.
        require_room(2 * tree.size * BYTES_A_SLOT, most_bytes)
        self._passes, self._cfr = Passes(tree, threads), VectorCfr(tree.size)
        # Each player's best return against the average so far.
        self._best: list[float] | None = None

    @property
    def iterations(self) -> int:
        return self._cfr.iterations

    def advance(self, most: int) -> None:
        for _ in range(min(most, 1 + SLICE // self._tree.size)):
            with interrupt_deferred():
                self._best = None
                self._cfr.iterate(self._passes)

    def average_policy(self) -> SolvedPolicy:
        return self._as_policy(self._cfr.average, is_average=True)

    def current_policy(self) -> SolvedPolicy:
        return self._as_policy(self._cfr.regrets, is_average=False)

    def _as_policy(self, table: Array, is_average: bool) -> SolvedPolicy:
        strategy = pack(self._tree, rounded(self._tree, table), ROUNDED)
        return SolvedPolicy(self.game, strategy, is_average)

    def measure(self) -> Measurement:
        strategy = rounded(self._tree, self._cfr.average)
        self._best, value = self._passes.best_returns(strategy), self._passes.value(strategy)
        return Measurement((value, -value), max(0.0, sum(self._best) / PLAYERS))

    def bounds(self) -> tuple[float, float]:
        best = self._best or self._passes.best_returns(rounded(self._tree, self._cfr.average))
        return -best[1], best[0]

    def arrays(self) -> dict[str, Array]:
        return {
            "iterations": np.array([self.iterations], np.int64),
            "regrets": pack(self._tree, self._cfr.regrets),
            "average": pack(self._tree, self._cfr.average),
        }

    def restore(self, saved: files.Saved) -> None:
        cfr, shape = self._cfr, (packed_size(self._tree),)
        cfr.iterations, self._best = saved.count("iterations"), None
        cfr.regrets = unpack(self._tree, saved.array("regrets", np.float32, shape))
        cfr.average = unpack(self._tree, saved.array("average", np.float32, shape))
