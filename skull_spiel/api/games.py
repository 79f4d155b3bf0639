"""`register_game`."""

import os
from types import ModuleType

from skull_spiel.openspiel import outside_games


def register_game(module: ModuleType | str | os.PathLike[str]) -> list[str]:
    """Adds a game of your own, which every call, command and OpenSpiel tool can then load by name.

    A name that ships with skull_spiel or with OpenSpiel is refused. One of your own may be
    registered again: edits to its files are then read, and games loaded before keep their rules.

    Args:
        module: A module or package with `LISTINGS` and `define`, written with
            `skull_spiel.games.core`; or its name; or the path of its `.py` file. In a notebook or
            a script that holds the game itself, pass `__name__`.

    Returns:
        The names that were registered.
    """
    if isinstance(module, str | os.PathLike):
        module = outside_games.import_module(module)
    if not isinstance(module, ModuleType):
        raise TypeError(f"register_game takes a module, its name or its path, not {module!r}")
    return outside_games.register(module)
