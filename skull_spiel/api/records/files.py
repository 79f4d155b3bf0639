"""`read_games` and `write_games`."""

import functools
import json
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pyspiel

from skull_spiel.algorithms.arguments.specs import whole_number
from skull_spiel.algorithms.game_access.compiled_game import is_ours
from skull_spiel.algorithms.game_access.game_strings import as_game
from skull_spiel.algorithms.game_access.requirements import require_playable, require_replayable
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.storage.files import Facts, rules_version
from skull_spiel.algorithms.storage.game_lines import (
    FORMAT,
    OPENING,
    VERSION,
    LineWriter,
    require_recordable,
)
from skull_spiel.api.replay import replay
from skull_spiel.system.atomic import PathLike, atomic_writer
from skull_spiel.system.quiet import quiet_openspiel

MAX_LINE, LONGEST_MESSAGE = 10_000_000, 600
# How far a line's returns may be from the game's, as when they were rounded.
ROUNDING = 0.01


@pickled_by_name
@dataclass(frozen=True, eq=False)
class GameRecord:
    """One recorded game.

    Attributes:
        state: The `pyspiel.State` after its last action.
        players: A list of names by seat, or None if none were recorded.
    """

    state: pyspiel.State
    players: list[str] | None = None


Recorded: TypeAlias = GameRecord | pyspiel.State


def as_record(given: Recorded) -> GameRecord:
    if not isinstance(given, GameRecord | pyspiel.State):
        raise TypeError(
            f"expected a state or a record from read_games, not a {type(given).__name__}"
        )
    record = given if isinstance(given, GameRecord) else GameRecord(given)
    require_playable(record.state.get_game())
    require_replayable(record.state)
    return record


def as_records(games: Recorded | Iterable[Recorded]) -> Iterator[GameRecord]:
    return map(as_record, games if isinstance(games, Iterable) else [games])


def write_games(
    path: PathLike, states: Recorded | Iterable[Recorded], players: Sequence[str] | None = None
) -> None:
    """Writes games as JSON Lines.

    Args:
        path: The file, which is replaced only once the new one is whole.
        states: The last state of each game, finished or not; or records from `read_games`.
        players: A name for each seat, in every game. By default a record keeps its own.
    """
    writers: dict[object, LineWriter] = {}
    with atomic_writer(path) as file:
        for record in as_records(states):
            state, game = record.state, record.state.get_game()
            names = _checked_players(record.players if players is None else players, game)
            if (kind := (str(game), repr(names))) not in writers:
                require_recordable(game)
                writers = {kind: LineWriter(game, names)}
            returns = state.returns() if state.is_terminal() else None
            file.write(writers[kind](state.history(), returns).encode())


def read_games(path: PathLike) -> Iterator[GameRecord]:
    """Reads a file of games, a line at a time.

    A line needs only `game`, a game string, and `actions`, as `replay` reads them. It may have up
    to 10 million characters. A bad line is an error, but a last one that a kill cut short is only a
    warning.

    Args:
        path: A file in UTF-8, from `record=` or `write_games`, or of your own.

    Returns:
        An iterator of `GameRecord`s.
    """
    path = Path(path).expanduser()
    path.stat()
    return _records_in(path)


def _records_in(path: Path) -> Iterator[GameRecord]:
    load = functools.lru_cache(maxsize=16)(_load)
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), start=1):
            try:
                if facts := _facts_in(line):
                    record = _record_of(load(facts["game"]), facts)
            except json.JSONDecodeError as error:
                if line.startswith(OPENING[: len(line)]) and not line.endswith(("\n", "}")):
                    lost = f"{path}, line {number} was cut short, and is left out"
                    warnings.warn(lost, RuntimeWarning, stacklevel=2)
                    return
                cause = f"it is not JSON ({error.msg}, at column {error.colno})"
                raise ValueError(f"{path}, line {number}: {cause}") from None
            except (
                ValueError,
                TypeError,
                OverflowError,
                RecursionError,
                pyspiel.SpielError,
            ) as error:
                raise ValueError(f"{path}, line {number}: {_shortened(str(error))}") from None
            if facts:
                yield record


def _shortened(message: str) -> str:
    """It may quote a line of any length."""
    half = LONGEST_MESSAGE // 2
    return message if len(message) <= 2 * half else f"{message[:half]} … {message[-half:]}"


def _facts_in(line: str) -> Facts | None:
    if len(line) > MAX_LINE:
        raise ValueError(f"it has over {MAX_LINE:,} characters")
    if "\0" in line or line != line.encode(errors="replace").decode():
        raise ValueError("it is not UTF-8 text: save the file as UTF-8")
    if not (line := line.strip().lstrip("\N{BYTE ORDER MARK}")):
        return None
    found = json.loads(line)
    given = found.items() if isinstance(found, dict) else ()
    facts = {name.strip().lower(): fact for name, fact in given if fact is not None}
    if str(facts.get("format", FORMAT)).strip().lower() != FORMAT:
        raise ValueError(f"its format is {facts['format']!r}, and that of a game is {FORMAT!r}")
    if not (isinstance(facts.get("game"), str) and isinstance(facts.get("actions"), list)):
        raise ValueError('a line is one object, such as {"game": "kuhn_poker", "actions": [0, 1]}')
    if _number(facts, "version", VERSION) not in range(1, VERSION + 1):
        raise ValueError(
            f"its version is {facts['version']!r}, and this skull_spiel reads {VERSION}"
        )
    return facts


def _number(facts: Facts, name: str, default: int) -> int:
    try:
        return whole_number(str(facts.get(name, default)))
    except ValueError as error:
        raise ValueError(f"its {name}: {error}") from None


def _load(name: str) -> pyspiel.Game:
    with quiet_openspiel():
        require_playable(game := as_game(name))
    return game


def _record_of(game: pyspiel.Game, facts: Facts) -> GameRecord:
    if (rules := _number(facts, "rules_version", rules_version(game))) != rules_version(game):
        raise ValueError(
            f"its rules are version {rules}, and these are version {rules_version(game)}"
        )
    state, stated = _state_after(game, facts["actions"]), facts.get("returns")
    if stated is not None:
        is_list = isinstance(stated, list) and len(stated) == game.num_players()
        is_list = is_list and all(isinstance(each, int | float) for each in stated)
        if not (is_list and all(map(_is_close, stated, state.returns()))):
            raise ValueError(f"its returns are {stated}, but its actions lead to {state.returns()}")
    return GameRecord(state, _checked_players(facts.get("players"), game))


_is_close = functools.partial(math.isclose, abs_tol=ROUNDING)


def _state_after(game: pyspiel.Game, actions: list[str | int]) -> pyspiel.State:
    kinds = set(map(type, actions))
    if bool in kinds:
        raise TypeError("an action is a name or a whole number, not true or false")
    if kinds == {int} and is_ours(game):
        # Far quicker, but it neither sorts a deal nor says which step is wrong.
        with quiet_openspiel(), suppress(pyspiel.SpielError, ValueError, IndexError):
            return game.deserialize_state("".join(f"{action}\n" for action in actions))
    return replay(game, actions)


def _checked_players(players: object, game: pyspiel.Game) -> list[str] | None:
    if players is None:
        return None
    is_list = isinstance(players, list | tuple) and all(isinstance(each, str) for each in players)
    if not is_list or len(names := list(players)) != game.num_players():  # type: ignore[call-overload]
        raise ValueError(f"players must be a list of {game.num_players()} names, not {players!r}")
    return names
