"""Drives a solver to its limit, with a curve, a progress bar and checkpoints."""

import math
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count, require_positive
from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.evaluation.certifiers import Certifier
from skull_spiel.algorithms.evaluation.self_play import sample_self_play
from skull_spiel.algorithms.game_access.requirements import require_solvable
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.solvers.algorithm import Algorithm
from skull_spiel.algorithms.solvers.checkpoint import Checkpoint
from skull_spiel.algorithms.storage.files import Saved
from skull_spiel.algorithms.trees import building
from skull_spiel.games.jit.compiling import work_clock
from skull_spiel.system import memory

# When time is up, an iteration that is under way gets this long to finish.
GRACE_SECONDS = 0.3
# The early proof comes at this share of `Schedule.first_proof`.
EARLY_PROOF = 1 / 30
CURVE = ("iterations", "seconds", "exploitability")
# The `stopped_by` of a run that had no more room.
MEMORY = "memory"

Point: TypeAlias = tuple[float, float, float]
# It is told each new point's iterations and seconds, and what was measured there.
Watcher: TypeAlias = Callable[[int, float, Measurement], object]


class Limits(NamedTuple):
    iterations: int | None = None
    seconds: float | None = None
    target: float | None = None

    def checked(self) -> "Limits":
        for name, amount in ("seconds", self.seconds), ("target", self.target):
            if amount is not None:
                require_positive(name, amount)
        iterations = None if self.iterations is None else as_count("iterations", self.iterations)
        return self._replace(iterations=iterations)


class Run:
    """Making one is the set-up, and `go` does the iterations. Its clock leaves out compiling."""

    def __init__(
        self,
        game: pyspiel.Game,
        algorithm: Algorithm,
        limits: Limits,
        seed: int = 0,
        checkpoint: Checkpoint | None = None,
        certifier: Certifier | None = None,
        call: LongCall | None = None,
    ) -> None:
        """`certifier` is the game's. It measures a solver that cannot measure itself."""
        require_solvable(game)
        self._call = call or LongCall(algorithm.name)
        self.algorithm, self.seed, self.checkpoint = algorithm, seed, checkpoint
        if checkpoint:
            code = algorithm.code()
            facts = {"algorithm": algorithm.spec, "key": algorithm.key.name, "seed": seed}
            checkpoint.claim(facts, code and code.digest)
        self._trees: building.Trees = {}
        with building.keeping_trees(self._trees):
            self.solver = solver = algorithm.make(game, seed)
        if checkpoint and not solver.can_checkpoint:
            raise ValueError(
                f"{algorithm.name} cannot resume faithfully, so it takes no checkpoint: "
                "a solver needs arrays() and restore(saved) for that"
            )
        self.certifier = None
        if certifier and solver.schedule.first_proof and not solver.can_measure:
            self.certifier = certifier if certifier.takes_its_kind(solver.first_policy()) else None
        self.can_measure = solver.can_measure or self.certifier is not None
        if limits.target and not self.can_measure:
            raise ValueError(
                f"{game} is too large to measure, so it takes iterations or seconds, not target"
            )
        if limits == Limits():
            share = solver.schedule.default_target_share
            span = game.max_utility() - game.min_utility()
            limits = Limits(None, solver.schedule.default_seconds, share and share * span)
        self._limits, self.stopped_by, self.points = limits, "", list[Point]()
        self._most_bytes = memory.used_bytes() + memory.budget(algorithm.memory_mb)
        self._earlier_seconds, self._began = 0.0, work_clock()
        self._latest: tuple[int, Measurement] | None = None
        self.watcher: Watcher | None = None
        self._was_told_to_stop = False
        if checkpoint and checkpoint.saved:
            self._resume(checkpoint.saved)
            checkpoint.saved = None
        solver.aim_at(limits.target, self.can_measure)

    def require_curve(self, purpose: str = "curve") -> None:
        if not self.can_measure:
            raise ValueError(
                f"{self.algorithm.name} cannot be measured on a game as large as "
                f"{self.solver.game}, so it has no {purpose}"
            )

    @property
    def seconds(self) -> float:
        return self._earlier_seconds + work_clock() - self._began

    def go(self) -> None:
        self._began = work_clock()
        self.attempt(self._iterate)
        # What keeps the work is tried again.
        if not self.attempt(self._wrap_up):
            self.attempt(self._wrap_up)

    def attempt(self, step: Callable[[], object]) -> bool:
        """Ctrl-C or a lack of memory ends only the step that it strikes."""
        try:
            with self._call.step(), building.keeping_trees(self._trees):
                step()
                return True
        except MemoryError:
            self._call.stopped_by = MEMORY
        self.stopped_by = str(self._call.stopped_by)
        return False

    def measure(self) -> Measurement:
        """Measures the present iteration, once, and adds it to the curve."""
        iterations = self.solver.iterations
        is_known = self._latest and self._latest[0] == iterations
        if self._latest is None or not (is_known and self.solver.is_between_iterations):
            self._latest = iterations, self._proven() if self.certifier else self.solver.measure()
            self.points = [point for point in self.points if point[0] < iterations]
            self.points.append((iterations, self.seconds, self._latest[1].exploitability))
            self._tell_watcher(iterations, self.points[-1][1], self._latest[1])
        return self._latest[1]

    def _proven(self) -> Measurement:
        """A proof gives no value, so that is sampled."""
        assert self.certifier
        policy = self.solver.average_policy()
        values, _ = sample_self_play(policy, self.seed)
        return Measurement(tuple(each.mean for each in values), self.certifier.bounds(policy).high)

    def _marks(self) -> Iterator[int]:
        """A proof takes seconds, so after an early one they come only as the run doubles."""
        mark, growth, first_proof, *_ = self.solver.schedule
        if self.certifier and first_proof:
            yield math.ceil(first_proof * EARLY_PROOF)
            mark, growth = first_proof, 2
        while True:
            yield mark
            mark = max(mark + 1, math.ceil(mark * growth))

    def _iterate(self) -> None:
        solver, limits, checkpoint = self.solver, self._limits, self.checkpoint
        solver.time_limit, last = limits.seconds or math.inf, limits.iterations or math.inf
        next_point, call = next(marks := self._marks()), self._call
        call.total = limits.iterations or solver.schedule.last_iteration
        call.seconds = limits.seconds
        call.start_clock()
        while True:
            while next_point <= solver.iterations:
                if next_point == solver.iterations and self.can_measure:
                    exploitability = self.measure().exploitability
                    call.note = f"exploitability {exploitability:.3g}"
                    if limits.target is not None and exploitability <= limits.target:
                        self.stopped_by = "target"
                        return
                next_point = next(marks)
            for reason, applies in (
                ("callback", self._was_told_to_stop),
                ("iterations", solver.iterations >= last),
                ("finished", solver.is_finished),
                (MEMORY, self._is_full()),
                ("seconds", work_clock() >= self._began + solver.time_limit),
            ):
                if applies:
                    self.stopped_by = reason
                    return
            if checkpoint and checkpoint.is_due:
                self._save()
            is_overdue = checkpoint and checkpoint.is_due
            solver.advance(1 if is_overdue else int(min(next_point, last)) - solver.iterations)
            if solver.scores:
                call.note = str(solver.scores[-1])
            call.done = solver.iterations

    def _is_full(self) -> bool:
        is_full = self.solver.is_full
        return memory.used_bytes() > self._most_bytes if is_full is None else is_full

    def _wrap_up(self) -> None:
        end = time.perf_counter() + GRACE_SECONDS
        while not (
            self.solver.is_between_iterations or self._is_full() or time.perf_counter() > end
        ):
            self.solver.advance(1)
        if self.checkpoint:
            self.checkpoint.has_warned = False
        self._save()

    def _tell_watcher(self, iterations: int, seconds: float, measured: Measurement) -> None:
        if self.watcher is None:
            return
        began = work_clock()
        try:
            self.watcher(iterations, seconds, measured)
        except StopIteration:
            self._was_told_to_stop = True
        except Exception:
            self._save()
            raise
        finally:
            self._began += work_clock() - began

    def _save(self) -> None:
        """Half an iteration is never saved: a resumed run would count it twice."""
        if self.checkpoint and self.solver.is_between_iterations:
            curve, seconds = np.array(self.points, float).ravel(), np.array([self.seconds])
            self.checkpoint.save(self.solver.arrays, {"curve": curve, "seconds": seconds})

    def _resume(self, saved: Saved) -> None:
        self.solver.restore(saved)
        curve, last = saved.array("curve", np.float64), self._limits.iterations
        saved.require(len(curve) % len(CURVE) == 0, "its curve is misshapen")
        self.points = list(map(tuple, curve.reshape(-1, len(CURVE)).tolist()))
        self._earlier_seconds = float(saved.array("seconds", np.float64, (1,))[0])
        if last and self.solver.iterations > last:
            done = f"{self.solver.iterations:,} iterations"
            raise ValueError(f"{saved.path} is already at {done}, past {last:,}")
