"""The one container for all that we save: a NumPy `.npz` of plain arrays, with a JSON header.

The header names the format and its version, and the game and the version of its rules.
"""

import hashlib
import io
import json
import math
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import pyspiel
from numpy.lib import format as npy
from numpy.typing import DTypeLike

from skull_spiel.algorithms.game_access.compiled_game import engine_if_ours
from skull_spiel.algorithms.game_access.game_identity import Identity, identity, rebuild, same_game
from skull_spiel.games.core.contract import Array
from skull_spiel.system import memory
from skull_spiel.system.atomic import PathLike, atomic_writer

# Whatever JSON holds.
Facts: TypeAlias = dict[str, Any]

_HEADER = "header"
# The last two are arguments of `np.savez`.
_TAKEN = (_HEADER, "file", "allow_pickle")
# An array whose shape the game does not fix is at most so many times the size of its file.
MAX_INFLATION = 50

Contents = TypeVar("Contents")
# What the bots of one entrant have read, by file. Without one, a file is read each time.
already_read: ContextVar[dict[object, Any] | None] = ContextVar("already_read", default=None)


def read_once(name: object, read: Callable[[], Contents]) -> Contents:
    """A match makes many bots from one file, which a training run may replace meanwhile."""
    known = already_read.get()
    if known is None:
        return read()
    if name not in known:
        known[name] = read()
    return known[name]


class Saved:
    """A file of one of some formats. An array is read only when it is asked for."""

    def __init__(
        self, path: PathLike, versions: Mapping[str, int], game: pyspiel.Game | None = None
    ) -> None:
        """`versions` has the newest that we know of each. Another game's file is refused."""
        self.path = path = Path(os.path.expanduser(path))
        path.stat()
        with self._reading():
            self._archive = zipfile.ZipFile(path)
            # The file that was opened, whatever has its name by now.
            self._file = cast(io.BufferedReader, self._archive.fp)
            self._bytes = os.fstat(self._file.fileno()).st_size
            self.names = {name.removesuffix(".npy") for name in self._archive.namelist()}
            header = json.loads(self[_HEADER].tobytes())
            self.format: str = header["format"].removeprefix("skull_spiel ")
            version, name, rules = int(header["version"]), header["game"], header["rules_version"]
            self.facts: Facts = dict(header["facts"])
        if self.format not in versions:
            raise ValueError(f"{path} holds a {self.format}, not a {' or '.join(versions)}")
        if version > versions[self.format]:
            raise ValueError(
                f"{path} is in version {version} of its format, which is newer than this "
                f"skull_spiel reads ({versions[self.format]}). Upgrade skull_spiel."
            )
        stored = Identity(header.get("fingerprint"), header.get("rules"))
        self.game = game = _game_of(path, str(name), stored, game)
        if rules != rules_version(game):
            raise ValueError(
                f"{path} was made under version {rules} of the rules of {game}, "
                f"and these are version {rules_version(game)}"
            )

    def __getitem__(self, name: str) -> Array:
        return self._read(name, None, None)

    def array(self, name: str, dtype: DTypeLike, shape: tuple[int, ...] | None = None) -> Array:
        """An array that is as expected: flat unless a shape is given, and finite."""
        found = self._read(name, np.dtype(dtype), shape)
        self.require(shape or found.ndim == 1, f"{name} is misshapen")
        self.require(found.dtype.kind != "f" or np.isfinite(found).all(), f"{name} is not finite")
        return np.ascontiguousarray(found)

    def stamp(self) -> dict[str, str]:
        """What a published result can name it by."""
        self._file.seek(0)
        sha256 = hashlib.file_digest(self._file, "sha256").hexdigest()
        return {"file": self.path.name, "sha256": sha256}

    def count(self, name: str) -> int:
        found = int(self.array(name, np.int64, (1,))[0])
        self.require(found >= 0, f"its count of {name} is negative")
        return found

    def require(self, holds: object, otherwise: str) -> None:
        if not holds:
            raise ValueError(f"{self.path} is damaged: {otherwise}")

    def _read(self, name: str, dtype: np.dtype | None, shape: tuple[int, ...] | None) -> Array:
        self.require(name in self.names, f"{name} is missing")
        with self._reading(), self._archive.open(f"{name}.npy") as file:
            is_first = npy.read_magic(file) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            stated_shape, _, stated_type = read_header(file)
        size = math.prod(stated_shape) * stated_type.itemsize
        self.require(dtype is None or dtype == stated_type, f"{name} is mistyped")
        self.require(shape in (None, stated_shape), f"{name} is misshapen")
        self.require(shape or size <= MAX_INFLATION * self._bytes, f"{name} is far too large")
        if size > memory.MEGABYTE and size > memory.available_bytes():
            raise ValueError(f"{self.path} holds {size:,} bytes of {name}, too many for the memory")
        with self._reading(), self._archive.open(f"{name}.npy") as file:
            return npy.read_array(file, allow_pickle=False)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (PermissionError, IsADirectoryError):
            raise
        except (
            *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
            *(AttributeError, KeyError, TypeError, ValueError),
        ) as error:
            cause = f"{self.path} is damaged, or not a skull_spiel file ({error})"
            raise ValueError(cause) from None


def rules_version(game: pyspiel.Game) -> int:
    engine = engine_if_ours(game)
    return engine.definition.rules.version if engine else 0


def save(
    path: PathLike,
    format: str,
    version: int,
    game: pyspiel.Game,
    arrays: Mapping[str, Array],
    facts: Facts | None = None,
    compress: bool = False,
) -> None:
    header = {
        "format": f"skull_spiel {format}",
        "version": version,
        "game": str(game),
        "rules_version": rules_version(game),
        "facts": dict(facts or {}),
    }
    if any(found := identity(game)):
        header |= {"fingerprint": found.play, "rules": found.rules}
    for name, array in arrays.items():
        if name in _TAKEN:
            raise ValueError(f"an array cannot be named {name}")
        if np.asarray(array).dtype.hasobject:
            raise TypeError(f"{name} is not a plain array, and would have to be pickled")
    write: Callable[..., None] = np.savez_compressed if compress else np.savez
    with atomic_writer(path) as file:
        write(file, **{_HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8)}, **arrays)


def _game_of(path: Path, name: str, stored: Identity, given: pyspiel.Game | None) -> pyspiel.Game:
    is_told = given is not None and (any(stored) or str(given) == name)
    game = given if is_told else rebuild(name)
    if game is None and given is None:
        raise ValueError(
            f"{path} was made for {name}, which cannot be rebuilt from that string. "
            "Pass the game itself, as in load_policy(path, game)."
        )
    if game is None or (given is not None and not same_game(game, given)):
        raise ValueError(f"{path} was made for {name}, not for {given}")
    if any(stored) and not stored.fits(game):
        raise ValueError(f"{path} was made for {name}, whose rules are not those of this {game}")
    return game
