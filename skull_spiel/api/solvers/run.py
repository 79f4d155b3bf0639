"""Drives a solver to its limit, with a curve, a progress bar and checkpoints."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.solvers.solver import Measurement, Solver
from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.progress import progress_bar

FORMAT, VERSION = "checkpoint", 1
CHECKPOINT_SECONDS = 10
# A large checkpoint is written less often, so that it takes at most this share of the time.
CHECKPOINT_SHARE = 0.1
# When time is up, an iteration that is under way gets this long to finish.
GRACE_SECONDS = 0.3
CURVE = ("iterations", "seconds", "exploitability")


@dataclass(frozen=True)
class Limits:
    iterations: int | None
    seconds: float | None
    target: float | None


class Run:
    def __init__(
        self, game: pyspiel.Game, solver: Solver, identity: dict[str, Any], checkpoint: Path | None
    ) -> None:
        """`identity` holds the settings that a checkpoint must share to be resumed."""
        self._game, self._solver, self._identity, self._path = game, solver, identity, checkpoint
        self._points: list[tuple[float, float, float]] = []
        self._earlier_seconds, self._began = 0.0, time.perf_counter()
        self._next_save = self._began + CHECKPOINT_SECONDS
        self._latest: tuple[int, Measurement] | None = None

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

    def go(self, limits: Limits) -> str:
        """Returns what stopped it."""
        try:
            stopped_by = self._work(limits)
        except KeyboardInterrupt:
            stopped_by = "interrupt"
        except pyspiel.SpielError as error:
            if str(error) != "Interrupted":
                raise
            stopped_by = "interrupt"
        self._finish_iteration(GRACE_SECONDS)
        self._save()
        return stopped_by

    def _work(self, limits: Limits) -> str:
        solver, deadline = self._solver, self._began + (limits.seconds or math.inf)
        last = limits.iterations or math.inf
        mark = solver.first_mark
        with progress_bar("solving", limits.iterations) as bar:
            while True:
                while mark < solver.iterations:
                    mark = math.ceil(mark * solver.mark_growth)
                if mark == solver.iterations:
                    mark = math.ceil(mark * solver.mark_growth)
                    if solver.can_measure:
                        exploitability = self.measure().exploitability
                        bar.set_postfix_str(f"exploitability {exploitability:.3g}", refresh=False)
                        if limits.target and exploitability <= limits.target:
                            return "target"
                for reason, applies in (
                    ("iterations", solver.iterations >= last),
                    ("finished", solver.is_finished),
                    ("memory", solver.is_full),
                    ("seconds", time.perf_counter() >= deadline),
                ):
                    if applies:
                        return reason
                is_due = self._path is not None and time.perf_counter() >= self._next_save
                if is_due and solver.is_between_iterations:
                    self._save()
                    is_due = False
                solver.advance(1 if is_due else int(min(mark, last)) - solver.iterations)
                bar.update(solver.iterations - bar.n)

    def _finish_iteration(self, seconds: float) -> None:
        solver, end = self._solver, time.perf_counter() + seconds
        while not (solver.is_between_iterations or solver.is_full or time.perf_counter() > end):
            solver.advance(1)

    def measure(self) -> Measurement:
        """Measures the present iteration, once, and adds it to the curve."""
        iterations = self._solver.iterations
        is_known = self._latest and self._latest[0] == iterations
        if self._latest is None or not (is_known and self._solver.is_between_iterations):
            self._latest = iterations, self._solver.measure()
            self._points = [point for point in self._points if point[0] < iterations]
            self._points.append((iterations, self.seconds, self._latest[1].exploitability))
        return self._latest[1]

    def curve(self) -> pd.DataFrame:
        return pd.DataFrame(self._points, columns=list(CURVE), dtype=float).astype({CURVE[0]: int})

    def _save(self) -> None:
        """Half an iteration is never saved: a resumed run would count it twice."""
        if self._path is None or not self._solver.is_between_iterations:
            return
        began = time.perf_counter()
        own = {"curve": np.array(self._points, float).ravel(), "seconds": np.array([self.seconds])}
        files.save(
            self._path, FORMAT, VERSION, self._game, self._solver.arrays() | own, self._identity
        )
        now = time.perf_counter()
        self._next_save = now + max(CHECKPOINT_SECONDS, (now - began) / CHECKPOINT_SHARE)


def read_checkpoint(path: Path, game: pyspiel.Game) -> files.Saved | None:
    if not path.exists():
        return None
    saved = files.load(path, {FORMAT: VERSION})
    saved.require_game(game)
    return saved
