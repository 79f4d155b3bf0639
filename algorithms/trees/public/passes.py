"""A whole pass over a public tree, on threads.

The *trunk* is walked once to find the reach of each *part* below it. The parts write to different
places, so they give the same bits in any order. Then the trunk is walked again with their values.
"""

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from skull_spiel.algorithms.trees.public.hands import removal_of
from skull_spiel.algorithms.trees.public.tree import PLAYERS, PublicTree
from skull_spiel.algorithms.trees.public.walk import (
    FOLLOW,
    RESPOND,
    Frames,
    Traversal,
    new_frames,
    walk,
)
from skull_spiel.games.core.contract import Array

# A part is at most this share of the table, unless that is fewer slots than this.
PART_SHARE, LEAST_PART = 1 / 512, 2048
# With fewer slots, handing work to threads costs more than it saves.
WORTH_THREADS = 500_000
# A thread that finishes early takes another share.
SHARES_A_THREAD = 32


class Passes:
    def __init__(self, tree: PublicTree, threads: int) -> None:
        self.tree, self._removal = tree, removal_of(tree.deck, tree.cards)
        self._threads = threads if tree.size >= WORTH_THREADS else 1
        self._part_size = max(int(tree.size * PART_SHARE), LEAST_PART)
        self._depth, parts = _depth_and_parts(tree, self._part_size)
        self._most_slots = (tree.nodes["end_slot"] - tree.nodes["first_slot"]).max()
        self._root, self._parts = new_frames(tree, 1), new_frames(tree, parts)
        self._root.states["node"] = len(tree.nodes) - 1
        self._hands = len(self._removal.unordered)
        self._root.reach[0, : self._hands] = self._removal.unordered / self._removal.deals

    def run(self, traversal: Traversal) -> float:
        """Returns the player's expected return."""
        count = self._walk(traversal._replace(mode=FOLLOW), self._root, self._part_size)
        self.in_shares(
            functools.partial(self._walk_parts, traversal), [f[:count] for f in self._parts]
        )
        self._walk(traversal, self._root, self._part_size)
        return float(self._root.values[0, : self._hands] @ self._removal.unordered)

    def value(self, strategy: Array) -> float:
        """Player 0's return when both follow a table."""
        return self.run(Traversal(FOLLOW, 0, strategy, strategy, 0.0))

    def best_returns(self, strategy: Array) -> list[float]:
        """By player, the most that they can win against a table."""
        return [
            self.run(Traversal(RESPOND, each, strategy, strategy, 0.0)) for each in range(PLAYERS)
        ]

    def in_shares(self, work: Callable[..., Any], arrays: Sequence[Array]) -> None:
        """Calls `work` with pieces of the arrays, which are cut alike."""
        if self._threads == 1:
            work(*arrays)
            return
        shares = (np.array_split(each, SHARES_A_THREAD * self._threads) for each in arrays)
        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(work, *shares))

    def _walk_parts(self, traversal: Traversal, *fields: Array) -> None:
        self._walk(traversal, Frames(*fields), 0)

    def _walk(self, traversal: Traversal, roots: Frames, part_size: int) -> int:
        tree = self.tree
        stack = new_frames(tree, self._depth)
        by_slot = np.empty((self._depth, self._most_slots), np.float32)
        return walk(tree, self._removal, traversal, roots, self._parts, part_size, stack, by_slot)


def _depth_and_parts(tree: PublicTree, part_size: int) -> tuple[int, int]:
    """The most states on a path, and the most parts that a pass can meet."""
    depths, parts = np.zeros((2, len(tree.nodes)), int)
    for number, node in enumerate(tree.nodes):
        children = tree.edges["child"][node["first_edge"] : node["end_edge"]]
        depths[number] = 1 + depths[children].max(initial=0)
        parts[number] = 0 < node["size"] <= part_size or parts[children].sum()
    return int(depths[-1]), int(parts[-1])
