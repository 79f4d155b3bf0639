"""The one adapter for a solver that is not ours. `register_solver` lists what it may have."""

import time
from typing import Any

import numpy as np
import pyspiel

from skull_spiel.algorithms.evaluation.best_response import Measurement, can_measure, exact_tree
from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.policies.base import AnyPolicy, BatchedPolicy, ForeignPolicy
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.solvers.solver import Schedule, Solver
from skull_spiel.algorithms.storage.files import Saved
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.foreign_walk import ImperfectRecallError
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import Array

SLICE_SECONDS = 0.05
_SETTINGS = ("first_mark", "mark_growth", "default_seconds", "default_target_share")
_COUNT = "driven_iterations"


class ForeignSolver(Solver):
    schedule = Schedule(first_proof=30)

    def __init__(self, game: pyspiel.Game, solver: object) -> None:
        super().__init__(game)
        for method in ("evaluate_and_update_policy", "average_policy"):
            if not hasattr(solver, method):
                raise TypeError(f"a solver needs {method}(), which {type(solver).__name__} lacks")
        # Which of the optional members it has is known only now.
        self._solver: Any = solver
        settings = {name: getattr(solver, name) for name in _SETTINGS if self._has(name)}
        self.schedule = self.schedule._replace(**settings)
        self.can_checkpoint = self._has("arrays") and self._has("restore")
        self.can_measure = getattr(solver, "can_measure", True) and (
            self._has("measure") or self._can_walk()
        )
        self._can_list = self.can_measure and bool(histories_within(game, limits.LISTED))
        self._read_status()

    def can_save(self) -> bool:
        return self._can_list or hasattr(self._solver.average_policy(), "save")

    def advance(self, most: int) -> None:
        if self._has("time_limit"):
            self._solver.time_limit = self.time_limit
        if self._has("advance"):
            try:
                self._solver.advance(most)
            finally:
                self._read_status()
            return
        end, goal = time.perf_counter() + SLICE_SECONDS, self.iterations + most
        # An iteration that Ctrl-C broke off cannot go on.
        while self.is_between_iterations and self.iterations < goal and time.perf_counter() < end:
            self.evaluate_and_update_policy()
            if self.is_finished or self.is_full:
                return

    def evaluate_and_update_policy(self) -> None:
        self._is_under_way = True
        self._solver.evaluate_and_update_policy()
        self._iterations, self._is_under_way = self._iterations + 1, False
        self._read_status()

    def average_policy(self) -> BatchedPolicy:
        return as_policy(self.game, self._solver.average_policy(), self._solver)

    def current_policy(self) -> BatchedPolicy | None:
        if self._has("current_policy"):
            return as_policy(self.game, self._solver.current_policy(), self._solver)
        return None

    def for_caller(self, policy: BatchedPolicy) -> AnyPolicy:
        """One with a `save` of its own stays as it is. Any other is copied, if it can be."""
        if not isinstance(policy, ForeignPolicy):
            return policy
        if hasattr(policy.wrapped, "save"):
            return policy.wrapped
        return KeyedPolicy(self.game, policy.tabulate()) if self._can_list else policy

    def measure(self) -> Measurement:
        if not self._has("measure"):
            return super().measure()
        value, exploitability = self._solver.measure()
        return Measurement(tuple(map(float, value)), float(exploitability))

    def bounds(self) -> tuple[float, float] | None:
        if not self._has("bounds"):
            return None
        low, high = self._solver.bounds()
        return float(low), float(high)

    def arrays(self) -> dict[str, Array]:
        return {**self._solver.arrays(), _COUNT: np.array([self.iterations], np.int64)}

    def restore(self, saved: Saved) -> None:
        if not self._has("advance"):
            self._iterations = saved.count(_COUNT)
        self._solver.restore(saved)
        self._read_status()

    def _has(self, member: str) -> bool:
        return hasattr(self._solver, member)

    def _read_status(self) -> None:
        self.is_finished = getattr(self._solver, "is_finished", False)
        self.is_full = getattr(self._solver, "is_full", None)
        if self._has("advance"):
            self._iterations = int(self._solver.iterations)
            self._is_under_way = not getattr(self._solver, "is_between_iterations", True)

    def _can_walk(self) -> bool:
        try:
            fits = histories_within(self.game, limits.LISTED) and building.can_walk(self.game)
            return bool((fits or can_measure(self.first_policy())) and exact_tree(self.game))
        except ImperfectRecallError:
            return False

    def first_policy(self) -> BatchedPolicy:
        """A user's solver may have no answer before its first iteration."""
        try:
            return self.average_policy()
        except Exception:
            return ForeignPolicy(self.game, pyspiel.UniformPolicy())
