"""Whether two games are the same, also where a game's string does not tell all."""

import random
from collections.abc import Iterator, Mapping
from typing import Any

import pyspiel

from skull_spiel.algorithms.support.compiled_game import is_ours, parameters_of
from skull_spiel.games.jit.cache import digest

# These take their rules from a file or from text.
_READERS = ("efg_game", "nfg_game")
_FINGERPRINT_STATES = 5_000


def same_game(first: pyspiel.Game, second: pyspiel.Game) -> bool:
    """Whatever the spelling: defaults may be left out, and a tiny name only sets defaults."""
    if first is second:
        return True
    if is_ours(first) and is_ours(second):
        return bool(parameters_of(first) == parameters_of(second))
    if first.get_type().short_name != second.get_type().short_name:
        return False
    prints = fingerprint(first), fingerprint(second)
    return prints[0] == prints[1] if any(prints) else _parameters(first) == _parameters(second)


def rebuild(string: str) -> pyspiel.Game | None:
    """The game of this string, or None if it was built in code or is not registered here."""
    known = pyspiel.registered_names()
    try:
        # OpenSpiel prints each error before raising it, so the usual ones are foreseen.
        for part in _parts(pyspiel.game_parameters_from_string(string)):
            if part["name"] not in known or (part["name"] in _READERS and not part.get("filename")):
                return None
        return pyspiel.load_game(string)
    except (pyspiel.SpielError, KeyError):
        return None


def fingerprint(game: pyspiel.Game) -> str | None:
    """For a game that its string does not describe, a digest of some fixed random play.

    Every EFG game read from text is `efg_game()`. Two games that differ only in a rare history
    may still share a fingerprint.
    """
    kind, described = game.get_type(), set(pyspiel.registered_names()).difference(_READERS)
    parts = _parts({**game.get_parameters(), "name": kind.short_name})
    if all(part["name"] in described for part in parts):
        return None
    rng, state, seen = random.Random(0), game.new_initial_state(), []
    for _ in range(_FINGERPRINT_STATES):
        if state.is_terminal():
            seen.append(state.returns())
            state = game.new_initial_state()
            continue
        actions = state.legal_actions()
        seen.append(state.chance_outcomes() if state.is_chance_node() else actions)
        if state.is_player_node() and kind.provides_information_state_string:
            seen.append(state.information_state_string())
        # Of the generator's methods, only `random` is the same in every version of Python.
        state.apply_action(actions[int(rng.random() * len(actions))])
    return digest(seen)


def _parameters(game: pyspiel.Game) -> dict[str, Any]:
    return {**game.get_type().parameter_specification, **game.get_parameters()}


def _parts(parameters: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """A game's parameters, and those of each game that it wraps."""
    yield parameters
    for value in parameters.values():
        if isinstance(value, dict) and "name" in value:
            yield from _parts(value)
