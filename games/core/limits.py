"""Refuses a definition that the engine's fixed buffers cannot hold, or that contradicts itself."""

import math
from collections import Counter

import numpy as np

from skull_spiel.games.core.contract import Listing, require_range
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.core.options import MAX_OPTIONS
from skull_spiel.games.core.tensors import MAX_ONES
from skull_spiel.games.core.words import ONLOOKER, WORD_NUMBERS


def require_sound(listing: Listing, definition: Definition) -> None:
    if not isinstance(definition, Definition):
        raise ValueError(f"define must return a Definition, not {type(definition).__name__}")
    _require_sizes(definition)
    _require_words(definition)
    _require_seats(definition)
    rules = definition.rules
    if (rules.position.names or ())[:1] != ("to_act",):
        raise ValueError("the position's record type must come from position_type")
    if getattr(definition.tables, "dtype", None) != rules.tables:
        raise ValueError("tables must be a new_record of the type that the rules name as tables")
    if listing.perfect_information != (rules.resample is None):
        raise ValueError(
            "a game that hides something needs the rule resample; one that hides nothing leaves "
            "it out, and says perfect_information=True in its Listing"
        )
    if definition.max_chance_nodes and not definition.chance_ids:
        raise ValueError("a game with chance nodes needs chance_names")
    if definition.chance_ids and rules.chance_outcomes is None:
        raise ValueError("a game with chance_names needs the rule chance_outcomes")
    if definition.min_return > definition.max_return:
        raise ValueError("min_return must be at most max_return")


def _require_sizes(definition: Definition) -> None:
    require_range("the number of players", definition.players, 2, ONLOOKER)
    require_range("the number of action_names", len(definition.action_names), 1, MAX_OPTIONS)
    require_range("the number of chance_names", definition.chance_ids, 0, MAX_OPTIONS)
    longest = np.iinfo(np.int32).max
    for name, least in (("max_decisions", 1), ("max_words", 1), ("max_recent_words", 0)):
        require_range(name, getattr(definition, name), least, longest)
    if {"history", "recent"} & definition.pieces.keys() or not definition.pieces:
        raise ValueError("pieces must name at least one piece, and none as history or recent")
    entries = sum(map(math.prod, definition.pieces.values()))
    marks = entries if definition.max_marks is None else definition.max_marks
    if marks > MAX_ONES:
        raise ValueError(
            f"a tensor may have at most {MAX_ONES} marks, and this one could have {marks}. "
            "If fewer entries are ever set at once, say how many in max_marks"
        )


def _require_seats(definition: Definition) -> None:
    pieces, players, teams = definition.pieces, definition.players, max(definition.teams) + 1
    if definition.seat_axes and next(iter(pieces.items())) != ("player", (players,)):
        raise ValueError(f"with seat_axes, the first piece must be player, of shape ({players},)")
    for name, axis in definition.seat_axes.items():
        if name == "player" or name not in pieces or axis not in range(len(pieces[name])):
            raise ValueError(f"seat_axes must name axes of pieces after player, unlike {name!r}")
        if pieces[name][axis] < teams:
            raise ValueError(f"axis {axis} of {name!r} is too short to hold the seats or the teams")
    named, actions = definition.seat_actions, range(len(definition.action_names))
    if len(named) and not (len(named) == len({*named} & {*actions}) == players):
        raise ValueError("seat_actions must hold a different action for each seat")
    if len(named) and not definition.seat_axes:
        raise ValueError("seat_actions needs seat_axes")


def _require_words(definition: Definition) -> None:
    told, shown = definition.told_words, definition.shown_words
    if not told:
        raise ValueError("told_words must hold at least one word")
    for number in (min(told.keys() | shown.keys()), max(told.keys() | shown.keys())):
        require_range("a word's number", number, 0, WORD_NUMBERS - 1)
    if both := told.keys() & shown.keys():
        raise ValueError(f"word {min(both)} is in told_words, so shown_words must leave it out")
    for text, uses in Counter([*told.values(), *shown.values()]).items():
        if uses > 1 or text.split() != [text]:
            raise ValueError(f"each word needs a text of its own without spaces, unlike {text!r}")
