"""Reads any of our kinds of saved policy."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyspiel
from open_spiel.python.policy import Policy

from skull_spiel.algorithms.policies.network import NetworkPolicy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.compiled_game import ByName

# By format, a function that imports the kind. A kind is a class with a FORMAT, a VERSION,
# `save(path)` and `read(saved)`. `api/shipped.py` adds those that live in later folders.
KINDS: dict[str, Callable[[], Any]] = {
    KeyedPolicy.FORMAT: lambda: KeyedPolicy,
    NetworkPolicy.FORMAT: lambda: NetworkPolicy,
}


class _Versions(Mapping[str, int]):
    """Imports only the kind that a file holds."""

    def __getitem__(self, format: str) -> int:
        return KINDS[format]().VERSION

    def __iter__(self) -> Iterator[str]:
        return iter(KINDS)

    def __len__(self) -> int:
        return len(KINDS)


def read_policy(path: files.PathLike, game: pyspiel.Game | None = None) -> Policy:
    saved = files.load(path, _Versions(), game)
    return KINDS[saved.format]().read(saved)


def shared_policy(path: files.PathLike, game: pyspiel.Game | None = None) -> Policy:
    """A match makes many bots from one file, which is read again only if it has changed."""
    place = Path(os.path.expanduser(path)).resolve()
    status = os.stat(place)
    return _read_once(
        place, game and ByName(game), status.st_ino, status.st_mtime_ns, status.st_size
    )


@functools.lru_cache(maxsize=4)
def _read_once(path: Path, named: ByName | None, *stamp: int) -> Policy:
    return read_policy(path, named and named.game)
