"""The one container for all that we save: a NumPy `.npz` of plain arrays, with a JSON header.

The header names the format and its version, and the game and the version of its rules.
"""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel

from skull_spiel.algorithms.support.compiled_game import engine_of, is_ours
from skull_spiel.algorithms.support.game_identity import fingerprint, rebuild
from skull_spiel.algorithms.support.game_identity import same_game as same_game
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.atomic import PathLike as PathLike
from skull_spiel.games.jit.atomic import atomic_writer
from skull_spiel.games.jit.atomic import require_writable as require_writable

_HEADER = "header"
# The last two are arguments of `np.savez`.
_TAKEN = (_HEADER, "file", "allow_pickle")


@dataclass(frozen=True)
class Saved:
    path: Path
    format: str
    game: pyspiel.Game
    facts: dict[str, Any]
    arrays: dict[str, Array]

    def __getitem__(self, name: str) -> Array:
        self.require(name in self.arrays, f"{name} is missing")
        return self.arrays[name]

    def array(self, name: str, dtype: Any, shape: tuple[int, ...] | None = None) -> Array:
        """An array that is as expected: flat unless a shape is given, and finite."""
        found = self.arrays.get(name)
        self.require(found is not None and found.dtype == dtype, f"{name} is missing or mistyped")
        assert found is not None
        self.require(found.shape == shape if shape else found.ndim == 1, f"{name} is misshapen")
        self.require(found.dtype.kind != "f" or np.isfinite(found).all(), f"{name} is not finite")
        return np.ascontiguousarray(found)

    def require(self, holds: object, otherwise: str) -> None:
        if not holds:
            raise ValueError(f"{self.path} is damaged: {otherwise}")


def _rules_version(game: pyspiel.Game) -> int:
    return engine_of(game).definition.rules.version if is_ours(game) else 0


def save(
    path: PathLike,
    format: str,
    version: int,
    game: pyspiel.Game,
    arrays: Mapping[str, Array],
    facts: Mapping[str, Any] | None = None,
    compress: bool = False,
) -> None:
    header = {
        "format": f"skull_spiel {format}",
        "version": version,
        "game": str(game),
        "rules_version": _rules_version(game),
        "facts": dict(facts or {}),
    }
    if mark := fingerprint(game):
        header["fingerprint"] = mark
    for name, array in arrays.items():
        if name in _TAKEN:
            raise ValueError(f"an array cannot be named {name}")
        if np.asarray(array).dtype.hasobject:
            raise TypeError(f"{name} is not a plain array, and would have to be pickled")
    write: Any = np.savez_compressed if compress else np.savez
    with atomic_writer(path) as file:
        write(file, **{_HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8)}, **arrays)


def load(path: PathLike, versions: Mapping[str, int], game: pyspiel.Game | None = None) -> Saved:
    """Reads a file of one of these formats, each given with the newest version that we know.

    Given a game, it refuses another game's file.
    """
    path = Path(os.path.expanduser(path))
    with path.open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                arrays = {name: np.asarray(archive[name]) for name in archive.files}
            header = json.loads(arrays.pop(_HEADER).tobytes())
            format, version = header["format"].removeprefix("skull_spiel "), int(header["version"])
            name, rules, facts = str(header["game"]), header["rules_version"], dict(header["facts"])
        except (
            *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
            *(AttributeError, KeyError, TypeError, ValueError),
        ) as error:
            raise ValueError(f"{path} is damaged, or not a skull_spiel file ({error})") from None
    if format not in versions:
        raise ValueError(f"{path} holds a {format}, not a {' or '.join(versions)}")
    if version > versions[format]:
        raise ValueError(
            f"{path} is in version {version} of its format, which is newer than this skull_spiel "
            f"reads ({versions[format]}). Upgrade skull_spiel."
        )
    game = _game_of(path, name, header.get("fingerprint"), game)
    if rules != _rules_version(game):
        raise ValueError(
            f"{path} was made under version {rules} of the rules of {game}, "
            f"and these are version {_rules_version(game)}"
        )
    return Saved(path, format, game, facts, arrays)


def _game_of(path: Path, name: str, mark: str | None, given: pyspiel.Game | None) -> pyspiel.Game:
    is_told = given is not None and (mark is not None or str(given) == name)
    game = given if is_told else rebuild(name)
    if game is None and given is None:
        raise ValueError(
            f"{path} was made for {name}, which cannot be rebuilt from that string. "
            "Pass the game itself, as in load_policy(path, game)."
        )
    if game is None or (given is not None and not same_game(game, given)):
        raise ValueError(f"{path} was made for {name}, not for {given}")
    if mark is not None and mark != fingerprint(game):
        raise ValueError(f"{path} was made for {name}, whose rules are not those of this {game}")
    return game
