"""Recorded games as JSON Lines: writing them. `api/records.py` reads them."""

import json
from collections.abc import Sequence
from pathlib import Path

import pyspiel

from skull_spiel.algorithms.game_access.game_identity import rebuild
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.storage.files import rules_version
from skull_spiel.system.atomic import PathLike, atomic_writer, require_writable

VERSION = 1
# Every line that we write starts so, which tells one that a kill cut short from a typing mistake.
OPENING = '{"format":"skull_spiel game",'


class LineWriter:
    """For one game, with these names by seat."""

    def __init__(self, game: pyspiel.Game, players: Sequence[str] | None) -> None:
        facts = {
            "version": VERSION,
            "game": str(game),
            "rules_version": rules_version(game),
            "players": players and list(players),
        }
        self._head = OPENING + _compact(facts)[1:-1]

    def __call__(self, actions: list[int], returns: list[float] | None) -> str:
        return f'{self._head},"returns":{_compact(returns)},"actions":{_compact(actions)}}}\n'


_compact = json.JSONEncoder(separators=(",", ":")).encode


def require_recordable(game: pyspiel.Game) -> None:
    if rebuild(str(game)) is None:
        raise ValueError(
            f"{short_name(game)} cannot be rebuilt from its string, so it cannot be recorded"
        )


class Recorder:
    """A file that grows as games are played. An old one stays until the first has ended."""

    def __init__(self, path: PathLike, game: pyspiel.Game) -> None:
        require_recordable(game)
        self._path: Path = require_writable(path).absolute()
        self._has_begun = False

    def add(self, lines: str) -> None:
        with self._path.open("ab") if self._has_begun else atomic_writer(self._path) as file:
            file.write(lines.encode())
        self._has_begun = True
