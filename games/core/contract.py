"""What a game provides. `docs/adding_a_game.md` walks through it.

A game is a module with `LISTINGS`, the names to register, and `define(parameters) -> Definition`,
which is called when the game is loaded.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

# Records are NumPy structured scalars, whose fields a type checker cannot see.
Record: TypeAlias = Any
Position: TypeAlias = Record
Tables: TypeAlias = Record
# A game's own frozen dataclass, whose fields only that game knows.
Parameters: TypeAlias = Any
Array: TypeAlias = np.ndarray[Any, Any]

# Values of `position.to_act` besides a player's number. They are OpenSpiel's.
CHANCE = -1
GAME_OVER = -4


# The metadata of a parameter that a game string leaves out while it has its default.
ONLY_IF_SET = {"only_if_set": True}


def record_type(**fields: Any) -> np.dtype:
    """A record type from `name=type` and `name=(type, shape)` fields."""
    # NumPy 1 takes the shape `1` for a scalar, and `(1,)` for an array.
    shaped = [
        (name, kind[0], tuple(np.atleast_1d(kind[1]))) if isinstance(kind, tuple) else (name, kind)
        for name, kind in fields.items()
    ]
    return np.dtype((np.record, np.dtype(shaped, align=True)))


def position_type(**fields: Any) -> np.dtype:
    """A position's record type. It starts with `to_act`, which every caller can then read."""
    return record_type(to_act=np.int64, **fields)


def new_record(dtype: np.dtype, **values: Any) -> Record:
    """A record of zeros, but for these fields."""
    record = np.zeros(1, dtype)[0]
    for name, value in values.items():
        record[name] = value
    return record


NO_TABLES = record_type(unused=np.int64)


def require_range(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value}")


def require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")


@dataclass(frozen=True)
class Listing:
    """A name under which a game is registered.

    Attributes:
        name: The name in game strings: small letters, digits and `_`.
        long_name: The name for people.
        defaults: The default parameters: a frozen dataclass of ints, bools and strings. It raises
            ValueError for bad values, and may tidy them: the game string holds what it keeps.
        min_players: The fewest players that the name is declared for.
        max_players: The most.
        perfect_information: Whether the game hides nothing.
        deterministic_by_default: Whether it has no chance moves with its default parameters.
        start_parameters: Those that only say where play starts, and that the position's tensor
            shows. A network that reads it plays with any values of them.
    """

    name: str
    long_name: str
    defaults: Any
    min_players: int = 2
    max_players: int = 2
    perfect_information: bool = False
    deterministic_by_default: bool = False
    start_parameters: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Rules:
    """A game's `@compiled` functions. Each takes `(position, tables)` and then what is noted here.

    They trust their callers: nothing asks for actions at a chance node or applies an illegal one.

    Attributes:
        position: The record type of all that changes, from `position_type`.
        tables: The record type of all that the parameters fix, from `record_type`.
        start: `(news)`: sets up a zeroed position.
        legal_actions: `(options)`: offers the acting player's actions, ascending.
        chance_outcomes: `(options)`: offers the outcomes, ascending, with their probabilities.
        is_legal: `(action)`: whether a player or chance may do this. The id is within the matching
            names. Without this rule, the options are listed and searched.
        random_outcomes: `(random, drawn)`: optional, for speed. Draws chance's next move, or its
            next several, as `chance_outcomes` would one by one, and offers them in that order.
            Where it offers none, the outcomes are listed.
        random_action: `(random, drawn)`: optional, for speed. Offers one legal action, each as
            likely as another, and returns how many there are. Where it returns 0, they are listed.
        apply: `(action, news)`: makes the move, sets `to_act`, and tells players what they learn.
        returns: `(payoffs)`: writes each player's return in a finished game. They sum to zero.
        summarise: `(player, summary)`: shows in words what a player, or `ONLOOKER`, sees now.
        write_tensor: `(player, tensor)`: marks the same in the tensor's pieces.
        resample: `(player, words, random, actions)`: writes a history that would teach the player
            exactly `words`, and returns its length. The position is zeroed scratch, so it cannot
            peek. None in a game that hides nothing. It may take one more argument, `draws`, to
            `report_draw` each hidden move of a player that it invents, and each step of chance
            that it does not draw in proportion to its chance.
        version: Raised whenever a change makes saved policies mean something else.
    """

    position: np.dtype
    tables: np.dtype = NO_TABLES
    start: Callable[..., None]
    legal_actions: Callable[..., None]
    chance_outcomes: Callable[..., None] | None = None
    is_legal: Callable[..., bool] | None = None
    random_outcomes: Callable[..., None] | None = None
    random_action: Callable[..., int] | None = None
    apply: Callable[..., None]
    returns: Callable[..., None]
    summarise: Callable[..., None]
    write_tensor: Callable[..., None]
    resample: Callable[..., int] | None = None
    version: int = 1
