"""What the solvers that hold a game's whole tree share."""

from abc import abstractmethod

import numpy as np
import pyspiel

from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.game_access.compiled_game import is_ours
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.algorithms.storage import files
from skull_spiel.algorithms.trees.arrays import Tree
from skull_spiel.algorithms.trees.building import whole_tree
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.cache import digest


def solver_tree(game: pyspiel.Game, method: str, memory_mb: float | None) -> Tree:
    return whole_tree(game, method, f"the algorithm {sampler_for(game)}", memory_mb)


def sampler_for(game: pyspiel.Game) -> str:
    return "outcome_mccfr" if is_ours(game) else "openspiel_outcome_mccfr"


class TreeSolver(Solver):
    """Strategies here are joint: one array over all the tree's sequences."""

    is_deterministic = True
    # It takes all its memory at the start.
    is_full = False

    def __init__(self, game: pyspiel.Game, memory_mb: float | None) -> None:
        super().__init__(game)
        self._tree = solver_tree(game, "a whole-tree solver", memory_mb)

    @abstractmethod
    def _answer(self) -> Array:
        """The strategy of `average_policy`."""

    def _policy(self, strategy: Array) -> KeyedPolicy:
        return KeyedPolicy(self.game, best_response.rows_of(self._tree, strategy))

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
