"""Recorded games as JSON Lines: writing them. `api/records/files.py` reads them."""

import json
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyspiel

from skull_spiel.algorithms.game_access.game_identity import rebuild
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.storage.files import rules_version
from skull_spiel.system.atomic import PathLike, atomic_writer, reserved

FORMAT, VERSION = "skull_spiel game", 1
# Every line that we write starts so, which tells one that a kill cut short from a typing mistake.
OPENING = f'{{"format":"{FORMAT}",'
# And a match's lines go on so, which tells games that can be played again from any others.
MATCH_OPENING = f'{OPENING}"source":"match",'


class LineWriter:
    """For one game, with these names by seat."""

    def __init__(
        self, game: pyspiel.Game, players: Sequence[str] | None, is_match: bool = False
    ) -> None:
        facts = {
            "version": VERSION,
            "game": str(game),
            "rules_version": rules_version(game),
            "players": players and list(players),
        }
        self._head = (MATCH_OPENING if is_match else OPENING) + _compact(facts)[1:-1]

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

    def __init__(self, path: Path) -> None:
        self._path, self._has_begun, self._has_failed = path, False, False

    def add(self, lines: str) -> None:
        if self._has_failed:  # a line may be cut short, which can be read only if it is the last
            return
        try:
            with self._path.open("ab") if self._has_begun else atomic_writer(self._path) as file:
                file.write(lines.encode())
        except OSError as error:
            self._has_failed = True
            failure = f"the record {self._path} could not be written ({error})"
            warnings.warn(f"{failure}; the games go on without it", RuntimeWarning, stacklevel=2)
        self._has_begun = True


@contextmanager
def recording(path: PathLike | None, game: pyspiel.Game) -> Iterator[Recorder | None]:
    if path is None:
        yield None
        return
    require_recordable(game)
    with reserved(path) as place:
        if place.is_file():
            _require_match_lines(place)
        yield Recorder(place)


def _require_match_lines(path: Path) -> None:
    opening = MATCH_OPENING.encode()
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            # A kill may have cut the last line short.
            if line.strip() and not line.startswith(opening[: len(line)]):
                raise ValueError(
                    f"record= would replace {path}, whose line {number} is not marked as a "
                    "match's. Name another file, or delete this one first"
                )
