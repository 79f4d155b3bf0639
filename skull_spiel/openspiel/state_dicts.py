"""Reads back what `to_dict` and `to_json` write, for both backends."""

import json
from collections.abc import Iterator
from typing import Any

import pyspiel

_ABSENT = object()


def read_state(game: pyspiel.Game, text: str) -> pyspiel.State:
    """The state that `history` leads to. Any other field that is given must agree with it."""
    try:
        facts = json.loads(text)
    except ValueError as error:
        raise pyspiel.SpielError(f"A state's text must be JSON: {error}") from None
    history = facts.get("history") if isinstance(facts, dict) else None
    if not isinstance(history, list):
        raise pyspiel.SpielError("A state's dictionary needs its 'history', a list of action ids")
    state = game.new_initial_state()
    for step, action in enumerate(history):
        if type(action) not in (int, float) or action % 1 != 0 or abs(action) >= 2**63:
            raise pyspiel.SpielError(f"history[{step}] must be an action id, not {action!r}")
        try:
            state.apply_action(int(action))
        except pyspiel.SpielError as error:
            raise pyspiel.SpielError(f"history[{step}]: {error}") from None
    for field, given, true in _differences("", facts, json.loads(state.to_json())):
        truth = "has no such field" if true is _ABSENT else f"gives {true!r}"
        raise pyspiel.SpielError(
            f"The field {field} is {given!r}, and disagrees with history, which {truth}. "
            "A state is made from its history alone: change that, and leave the other fields out"
        )
    return state


def _differences(field: str, given: Any, true: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(given, dict) and isinstance(true, dict):
        for name, value in given.items():
            yield from _differences(f"{field}.{name}".lstrip("."), value, true.get(name, _ABSENT))
    elif isinstance(given, list) and isinstance(true, list) and len(given) == len(true):
        for index, pair in enumerate(zip(given, true, strict=True)):
            yield from _differences(f"{field}[{index}]", *pair)
    elif given != true:
        yield field, given, true
