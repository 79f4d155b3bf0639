"""Pickles our games as their string, and our states as their actions.

Such a pickle opens on either backend, and imports skull_spiel in a worker that has not done so.
Stored pickles name the `restore_` functions: none may move or change its arguments.
"""

import copyreg
from typing import Any

import pyspiel

from skull_spiel.games.core import registry

FORMAT_VERSION = 1
_PROTOCOL = 2


def install() -> None:
    """Native games and states are OpenSpiel's own classes, so they have no methods of ours."""
    copyreg.pickle(pyspiel.Game, reduce_game)
    copyreg.pickle(pyspiel.State, reduce_state)


def reduce_game(game: pyspiel.Game) -> Any:
    if game.get_type().short_name not in registry.listings():
        return game.__reduce_ex__(_PROTOCOL)
    return _with_module(game, restore_game, (FORMAT_VERSION, str(game)))


def reduce_state(state: pyspiel.State) -> Any:
    game = state.get_game()
    if game.get_type().short_name not in registry.listings():
        return state.__reduce_ex__(_PROTOCOL)
    return _with_module(game, restore_state, (FORMAT_VERSION, str(game), state.history()))


def _with_module(game: pyspiel.Game, restore: Any, arguments: tuple[Any, ...]) -> Any:
    name = game.get_type().short_name
    if name in registry.shipped:
        return restore, arguments
    return restore_outside, (registry.listings()[name].defaults, restore, arguments)


def restore_outside(defaults: Any, restore: Any, arguments: tuple[Any, ...]) -> Any:
    """Unpickling the defaults has registered the game: see `outside_games.py`."""
    return restore(*arguments)


def restore_game(version: int, game: str) -> pyspiel.Game:
    check_version(version)
    return pyspiel.load_game(game)


def restore_state(version: int, game: str, actions: list[int]) -> pyspiel.State:
    state = restore_game(version, game).new_initial_state()
    for action in actions:
        state.apply_action(action)
    return state


def check_version(version: int) -> None:
    if version != FORMAT_VERSION:
        raise pyspiel.SpielError(
            f"This was saved in format {version}, and this skull_spiel reads format "
            f"{FORMAT_VERSION}. Upgrade skull_spiel."
        )
