"""A whole pass over a public tree, on threads.

The *trunk* is walked once to find the reach of each *part* below it. The parts write to different
places, so they give the same bits in any order. Then the trunk is walked again with their values.
"""

import functools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from skull_spiel.algorithms.per_game.truco.public.tree import PLAYERS, PublicTree
from skull_spiel.algorithms.per_game.truco.public.walk import (
    COMPLETE,
    FOLLOW,
    FRAME,
    RESPOND,
    Subtrees,
    Traversal,
    new_subtrees,
    walk,
)
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.simd import aligned_zeros

# A part is at most this share of the table, unless that is fewer slots than this.
PART_SHARE, LEAST_PART = 1 / 512, 2048
# With fewer slots, handing work to threads costs more than it saves.
WORTH_THREADS = 2_000_000
# A thread that finishes early takes another share.
SHARES_A_THREAD = 8
# An opponent who errs this often gives a best response a meaning in every state.
TREMBLE = 1e-5


class Passes:
    def __init__(self, tree: PublicTree, threads: int) -> None:
        self.tree, self._removal = tree, tree.removal
        # Parts change the order of the sums, so they must not depend on the threads.
        self._threads, is_large = threads, tree.size >= WORTH_THREADS
        self._part_size = max(int(tree.size * PART_SHARE), LEAST_PART) * is_large
        self._depth, parts = _depth_and_parts(tree, self._part_size)
        self._room = (self._depth + 1) * int(tree.nodes["room"].max() + tree.nodes["widths"].max())
        self._root, self._parts = new_subtrees(tree, 1), new_subtrees(tree, parts)
        self._root.states["node"] = len(tree.nodes) - 1
        self._hands = len(self._removal.unordered)
        self._root.reach[0, : self._hands] = self._removal.unordered / self._removal.deals

    def run(self, traversal: Traversal, payoffs: PublicTree | None = None) -> float:
        """Returns the player's expected return. `payoffs` is the tree with others than its own."""
        walk_from = functools.partial(self._walk, self.tree if payoffs is None else payoffs)
        if self._part_size:
            looking = traversal._replace(mode=FOLLOW, weight=0.0)
            count = walk_from(looking, self._part_size, *self._root)
            shares = 1 + SHARES_A_THREAD * (self._threads - 1)
            fields = [np.array_split(field[:count], shares) for field in self._parts]
            with ThreadPoolExecutor(self._threads) as pool:
                list(pool.map(functools.partial(walk_from, traversal, 0), *fields))
        walk_from(traversal, self._part_size, *self._root)
        return math.fsum(self._root.values[0, : self._hands] * self._removal.unordered)

    def value(self, strategy: Array) -> float:
        """Player 0's return when both follow a table."""
        return self.run(Traversal(FOLLOW, 0, strategy, strategy))

    def best_return(self, strategy: Array, player: int, payoffs: PublicTree | None = None) -> float:
        """The most that the player can win against a table."""
        return self.run(Traversal(RESPOND, player, strategy, strategy), payoffs)

    def best_returns(self, strategy: Array) -> list[float]:
        return [self.best_return(strategy, player) for player in range(PLAYERS)]

    def reach(self, strategy: Array) -> Array:
        """By slot: the weight with which chance and its player's own moves lead there."""
        reach = aligned_zeros(len(strategy))
        for player in range(PLAYERS):
            self.run(Traversal(FOLLOW, player, strategy, reach, weight=1.0))
        return reach

    def complete(self, strategy: Array, reach: Array) -> None:
        """Writes best responses where a player's own moves never lead, as CFR's average is empty.

        No opponent can bring the strategy there, so its exploitability stays as it is.
        """
        for player in range(PLAYERS):
            self.run(Traversal(COMPLETE, player, strategy, reach, tremble=TREMBLE))

    def _walk(self, tree: PublicTree, traversal: Traversal, part_size: int, *roots: Array) -> int:
        stack, work = np.zeros(self._depth, FRAME), aligned_zeros(self._room)
        subtrees = Subtrees(*roots), self._parts
        return walk(tree, self._removal, traversal, *subtrees, part_size, stack, work)


def _depth_and_parts(tree: PublicTree, part_size: int) -> tuple[int, int]:
    """The most states on a path, and the most parts that a pass can meet."""
    depths, parts = np.zeros((2, len(tree.nodes)), int)
    for number, node in enumerate(tree.nodes):
        children = tree.edges["child"][node["first_edge"] : node["end_edge"]]
        depths[number] = 1 + depths[children].max(initial=0)
        parts[number] = 0 < node["size"] <= part_size or parts[children].sum()
    return int(depths[-1]), int(parts[-1])
