"""One run of an experiment: doing it, in any process, and keeping it as a file."""

import functools
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.game_identity import fingerprint
from skull_spiel.algorithms.support.stopping import INTERRUPT, keyboard_interrupts
from skull_spiel.algorithms.trees import building
from skull_spiel.api.experiments.code_digest import code_digest
from skull_spiel.api.solvers.choice import RESOURCES, Choice
from skull_spiel.api.solvers.run import CURVE, MEMORY, Limits
from skull_spiel.api.solvers.solve import Request
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.cache import digest

FORMAT, VERSION = "experiment run", 1
_NAME_CHARACTERS = 100


class Task(NamedTuple):
    """Places in a sweep's lists. A deterministic solver's seed is None."""

    game: int
    choice: int
    seed: int | None


class Outcome(NamedTuple):
    # A row for each point, with the columns of `CURVE`.
    curve: Array
    error: str | None = None


def failure(error: BaseException) -> Outcome:
    return Outcome(np.empty((0, len(CURVE))), f"{type(error).__name__}: {error}")


@dataclass
class Runner:
    """What a worker holds."""

    games: Sequence[pyspiel.Game]
    choices: Sequence[Choice]
    limits: Limits
    # Workers on this machine write each file at once, though an earlier run may be under way.
    folder: "Folder | None" = None
    _trees: building.Shelf = field(default_factory=dict)

    def __call__(self, task: Task) -> Outcome:
        game, choice = self.games[task.game], self.choices[task.choice]
        request = Request(
            game, choice.spec, self.limits, seed=task.seed or 0, must_measure=True, choice=choice
        )
        try:
            with keyboard_interrupts(), building.keeping_trees(self._trees):
                solution = request.solve()
        except (Exception, SystemExit) as error:
            return failure(error)
        if solution.stopped_by == INTERRUPT:
            raise KeyboardInterrupt
        error_text = "stopped by memory" if solution.stopped_by == MEMORY else None
        outcome = Outcome(solution.curve.to_numpy(float), error_text)
        if self.folder:
            self.folder.write(task, game, outcome)
        return outcome

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_trees": {}}


class Folder:
    """A file for each finished run, named after all that decides its result."""

    def __init__(
        self,
        path: files.PathLike,
        games: Sequence[pyspiel.Game],
        choices: Sequence[Choice],
        limits: Limits,
    ) -> None:
        if not str(path).strip():
            raise ValueError("the folder's name is empty")
        self._path = Path(path).expanduser().absolute()
        self._path.mkdir(parents=True, exist_ok=True)
        files.require_writable(self._path / "run.npz")
        self._games = [(str(game), fingerprint(game)) for game in games]
        self._solvers = list(map(_solver_facts, choices))
        seconds = limits.seconds and float(limits.seconds)
        self._limits = {"iterations": limits.iterations, "seconds": seconds}

    def _facts(self, task: Task) -> dict[str, Any]:
        return {**self._solvers[task.choice], "seed": task.seed, **self._limits}

    def _file(self, task: Task) -> Path:
        game, facts = self._games[task.game], self._facts(task)
        seed = "" if task.seed is None else f"-seed{task.seed}"
        words = "_".join(re.findall(r"\w+", game[0], re.ASCII)[:1])
        name = f"{words}-{facts['algorithm']}{seed}"[:_NAME_CHARACTERS]
        return self._path / f"{name}-{digest(game, facts)}.npz"

    def read(self, task: Task, game: pyspiel.Game) -> Outcome | None:
        path = self._file(task)
        if not path.exists():
            return None
        try:
            saved = files.load(path, {FORMAT: VERSION}, game)
            saved.require(saved.facts == self._facts(task), "it holds another run")
            points = saved["curve"].shape[:1]
            return Outcome(saved.array("curve", np.float64, (*points, len(CURVE))))
        except ValueError as error:
            _warn(f"{error}. That run is made again")
            return None

    def write(self, task: Task, game: pyspiel.Game, outcome: Outcome) -> None:
        """A run that failed is not kept, so the next sweep tries it again."""
        path, arrays = self._file(task), {"curve": outcome.curve}
        try:
            if outcome.error is None:
                files.save(path, FORMAT, VERSION, game, arrays, self._facts(task))
        except OSError as error:
            _warn(f"{path} could not be written ({error}); the table still has the run")


_warn = functools.partial(warnings.warn, category=RuntimeWarning, stacklevel=2)


def _solver_facts(choice: Choice) -> dict[str, Any]:
    """A solver's resources count too, as they change its seconds."""
    options = {
        name: repr(value)
        for name, value in choice.options.items()
        if name not in RESOURCES or value != choice.defaults[name]
    }
    return {"algorithm": choice.name, "options": options, "code": code_digest(choice.factory)}
