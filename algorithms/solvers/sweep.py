"""One run of an experiment: doing it, in any process, and keeping it as a file."""

import contextlib
import functools
import re
import warnings
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.evaluation.certifiers import Certifier
from skull_spiel.algorithms.game_access.game_identity import identity
from skull_spiel.algorithms.parallel.jobs import Job, NotSentError, WorkerError
from skull_spiel.algorithms.parallel.workers import Cluster, run_tasks
from skull_spiel.algorithms.solvers.algorithm import RESOURCES, Algorithm
from skull_spiel.algorithms.solvers.run import CURVE, MEMORY, Limits, Run
from skull_spiel.algorithms.storage import files
from skull_spiel.algorithms.trees import building
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.cache import digest
from skull_spiel.games.jit.fingerprints import Fingerprint
from skull_spiel.system.atomic import PathLike, require_writable
from skull_spiel.system.cores import all_cores
from skull_spiel.system.stopping import INTERRUPT, keyboard_interrupts

FORMAT, VERSION = "experiment run", 1
_NAME_CHARACTERS = 100
# Options of our solvers that stored runs may lack.
NAMED_IF_SET = ("start", "shipped")


# A kept run of a user's solver is made again this far, as it may have read a file that changed.
REPLAYED_ITERATIONS, REPLAYED_SECONDS = 10, 1.0


class Cell(NamedTuple):
    """Places in a sweep's lists. A deterministic solver's seed is None."""

    game: int
    algorithm: int
    seed: int | None


class Outcome(NamedTuple):
    cell: Cell
    # A row for each point, with the columns of `CURVE`.
    curve: Array
    error: str | None = None


def failure(cell: Cell, error: BaseException) -> Outcome:
    return Outcome(cell, np.empty((0, len(CURVE))), f"{type(error).__name__}: {error}")


@dataclass
class Runner:
    """What a worker holds."""

    games: Sequence[pyspiel.Game]
    algorithms: Sequence[Algorithm]
    limits: Limits
    certifiers: Sequence[Certifier | None]
    _trees: building.Trees = field(default_factory=dict)

    def __call__(self, cell: Cell, limits: Limits | None = None) -> Outcome:
        game, algorithm = self.games[cell.game], self.algorithms[cell.algorithm]
        try:
            with keyboard_interrupts(), building.keeping_trees(self._trees):
                seed, certifier = cell.seed or 0, self.certifiers[cell.game]
                run = Run(game, algorithm, limits or self.limits, seed, certifier=certifier)
                run.require_curve()
                run.go()
                if run.stopped_by == INTERRUPT:
                    raise KeyboardInterrupt
                run.measure()
        except (Exception, SystemExit) as error:
            return failure(cell, error)
        cause = "stopped by memory" if run.stopped_by == MEMORY else None
        return Outcome(cell, np.array(run.points, float), cause)

    def repeats(self, kept: Outcome) -> bool:
        """Whether its first points come out the same now."""
        is_early = (kept.curve[:, :2] <= (REPLAYED_ITERATIONS, REPLAYED_SECONDS)).all(axis=1)
        early = kept.curve[: max(1, is_early.sum()), ::2]
        again = self(kept.cell, Limits(int(early[-1, 0]) or 1)).curve[:, ::2]
        return again.shape == early.shape and np.allclose(again, early, rtol=1e-9, atol=0)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_trees": {}}


class Folder:
    """A file for each finished run, named after all that decides its result."""

    def __init__(self, path: PathLike, runner: Runner) -> None:
        if not str(path).strip():
            raise ValueError("the folder's name is empty")
        self._path, self._runner = Path(path).expanduser().absolute(), runner
        self._path.mkdir(parents=True, exist_ok=True)
        require_writable(self._path / "run.npz")
        self._games = [(str(game), identity(game).rules) for game in runner.games]
        self._codes = [algorithm.code() for algorithm in runner.algorithms]
        self._solvers = list(map(_solver_facts, runner.algorithms, self._codes))
        iterations, seconds, _ = runner.limits
        self._limits = {"iterations": iterations, "seconds": seconds and float(seconds)}

    def _facts(self, cell: Cell) -> files.Facts:
        return {**self._solvers[cell.algorithm], "seed": cell.seed, **self._limits}

    def _file(self, cell: Cell) -> Path:
        game, facts = self._games[cell.game], self._facts(cell)
        seed = "" if cell.seed is None else f"-seed{cell.seed}"
        words = "_".join(re.findall(r"\w+", game[0], re.ASCII)[:1])
        name = f"{words}-{facts['algorithm']}{seed}"[:_NAME_CHARACTERS]
        return self._path / f"{name}-{digest(game, facts)}.npz"

    def read(self, cell: Cell) -> Outcome | None:
        """In any doubt about a user's solver, it gives none."""
        path, code = self._file(cell), self._codes[cell.algorithm]
        if not path.exists() or (code and not code.is_whole):
            return None
        try:
            saved = files.Saved(path, {FORMAT: VERSION}, self._runner.games[cell.game])
            saved.require(saved.facts == self._facts(cell), "it holds another run")
            points = saved["curve"].shape[:1]
            kept = Outcome(cell, saved.array("curve", np.float64, (*points, len(CURVE))))
            saved.require(len(kept.curve), "its curve is empty")
        except ValueError as error:
            _warn(f"{error}. That run is made again")
            return None
        return kept if code is None or self._runner.repeats(kept) else None

    def write(self, outcome: Outcome) -> None:
        """A run that failed is not kept, so the next sweep tries it again."""
        cell, curve, failed = outcome
        path, game = self._file(cell), self._runner.games[cell.game]
        try:
            if not failed:
                files.save(path, FORMAT, VERSION, game, {"curve": curve}, self._facts(cell))
        except OSError as error:
            _warn(f"{path} could not be written ({error}); the table still has the run")


_warn = functools.partial(warnings.warn, category=RuntimeWarning, stacklevel=2)


def _solver_facts(algorithm: Algorithm, code: Fingerprint | None) -> files.Facts:
    """A solver's resources count too, as they change its seconds."""
    if_set = RESOURCES if code else (*RESOURCES, *NAMED_IF_SET)
    options = {
        name: repr(value)
        for name, value in algorithm.options.items()
        if name not in if_set or value != algorithm.defaults[name]
    }
    version = code.digest if code else digest(repr(algorithm.name))
    return {"algorithm": algorithm.name, "options": options, "code": version}


def outcomes_of(
    job: Job[Cell, Outcome], waiting: list[Cell], workers: int | None, executor: "Cluster | None"
) -> Generator[Outcome, None, None]:
    """When workers keep dying, the next run goes alone, which shows whether it is the cause."""
    is_alone = False
    while waiting:
        results = run_tasks(
            job, waiting[: 1 if is_alone else None], workers, executor, in_order=False
        )
        try:
            with contextlib.closing(results):
                for outcome in results:
                    waiting.remove(outcome.cell)
                    yield outcome
            is_alone = False
        except NotSentError:
            raise
        except WorkerError as error:
            if is_alone:
                yield failure(waiting.pop(0), error)
            # From here on no run starts in this process, which it might end too.
            is_alone, workers = not is_alone, max(workers or all_cores(), 2)
