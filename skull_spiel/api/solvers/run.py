"""Drives a solver to its limit, with a curve, a progress bar and checkpoints."""

import math
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.progress import progress_bar
from skull_spiel.algorithms.support.results import as_count, require_positive
from skull_spiel.algorithms.support.stopping import INTERRUPT, keyboard_interrupts
from skull_spiel.api.solvers.driver import Driver
from skull_spiel.api.solvers.solution import Solution

FORMAT, VERSION = "checkpoint", 1
CHECKPOINT_SECONDS = 10
# A large checkpoint is written less often, so that it takes at most this share of the time.
CHECKPOINT_SHARE = 0.1
# When time is up, an iteration that is under way gets this long to finish.
GRACE_SECONDS = 0.3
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
    def __init__(
        self,
        game: pyspiel.Game,
        solver: Driver,
        limits: Limits,
        identity: dict[str, Any],
        checkpoint: Path | None,
        watcher: Watcher | None = None,
    ) -> None:
        """`identity` holds the algorithm, key and seed, which a checkpoint must share to resume."""
        self._game, self._solver, self._limits, self._identity = game, solver, limits, identity
        self._watcher, self._was_told_to_stop = watcher, False
        # A solver may change the working folder.
        self._path = checkpoint and checkpoint.absolute()
        self._points: list[Point] = []
        self._earlier_seconds, self._began = 0.0, time.perf_counter()
        self._next_save, self._has_warned = self._began + CHECKPOINT_SECONDS, False
        self._latest: tuple[int, Measurement] | None = None
        # The fields of the solution, as they become known.
        self._found: dict[str, Any] = {"value": None, "exploitability": None}

    def resume(self, saved: files.Saved) -> None:
        self._solver.restore(saved)
        curve = saved.array("curve", np.float64)
        saved.require(len(curve) % len(CURVE) == 0, "its curve is misshapen")
        self._points = list(map(tuple, curve.reshape(-1, len(CURVE)).tolist()))
        self._earlier_seconds = float(saved.array("seconds", np.float64, (1,))[0])
        self._began = time.perf_counter()

    @property
    def seconds(self) -> float:
        return self._earlier_seconds + time.perf_counter() - self._began

    def go(self, setup_seconds: float) -> Solution:
        """Ctrl-C or a lack of memory ends only the step that it strikes."""
        self._found["setup_seconds"] = setup_seconds
        self._attempt(lambda: self._found.update(stopped_by=self._work()))
        # What keeps the work is tried again, and what only measures it is not.
        if not self._attempt(self._wrap_up):
            self._attempt(self._wrap_up)
        self._found["seconds"] = self.seconds
        if self._attempt(self._take_policy):
            self._attempt(self._appraise)
        else:
            self._take_policy()
        try:
            return self._result()
        except KeyboardInterrupt:
            self._found["stopped_by"] = INTERRUPT
            return self._result()

    def _attempt(self, step: Callable[[], object]) -> bool:
        try:
            with keyboard_interrupts():
                step()
        except (KeyboardInterrupt, MemoryError) as error:
            self._found["stopped_by"] = MEMORY if isinstance(error, MemoryError) else INTERRUPT
            return False
        return True

    def _work(self) -> str:
        """Returns what stopped it."""
        solver, limits = self._solver, self._limits
        seconds, last = limits.seconds or math.inf, limits.iterations or math.inf
        mark = solver.setting("first_mark")
        solver.allow(seconds)
        with progress_bar("solving", limits.iterations, seconds=limits.seconds) as bar:
            while True:
                while mark < solver.iterations:
                    mark = self._mark_after(mark)
                if mark == solver.iterations:
                    mark = self._mark_after(mark)
                    if solver.can_measure:
                        exploitability = self._measure().exploitability
                        bar.set_postfix_str(f"exploitability {exploitability:.3g}", refresh=False)
                        if limits.target is not None and exploitability <= limits.target:
                            return "target"
                for reason, applies in (
                    ("callback", self._was_told_to_stop),
                    ("iterations", solver.iterations >= last),
                    ("finished", solver.setting("is_finished")),
                    (MEMORY, solver.is_full),
                    ("seconds", time.perf_counter() >= self._began + seconds),
                ):
                    if applies:
                        return reason
                is_due = self._path is not None and time.perf_counter() >= self._next_save
                if is_due and solver.is_between_iterations:
                    self._save()
                    is_due = False
                solver.advance(1 if is_due else int(min(mark, last)) - solver.iterations)
                bar.update(solver.iterations - bar.n)

    def _mark_after(self, mark: int) -> int:
        return max(mark + 1, math.ceil(mark * self._solver.setting("mark_growth")))

    def _wrap_up(self) -> None:
        self._solver.finish_iteration(GRACE_SECONDS)
        self._has_warned = False
        self._save()

    def _take_policy(self) -> None:
        self._found.update(policy=self._solver.policy(), bounds=self._solver.bounds())

    def _appraise(self) -> None:
        """Exact where the tree can be walked, and sampled where it cannot."""
        solver, found = self._solver, self._found
        if solver.can_measure:
            found.update(self._measure()._asdict())
        if solver.setting("reports_unvisited") or not solver.can_measure:
            from skull_spiel.algorithms.evaluation.self_play import sample_self_play

            seed = self._identity["seed"]
            values, found["unvisited"] = sample_self_play(self._game, found["policy"], seed)
            if not solver.can_measure:
                found.update(value=tuple(each.mean for each in values), sampled_value=values)

    def _result(self) -> Solution:
        return Solution(
            game=self._game,
            algorithm=self._identity["algorithm"],
            key=self._identity["key"],
            iterations=self._solver.iterations,
            curve=as_curve(self._points),
            ends_mid_iteration=not self._solver.is_between_iterations,
            **self._found,
        )

    def _measure(self) -> Measurement:
        """Measures the present iteration, once, and adds it to the curve."""
        iterations = self._solver.iterations
        is_known = self._latest and self._latest[0] == iterations
        if self._latest is None or not (is_known and self._solver.is_between_iterations):
            self._latest = iterations, self._solver.measure()
            self._points = [point for point in self._points if point[0] < iterations]
            self._points.append((iterations, self.seconds, self._latest[1].exploitability))
            self._tell_watcher(iterations, self._points[-1][1], self._latest[1])
        return self._latest[1]

    def _tell_watcher(self, iterations: int, seconds: float, measured: Measurement) -> None:
        if self._watcher is None:
            return
        began = time.perf_counter()
        try:
            self._watcher(iterations, seconds, measured)
        except StopIteration:
            self._was_told_to_stop = True
        except Exception:
            self._save()
            raise
        finally:
            self._began += time.perf_counter() - began

    def _save(self) -> None:
        """Half an iteration is never saved: a resumed run would count it twice."""
        if self._path is None or not self._solver.is_between_iterations:
            return
        began = time.perf_counter()
        own = {"curve": np.array(self._points, float).ravel(), "seconds": np.array([self.seconds])}
        try:
            with keyboard_interrupts():
                arrays = self._solver.arrays()
            if taken := own.keys() & arrays.keys():
                raise ValueError(f"a solver's array cannot be named {min(taken)}")
            files.save(self._path, FORMAT, VERSION, self._game, arrays | own, self._identity)
        except Exception as error:  # whatever it is, it must not cost the run
            if not self._has_warned:
                failure = f"the checkpoint {self._path} could not be written ({error!s:.200})"
                warnings.warn(f"{failure}; the run keeps its policy", RuntimeWarning, stacklevel=2)
            self._has_warned = True
        now = time.perf_counter()
        self._next_save = now + max(CHECKPOINT_SECONDS, (now - began) / CHECKPOINT_SHARE)


def as_curve(points: Sequence[Point]) -> pd.DataFrame:
    return pd.DataFrame(points, columns=list(CURVE), dtype=float).astype({CURVE[0]: int})


def read_checkpoint(path: Path, game: pyspiel.Game) -> files.Saved | None:
    if not path.exists():
        return None
    if not path.is_file():
        raise ValueError(f"a checkpoint is read back, so {path} must be a plain file")
    return files.load(path, {FORMAT: VERSION}, game)
