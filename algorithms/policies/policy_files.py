"""Reads any of our kinds of saved policy."""

import functools
import os
from pathlib import Path
from typing import Any

import pyspiel
from open_spiel.python.policy import Policy

from skull_spiel.algorithms.per_game.skull_roses.policy import BeliefPolicy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.support import files

# Each has a FORMAT, a VERSION, `save(path)` and `read(saved)`.
KINDS: dict[str, Any] = {kind.FORMAT: kind for kind in (KeyedPolicy, BeliefPolicy)}


def read_policy(path: files.PathLike, game: pyspiel.Game | None = None) -> Policy:
    saved = files.load(path, {format: kind.VERSION for format, kind in KINDS.items()})
    if game is not None:
        saved.require_game(game)
    return KINDS[saved.format].read(saved)


def shared_policy(path: files.PathLike) -> Policy:
    """A match makes many bots from one file, which is read again only if it has changed."""
    place = Path(os.path.expanduser(path)).resolve()
    status = os.stat(place)
    return _read_once(place, status.st_ino, status.st_mtime_ns, status.st_size)


@functools.lru_cache(maxsize=4)
def _read_once(path: Path, *stamp: int) -> Policy:
    return read_policy(path)
