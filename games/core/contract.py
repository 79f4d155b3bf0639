"""What a game provides. `docs/architecture.md` walks through it.

A game is a folder. Its `__init__.py` holds `LISTINGS`, which is all that an import reads. Its
`definition.py` holds `define(parameters) -> Definition`, and is read when the game is loaded.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

# Records are NumPy structured scalars, whose fields a type checker cannot see.
Record: TypeAlias = Any
Position: TypeAlias = Record
Tables: TypeAlias = Record
Array: TypeAlias = np.ndarray[Any, Any]

# Values of `position.to_act` besides a player's number. They are OpenSpiel's.
CHANCE = -1
GAME_OVER = -4


def record_type(**fields: Any) -> np.dtype:
    """A record type from `name=type` and `name=(type, shape)` fields."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def position_type(**fields: Any) -> np.dtype:
    """A position's record type. It starts with `to_act`, which every caller can then read."""
    return record_type(to_act=np.int64, **fields)


def new_record(dtype: np.dtype, **values: Any) -> Record:
    """A record of zeros, but for these fields."""
    record = np.zeros(1, dtype)[0]
    for name, value in values.items():
        record[name] = value
    return record


def require_range(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value}")


def require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")


@dataclass(frozen=True)
class Listing:
    """A name under which a game is registered."""

    name: str
    long_name: str
    # A frozen dataclass of ints, bools and strings. It raises ValueError for bad values, and may
    # tidy them: the game string is made from what it keeps.
    defaults: Any
    min_players: int
    max_players: int
    perfect_information: bool = False
    deterministic_by_default: bool = False


@dataclass(frozen=True)
class Rules:
    """A game's compiled functions. Each takes `(position, tables)` and then what is noted here.

    They trust their callers: nothing asks for actions at a chance node or applies an illegal one.
    """

    position: np.dtype
    tables: np.dtype
    # (news): sets up a zeroed position.
    start: Callable[..., None]
    # (options): offers the acting player's actions, ascending.
    legal_actions: Callable[..., None]
    # (options): offers the chance outcomes, ascending, with their probabilities.
    chance_outcomes: Callable[..., None]
    # (action): whether a player or chance may do this. The id is within the matching names.
    is_legal: Callable[..., bool]
    # (action, news): makes the move, sets `to_act`, and tells each player what they learn.
    apply: Callable[..., None]
    # (payoffs): writes each player's return in a finished game.
    returns: Callable[..., None]
    # (player, summary): shows in words what the player sees now.
    summarise: Callable[..., None]
    # (player, tensor): marks the same in the tensor's pieces.
    write_tensor: Callable[..., None]
    # (player, words, random, actions): writes a history that would teach the player exactly
    # `words`, and returns its length. The position is zeroed scratch, so it cannot peek.
    # None in a game that hides nothing.
    resample: Callable[..., int] | None
    # Raised whenever a change makes saved policies mean something else.
    version: int = 1


@dataclass(frozen=True)
class Definition:
    """A game with its parameters filled in."""

    rules: Rules
    tables: Tables
    # Each player's team. Without teams, everyone has their own.
    teams: Sequence[int]
    action_names: Sequence[str]
    chance_names: Sequence[str]
    # The text of each word that `apply` can tell, and of those that only `summarise` shows.
    # Texts are distinct and hold no space.
    told_words: Mapping[int, str]
    shown_words: Mapping[int, str]
    # Name and shape of each tensor piece that `write_tensor` fills, in order.
    pieces: Mapping[str, tuple[int, ...]]
    max_decisions: int
    max_chance_nodes: int
    # The most words that one player learns in a game, and in one chapter (see `words.py`).
    # With `max_recent_words=0` the observation is the summary alone.
    max_words: int
    max_recent_words: int
    min_return: float
    max_return: float
    # (position, tables): the whole position, hidden parts too, as text and as plain data.
    describe: Callable[[Position, Tables], str]
    as_dict: Callable[[Position, Tables], dict[str, Any]]
    # An opening deal of fixed length may give the chance ids other names than later chance does.
    deal_names: Sequence[str] = ()
    deal_length: int = 0

    @property
    def players(self) -> int:
        return len(self.teams)

    @property
    def chance_ids(self) -> int:
        return max(len(self.chance_names), len(self.deal_names))

    def names_for(self, player: int, move_number: int) -> Sequence[str]:
        if player != CHANCE:
            return self.action_names
        return self.deal_names if move_number < self.deal_length else self.chance_names
