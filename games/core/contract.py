"""What a game provides. `docs/adding_a_game.md` walks through it.

A game is a module with `LISTINGS`, the names to register, and `define(parameters) -> Definition`,
which is called when the game is loaded.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:  # so that a change of wording recompiles nothing
    from skull_spiel.games.core.guide import Guide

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


def _fields_of(position: Position, tables: Tables) -> dict[str, Any]:
    return {name: position[name].tolist() for name in position.dtype.names if name != "to_act"}


def _describe_fields(position: Position, tables: Tables) -> str:
    return ", ".join(f"{name} {value}" for name, value in _fields_of(position, tables).items())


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


@dataclass(frozen=True, kw_only=True)
class Definition:
    """A game with its parameters filled in.

    Attributes:
        rules: The compiled functions.
        tables: The record that the rules get as `tables`, from `new_record`.
        teams: Each player's team. Without teams, everyone has their own.
        action_names: The name of each action id.
        chance_names: The name of each chance outcome.
        told_words: The text of each word that the rules tell, by its number. Texts are distinct
            and hold no space.
        shown_words: The same for the words that only `summarise` shows, or only the onlooker is
            told. They have no place in a tensor.
        pieces: The name and shape of each piece that `write_tensor` fills, in order.
        max_marks: The most entries that it sets at once. By default, all of them.
        seat_axes: For the pieces that run over the seats, the axis that does. An axis of another
            length starts with the teams. `ppo` then counts seats from the player who acts. The
            first piece must be `player`, which says whose view it is.
        seat_actions: The action that names each seat, if there are such.
        max_decisions: The most moves by players in one game.
        max_chance_nodes: The most moves by chance.
        max_words: The most words that one player, or the onlooker, is told in a game.
        max_recent_words: The most in one chapter. With 0, the observation is the summary alone.
        secrets_outlive_chapters: False if a chapter's hidden cards have no bearing on later ones,
            as where each hand is dealt afresh. A search then weighs only this chapter's moves.
        min_return: The least return.
        max_return: The greatest.
        describe: `(position, tables)`: the whole position as text, hidden parts too.
        as_dict: `(position, tables)`: the same as plain data.
        draw: `(position, tables, viewer)`: the SVG and the text of what a player sees, or of
            everything if the viewer is None. By default, `render` draws the state's strings.
        guide: The game in words, for `narrate` and `play`. By default, they show the told words.
        estimate: A `@compiled` function `(position, tables, payoffs)` that guesses the returns of
            an unfinished game, strictly between the least and the greatest. By default, the
            searches that stop at a depth guess a draw.
        cards_to_deal: `(position, tables)`: at a chance node, how many outcomes from here on make
            up one hand, which is dealt in ascending order. `replay` sorts them.
        deal_names: Other names for the chance ids during an opening deal of fixed length.
        deal_length: That length.
    """

    rules: Rules
    tables: Tables = field(default_factory=lambda: new_record(NO_TABLES))
    teams: Sequence[int] = (0, 1)
    action_names: Sequence[str]
    chance_names: Sequence[str] = ()
    told_words: Mapping[int, str]
    shown_words: Mapping[int, str] = field(default_factory=dict)
    pieces: Mapping[str, tuple[int, ...]]
    max_marks: int | None = None
    seat_axes: Mapping[str, int] = field(default_factory=dict)
    seat_actions: Sequence[int] = ()
    max_decisions: int
    max_chance_nodes: int = 0
    max_words: int
    max_recent_words: int = 0
    secrets_outlive_chapters: bool = True
    min_return: float
    max_return: float
    describe: Callable[[Position, Tables], str] = _describe_fields
    as_dict: Callable[[Position, Tables], dict[str, Any]] = _fields_of
    draw: Callable[[Position, Tables, int | None], tuple[str, str]] | None = None
    guide: "Guide | None" = None
    estimate: Callable[..., None] | None = None
    cards_to_deal: Callable[[Position, Tables], int] | None = None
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
