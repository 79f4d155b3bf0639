"""Discounted CFR on a tree of public states, with vectors over the hands."""

import numpy as np

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.per_game.truco.public.passes import Passes
from skull_spiel.algorithms.per_game.truco.public.tree import PLAYERS
from skull_spiel.algorithms.per_game.truco.public.walk import LEARN, Traversal
from skull_spiel.algorithms.trees.building import TooLargeError
from skull_spiel.games.core.contract import require_range
from skull_spiel.games.jit.simd import aligned_zeros
from skull_spiel.system.cores import MAX_THREADS, all_cores
from skull_spiel.system.memory import MEGABYTE

# The exponents that Brown and Sandholm (2019) recommend. `regret_matching.Rule` explains them.
ALPHA, BETA, GAMMA = 1.5, 0.0, 2.0
BYTES_A_SLOT = 2 * np.dtype(np.float32).itemsize


class VectorCfr:
    """The players learn in turn. A regret is discounted only when another is added to it."""

    def __init__(self, size: int) -> None:
        self.regrets, self.average, self.iterations = aligned_zeros(size), aligned_zeros(size), 0

    def iterate(self, passes: Passes) -> None:
        keeps = [power / (power + 1) for power in (self.iterations**ALPHA, self.iterations**BETA)]
        self.iterations += 1
        weight = self.iterations**GAMMA
        for player in range(PLAYERS):
            passes.run(Traversal(LEARN, player, self.regrets, self.average, weight, *keeps))


def thread_count(threads: int | None) -> int:
    threads = all_cores() if threads is None else as_count("threads", threads)
    require_range("threads", threads, 1, MAX_THREADS)
    return threads


def require_room(needed: int, most_bytes: int) -> None:
    if needed > most_bytes:
        raise TooLargeError(
            f"public_cfr needs {needed / MEGABYTE:,.1f} MB for this game, and memory_mb allows "
            f"{most_bytes / MEGABYTE:,.1f}. Use a smaller deck, or fewer raises."
        )
