"""Any registered solver, with a default for each optional member that it lacks."""

import time
from typing import Any

import numpy as np
import pyspiel

from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.policies.tabular import MAX_TABULAR_HISTORIES, tabulate
from skull_spiel.algorithms.solvers.openspiel_solvers import BorrowedPolicy, cannot_save
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.algorithms.support import files, memory
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.foreign_walk import ImperfectRecallError
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.evaluation.exact import measure_on_tree
from skull_spiel.games.core.contract import Array

SLICE_SECONDS = 0.05
# Without a `measure` of its own, a solver's policy is asked about every state at each mark.
MAX_MEASURED_HISTORIES = 1_000_000
_COUNT = "driven_iterations"


class Driver:
    def __init__(self, game: pyspiel.Game, solver: Any, memory_mb: float | None) -> None:
        for method in ("evaluate_and_update_policy", "average_policy"):
            if not hasattr(solver, method):
                raise TypeError(f"a solver needs {method}(), which {type(solver).__name__} lacks")
        self._game, self.solver = game, solver
        self._count, self._is_under_way = 0, False
        self._counts_itself = hasattr(solver, "advance")
        self.can_checkpoint = hasattr(solver, "arrays") and hasattr(solver, "restore")
        self.can_measure = self.setting("can_measure") and (
            hasattr(solver, "measure") or _can_walk(game)
        )
        self._most_bytes = memory.used_bytes() + memory.budget(memory_mb)

    def setting(self, name: str) -> Any:
        """One of the plain attributes of `Solver`."""
        return getattr(self.solver, name, getattr(Solver, name))

    @property
    def iterations(self) -> int:
        return int(self.solver.iterations) if self._counts_itself else self._count

    @property
    def is_between_iterations(self) -> bool:
        return not self._is_under_way and getattr(self.solver, "is_between_iterations", True)

    @property
    def is_full(self) -> bool:
        own = getattr(self.solver, "is_full", None)
        return memory.used_bytes() > self._most_bytes if own is None else own

    def advance(self, most: int) -> None:
        if self._counts_itself:
            self.solver.advance(most)
            return
        end, goal = time.perf_counter() + SLICE_SECONDS, self._count + most
        while self._count < goal and time.perf_counter() < end:
            self._is_under_way = True
            self.solver.evaluate_and_update_policy()
            self._count, self._is_under_way = self._count + 1, False
            if getattr(self.solver, "is_finished", False) or getattr(self.solver, "is_full", 0):
                return

    def allow(self, seconds: float) -> None:
        """Tells the limit to a solver that cannot work in slices."""
        if hasattr(self.solver, "time_limit"):
            self.solver.time_limit = seconds

    def step(self) -> None:
        """One iteration."""
        self.solver.evaluate_and_update_policy()
        self._count += 1

    def finish_iteration(self, seconds: float) -> None:
        """Only a solver that works in slices can go on inside an iteration."""
        end = time.perf_counter() + seconds
        while self._counts_itself and not (
            self.is_between_iterations or self.is_full or time.perf_counter() > end
        ):
            self.advance(1)

    def policy(self) -> Any:
        return self.kept(self.solver.average_policy())

    def kept(self, policy: Any) -> Any:
        """A form of it that outlives the solver and, if the game is small enough, can be saved."""
        if hasattr(policy, "save"):
            return policy
        borrowed = BorrowedPolicy(self._game, self.solver, policy)
        return tabulate(self._game, borrowed) if self._can_tabulate() else borrowed

    def require_saveable(self) -> None:
        if not (self._can_tabulate() or hasattr(self.solver.average_policy(), "save")):
            raise cannot_save(self._game)

    def _can_tabulate(self) -> bool:
        return bool(self.can_measure and histories_within(self._game, MAX_TABULAR_HISTORIES))

    def measure(self) -> Measurement:
        if not hasattr(self.solver, "measure"):
            return measure_on_tree(self._game, self.solver.average_policy())
        value, exploitability = self.solver.measure()
        return Measurement(tuple(map(float, value)), float(exploitability))

    def bounds(self) -> tuple[float, float] | None:
        if not hasattr(self.solver, "bounds"):
            return None
        low, high = self.solver.bounds()
        return float(low), float(high)

    def arrays(self) -> dict[str, Array]:
        count = {} if self._counts_itself else {_COUNT: np.array([self._count], np.int64)}
        return {**self.solver.arrays(), **count}

    def restore(self, saved: files.Saved) -> None:
        if not self._counts_itself:
            self._count = int(saved.array(_COUNT, np.int64, (1,))[0])
        self.solver.restore(saved)


def _can_walk(game: pyspiel.Game) -> bool:
    try:
        return building.tree_within(game, MAX_MEASURED_HISTORIES) is not None
    except ImperfectRecallError:
        return False
