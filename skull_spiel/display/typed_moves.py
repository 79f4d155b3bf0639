"""A move as a person types it."""

import contextlib
import re

import pyspiel

from skull_spiel.algorithms.arguments.specs import did_you_mean
from skull_spiel.api.narrate import moves_of
from skull_spiel.api.replay import find_action
from skull_spiel.display.interactive_game import InteractiveGame


def named_move(playing: InteractiveGame, typed: str) -> int | None:
    """By its name in the API, or by the words on its button."""
    with contextlib.suppress(pyspiel.SpielError):
        return find_action(playing.state, _respelled(playing, typed))
    words, moves = typed.casefold().split(), moves_of(playing.state).items()
    return next((action for action, move in moves if move.label.casefold().split() == words), None)


def _respelled(playing: InteractiveGame, typed: str) -> str:
    for words, name in playing.guide.spellings.items():
        typed = re.sub(re.escape(words), name, typed, flags=re.IGNORECASE)
    return typed


def read_move(playing: InteractiveGame, typed: str) -> int | None:
    """By its name, or by its place in the list.

    In Mini-Tichu `7` names a seven, legal or not, so there only `[7]` is the seventh move.
    """
    if (action := named_move(playing, typed)) is not None:
        return action
    state, number = playing.state, typed.strip("[]#. ")
    if playing.definition and _respelled(playing, typed) in playing.definition.action_names:
        return None
    actions = state.legal_actions()
    is_listed = number.isdecimal() and len(number) < 5 and 1 <= int(number) <= len(actions)
    return actions[int(number) - 1] if is_listed else None


def refusal(playing: InteractiveGame, typed: str) -> str:
    names = map(playing.state.action_to_string, playing.state.legal_actions())
    labels = (move.label.lower() for move in moves_of(playing.state).values())
    return f"{typed!r} is not a legal move.{did_you_mean(typed.lower(), {*names, *labels})}"
