"""Discounted CFR on a tree of public states, with vectors over the hands."""

from abc import abstractmethod

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.algorithms.storage import files
from skull_spiel.algorithms.trees.building import TooLargeError
from skull_spiel.algorithms.trees.public.passes import Passes
from skull_spiel.algorithms.trees.public.tree import PLAYERS, PublicTree
from skull_spiel.algorithms.trees.public.walk import LEARN, LEAST_WEIGHT, Traversal, match_weights
from skull_spiel.games.core.contract import Array, require_range
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.system.cores import MAX_THREADS, all_cores
from skull_spiel.system.interrupts import interrupt_deferred
from skull_spiel.system.memory import MEGABYTE, budget

# The exponents that Brown and Sandholm (2019) recommend. `regret_matching.Rule` explains them.
ALPHA, BETA, GAMMA = 1.5, 0.0, 2.0
# A policy keeps its probabilities as whole numbers of this type, out of the largest.
ROUNDED = np.uint16
CERTAIN = np.float32(np.iinfo(ROUNDED).max)
# The regrets and the average, and the policy both rounded and as a walk reads it.
BYTES_A_SLOT = 3 * np.dtype(np.float32).itemsize + np.dtype(ROUNDED).itemsize
# Slots to visit between looks at the clock.
SLICE = 2_000_000


class PublicCfr(Solver):
    """The players learn in turn. What it measures is the rounded policy that it gives."""

    is_deterministic = True
    # Measuring takes as long as a few iterations.
    first_mark = 8
    default_seconds = None
    # It takes all its memory at the start.
    is_full = False

    def __init__(
        self, game: pyspiel.Game, tree: PublicTree, threads: int | None, memory_mb: float | None
    ) -> None:
        super().__init__(game)
        threads = all_cores() if threads is None else as_count("threads", threads)
        require_range("threads", threads, 1, MAX_THREADS)
        if (needed := tree.size * BYTES_A_SLOT) > (most_bytes := budget(memory_mb)):
            raise TooLargeError(
                f"public_cfr needs {needed / MEGABYTE:,.1f} MB for this game, and memory_mb allows "
                f"{most_bytes / MEGABYTE:,.1f}. Use a smaller deck, or fewer raises."
            )
        self._passes = Passes(tree, threads)
        self._regrets, self._average = (np.zeros(tree.size, np.float32) for _ in range(2))
        # The average so far: rounded, and each player's best return against it.
        self._rounded: Array | None = None
        self._best: list[float] | None = None

    @abstractmethod
    def _as_policy(self, strategy: Array) -> BatchedPolicy:
        """Only the game knows how its actions become the tree's moves."""

    def advance(self, most: int) -> None:
        for _ in range(min(most, 1 + SLICE // (1 + len(self._regrets)))):
            with interrupt_deferred():
                self._iterations, self._rounded, self._best = self._iterations + 1, None, None
                weight = self._iterations**GAMMA
                for player in range(PLAYERS):
                    self._passes.run(Traversal(LEARN, player, self._regrets, self._average, weight))
                self._passes.in_shares(self._discount, [self._regrets])

    def _discount(self, regrets: Array) -> None:
        """This reaches the subtrees that were skipped, too."""
        powers = self._iterations**ALPHA, self._iterations**BETA
        _scale(regrets, *(np.float32(power / (power + 1)) for power in powers))

    def average_policy(self) -> BatchedPolicy:
        return self._as_policy(self._answer())

    def current_policy(self) -> BatchedPolicy:
        return self._as_policy(rounded(self._passes.tree, self._regrets))

    def _answer(self) -> Array:
        if self._rounded is None:
            self._rounded = rounded(self._passes.tree, self._average)
        return self._rounded

    def measure(self) -> Measurement:
        strategy = self._answer().astype(np.float32)
        self._best = self._passes.best_returns(strategy)
        value = self._passes.value(strategy)
        return Measurement((value, -value), max(0.0, sum(self._best) / PLAYERS))

    def bounds(self) -> tuple[float, float]:
        first, second = self._best or self._passes.best_returns(self._answer().astype(np.float32))
        return -second, first

    def arrays(self) -> dict[str, Array]:
        count = np.array([self._iterations], np.int64)
        return {"iterations": count, "regrets": self._regrets, "average": self._average}

    def restore(self, saved: files.Saved) -> None:
        self._iterations = saved.count("iterations")
        self._regrets = saved.array("regrets", np.float32, self._regrets.shape)
        self._average = saved.array("average", np.float32, self._average.shape)
        self._rounded = self._best = None


def rounded(tree: PublicTree, table: Array) -> Array:
    """The strategy that plays in proportion to a table's positive entries."""
    strategy, scratch = np.empty(len(table), ROUNDED), np.empty((2, len(tree.owners)), np.float32)
    _round(tree, table, strategy, np.empty((len(tree.edges), 2), np.int64), *scratch)
    return strategy


@compiled
def _round(
    tree: PublicTree, table: Array, strategy: Array, waiting: Array, totals: Array, chances: Array
) -> None:
    """The last three are scratch. A row of `waiting` is a node, and where its part starts."""
    waiting[0, 0], waiting[0, 1], count = len(tree.nodes) - 1, 0, 1
    while count:
        count -= 1
        node, start = tree.nodes[waiting[count, 0]], waiting[count, 1]
        weights, own = table[start : start + node.stored], strategy[start:]
        owners = tree.owners[node.first_slot :]
        match_weights(weights, owners, totals[: node.widths[node.player]], chances)
        for slot in range(node.stored):
            own[slot] = np.rint(chances[slot] * CERTAIN)
        for index in range(node.end_edge - 1, node.first_edge - 1, -1):
            edge = tree.edges[index]
            if tree.nodes[edge.child].size:
                waiting[count, 0], waiting[count, 1] = edge.child, start + edge.offset
                count += 1


@compiled
def _scale(regrets: Array, if_positive: np.float32, if_negative: np.float32) -> None:
    """A regret that has dwindled is dropped, as subnormal numbers are slow on some processors."""
    for slot in range(len(regrets)):
        regret = regrets[slot] * (if_positive if regrets[slot] > 0 else if_negative)
        regrets[slot] = regret if abs(regret) > LEAST_WEIGHT else 0
