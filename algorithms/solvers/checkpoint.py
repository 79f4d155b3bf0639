"""The file in which a run keeps its progress."""

import time
import warnings
from collections.abc import Callable
from pathlib import Path

import pyspiel

from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array
from skull_spiel.system.atomic import PathLike
from skull_spiel.system.stopping import keyboard_interrupts

FORMAT, VERSION = "checkpoint", 1
SECONDS_APART = 10
# A large checkpoint is written less often, so that it takes at most this share of the time.
MOST_SHARE = 0.1


class Checkpoint:
    """`saved` is what the file held at first, or None."""

    def __init__(self, path: PathLike, game: pyspiel.Game) -> None:
        self.path, self._game = Path(path), game
        if self.path.exists() and not self.path.is_file():
            raise ValueError(f"a checkpoint is read back, so {path} must be a plain file")
        self.saved = files.Saved(path, {FORMAT: VERSION}, game) if self.path.exists() else None
        self._next_save, self.has_warned = time.perf_counter() + SECONDS_APART, False

    def claim(self, facts: files.Facts, code: str | None) -> None:
        """Says whose it is, and refuses a file of another's. An older file may hold no `code`."""
        stored = self.saved.facts if self.saved else facts
        if (found := {name: stored.get(name) for name in facts}) != facts:
            raise ValueError(f"{self.path} is a checkpoint of {found}, not of {facts}")
        if stored.get("code", code) != code:
            raise ValueError(
                f"{self.path} is a checkpoint of {facts['algorithm']} with other code, or with "
                "other values in the variables that it uses. Restore those, or use a new file"
            )
        self._facts = facts | ({"code": code} if code else {})

    @property
    def is_due(self) -> bool:
        return time.perf_counter() >= self._next_save

    def save(self, solvers_arrays: Callable[[], dict[str, Array]], own: dict[str, Array]) -> None:
        began = time.perf_counter()
        try:
            with keyboard_interrupts():
                arrays = solvers_arrays()
            if taken := own.keys() & arrays.keys():
                raise ValueError(f"a solver's array cannot be named {min(taken)}")
            files.save(self.path, FORMAT, VERSION, self._game, arrays | own, self._facts)
        except Exception as error:  # whatever it is, it must not cost the run
            if not self.has_warned:
                failure = f"the checkpoint {self.path} could not be written ({error!s:.200})"
                warnings.warn(f"{failure}; the run keeps its policy", RuntimeWarning, stacklevel=2)
            self.has_warned = True
        now = time.perf_counter()
        self._next_save = now + max(SECONDS_APART, (now - began) / MOST_SHARE)
