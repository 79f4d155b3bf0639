"""An exact equilibrium of a two-player constant-sum game, from HiGHS."""

import math

import numpy as np
import pyspiel
from scipy import optimize, sparse

from skull_spiel.algorithms.solvers.tree_solver import TreeSolver
from skull_spiel.algorithms.trees import matrices
from skull_spiel.algorithms.trees.arrays import normalised
from skull_spiel.games.core.contract import Array

# HiGHS does not hear Ctrl-C, so it gets only what it solves within minutes.
MAX_SEQUENCES = 150_000
# The status with which it gives up at its time limit.
_OUT_OF_TIME = 1
_OPPOSED = (pyspiel.GameType.Utility.ZERO_SUM, pyspiel.GameType.Utility.CONSTANT_SUM)


class LinearProgram(TreeSolver):
    """Its one iteration solves the game."""

    default_seconds = default_target_share = None
    time_limit = math.inf

    def __init__(self, game: pyspiel.Game, most_bytes: int) -> None:
        if game.num_players() != 2 or game.get_type().utility not in _OPPOSED:
            raise ValueError(f"lp needs a two-player zero-sum or constant-sum game, not {game}")
        super().__init__(game, most_bytes)
        if self._tree.sequences > MAX_SEQUENCES:
            raise ValueError(
                f"{game} is too large for lp, which can take {MAX_SEQUENCES:,} sequences: it has "
                f"{self._tree.sequences:,}. Use the algorithm cfr_plus."
            )
        self._iterations, self._plans = 0, np.zeros(self._tree.sequences)

    @property
    def iterations(self) -> int:
        return self._iterations

    def advance(self, most: int) -> None:
        if not self.is_finished:
            self._solve()
        self._iterations += self.is_finished

    def _solve(self) -> None:
        """Maximise v[0], where F'v <= A'x, Ex = e and x >= 0. The duals are the second plan."""
        payoffs = matrices.payoff_matrix(self._tree, 0)
        # HiGHS's tolerances are absolute.
        payoffs /= abs(payoffs).max() or 1
        first, second = (matrices.constraints(self._tree, player) for player in range(2))
        (equations, sequences), values = first.shape, second.shape[0]
        found = optimize.linprog(
            c=-np.eye(1, sequences + values, sequences)[0],
            A_ub=sparse.hstack([-payoffs.T, second.T]),
            b_ub=np.zeros(second.shape[1]),
            A_eq=sparse.hstack([first, sparse.csr_array((equations, values))]),
            b_eq=np.eye(1, equations)[0],
            bounds=[(0, None)] * sequences + [(None, None)] * values,
            options={"time_limit": self.time_limit},
        )
        if found.status == _OUT_OF_TIME:
            return
        if not found.success:
            raise ValueError(f"HiGHS did not solve {self._game}: {found.message}")
        plans = np.concatenate((found.x[:sequences], -found.ineqlin.marginals[1:]))
        self._plans, self.is_finished = plans.clip(min=0), True

    def _answer(self) -> Array:
        return normalised(self._tree, self._plans)
