"""An exact equilibrium of a two-player constant-sum game, from HiGHS."""

import functools
import time

import numpy as np
import pyspiel
from scipy import sparse

from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.solvers.solver import Schedule
from skull_spiel.algorithms.solvers.tree_solver import TreeSolver
from skull_spiel.algorithms.trees import matrices
from skull_spiel.algorithms.trees.arrays import Tree, normalised
from skull_spiel.games.core.contract import Array
from skull_spiel.system.stopping import in_thread

# HiGHS cannot be stopped, so it gets only what it solves within minutes.
MAX_SEQUENCES = 150_000
# An answer's exploitability is within this share of the payoffs' spread, but for rounding.
TOLERANCE, ROUNDING = 1e-7, 1e-14
# The status with which HiGHS gives up at its time limit.
_OUT_OF_TIME = 1
_OPPOSED = (pyspiel.GameType.Utility.ZERO_SUM, pyspiel.GameType.Utility.CONSTANT_SUM)


class LinearProgram(TreeSolver):
    """The sequence-form linear program (Koller, Megiddo and von Stengel, 1996), by HiGHS.

    Its one iteration solves the game, or raises an error.
    """

    name, can_checkpoint = "lp", False
    schedule = Schedule(default_seconds=None, default_target_share=None)

    def __init__(self, game: pyspiel.Game, seed: int, memory_mb: float | None = None) -> None:
        if game.num_players() != 2 or game.get_type().utility not in _OPPOSED:
            raise ValueError(f"lp needs a two-player zero-sum or constant-sum game, not {game}")
        super().__init__(game, memory_mb)
        if self._tree.sequences > MAX_SEQUENCES:
            raise ValueError(
                f"{game} is too large for lp, which can take {MAX_SEQUENCES:,} sequences: it has "
                f"{self._tree.sequences:,}. Use the algorithm cfr_plus."
            )
        self._plans = np.zeros(self._tree.sequences)

    def advance(self, most: int) -> None:
        if not self.is_finished:
            self._plans, self.is_finished = self._solve(), True
        self._iterations += 1

    def _solve(self) -> Array:
        """HiGHS's tolerances are absolute, so payoffs are shifted and scaled until it is right."""
        paid, chances = self._tree.payoffs[0], self._tree.chances
        end = time.monotonic() + self.time_limit
        payoffs = np.unique(paid[chances > 0] / chances[chances > 0])
        # The range that the payoffs would have without their outliers.
        gaps = np.diff(payoffs)[np.diff(payoffs) > ROUNDING * abs(payoffs[1:])]
        spread = len(gaps) * np.quantile(gaps, 0.25, method="lower") if len(gaps) else 1.0
        middle, widest = np.quantile(payoffs, 0.5, method="lower"), np.ptp(payoffs) or 1.0
        for shift, scale in (middle, spread), (0, spread), (middle, widest):
            shifted = np.outer([1, -1], paid - shift * chances)
            plans = self._ask_highs(self._tree._replace(payoffs=shifted / scale), end)
            found = best_response.measure(self._tree._replace(payoffs=shifted), self._answer(plans))
            rounding = ROUNDING * abs(found.value[0] + shift)
            if found.exploitability <= TOLERANCE * spread + rounding:
                return plans
        raise ValueError(
            f"lp found no equilibrium of {self.game}: its payoffs, from {payoffs[0]:g} to "
            f"{payoffs[-1]:g}, differ too much in size. Use the algorithm cfr_plus."
        )

    def _ask_highs(self, tree: Tree, end: float) -> Array:
        """Maximise v[0], where F'v <= A'x, Ex = e and x >= 0. The duals are the second plan."""
        from scipy import optimize  # it is slow to import

        first, second = (matrices.constraints(tree, player) for player in range(2))
        (equations, sequences), values = first.shape, second.shape[0]
        program = functools.partial(
            optimize.linprog,
            c=-np.eye(1, sequences + values, sequences)[0],
            A_ub=sparse.hstack([-matrices.payoff_matrix(tree, 0).T, second.T]),
            b_ub=np.zeros(second.shape[1]),
            A_eq=sparse.hstack([first, sparse.csr_array((equations, values))]),
            b_eq=np.eye(1, equations)[0],
            bounds=[(0, None)] * sequences + [(None, None)] * values,
            options={"time_limit": max(end - time.monotonic(), 0)},
        )
        found = in_thread(program)
        if found.status == _OUT_OF_TIME:
            raise ValueError(
                f"lp did not solve {self.game} in {self.time_limit:g} seconds, and has no answer "
                "until it does. Give it more, or use the algorithm cfr_plus."
            )
        if not found.success:
            return np.zeros(tree.sequences)
        return np.concatenate((found.x[:sequences], -found.ineqlin.marginals[1:])).clip(min=0)

    def _answer(self, plans: Array | None = None) -> Array:
        return normalised(self._tree, self._plans if plans is None else plans)
