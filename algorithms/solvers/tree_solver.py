"""What the solvers that hold a game's whole tree share."""

from abc import abstractmethod

import numpy as np
import pyspiel

from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.solvers.solver import Solver, sampler_for, too_large
from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.memory import MEGABYTE
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.arrays import Tree
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.cache import digest


def whole_tree(game: pyspiel.Game, most_bytes: int, method: str = "a whole-tree solver") -> Tree:
    limit = building.most_histories(game, most_bytes)
    tree = building.tree_within(game, limit)
    if tree is None:
        method = f"{method} in {most_bytes / MEGABYTE:,.0f} MB"
        raise too_large(game, method, limit, f"the algorithm {sampler_for(game)}")
    return tree


class TreeSolver(Solver):
    """Strategies here are joint: one array over all the tree's sequences."""

    # It takes all its memory at the start.
    is_full = False

    def __init__(self, game: pyspiel.Game, most_bytes: int) -> None:
        self._game, self._tree = game, whole_tree(game, most_bytes)
        # So that compiling counts as set-up.
        best_response.measure(self._tree, np.ones(self._tree.sequences))

    @abstractmethod
    def _answer(self) -> Array:
        """The strategy of `average_policy`."""

    def _policy(self, strategy: Array) -> KeyedPolicy:
        return KeyedPolicy(self._game, best_response.rows_of(self._tree, strategy))

    def average_policy(self) -> KeyedPolicy:
        return self._policy(self._answer())

    def measure(self) -> Measurement:
        return best_response.measure(self._tree, self._answer())

    def _stamp(self) -> Array:
        """Another game's rules carry no version, so in a checkpoint the tree vouches for itself."""
        return np.frombuffer(digest(self._tree.keys.tobytes()).encode(), np.uint8)

    def _require_stamp(self, saved: files.Saved) -> None:
        is_same = np.array_equal(saved.array("tree", np.uint8), self._stamp())
        saved.require(is_same, "the game's tree is not the one that it was made on")
