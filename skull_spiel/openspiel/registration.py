"""Registers games with OpenSpiel. Nothing is compiled until one is loaded."""

import dataclasses
import importlib
import pkgutil
import re
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import pyspiel

from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.openspiel import backends, pickling
from skull_spiel.openspiel.game_types import game_type

_GAMES = "skull_spiel.games"


class _Factory:
    """Calling a subclass loads its game.

    OpenSpiel lets go of a factory after Python has shut down. That frees a function, and crashes;
    a class refers to itself, and survives.
    """

    listing: Listing
    # The loaded games of a name from outside, by their parameters.
    loaded: dict[Any, pyspiel.Game]

    def __new__(cls, values: dict[str, Any]) -> Any:
        name = cls.listing.name
        try:
            parameters = registry.read_parameters(name, values)
            backends.prepare()
            registry.engine_for(parameters)
        except ValueError as error:
            raise pyspiel.SpielError(f"{name}: {error}") from None
        game = cls.loaded.get(parameters) or backends.chosen_backend().load(cls.listing, parameters)
        if name not in registry.shipped:
            game = cls.loaded.setdefault(parameters, game)
            registry.loaded_with[id(game)] = parameters
        return game


_factories: list[type] = []


def register(listings: Sequence[Listing], define: Callable[[Any], Definition]) -> None:
    """The one door for our games and for a user's."""
    for listing in listings:
        registry.add(listing, define)
        _factories.append(type(listing.name, (_Factory,), {"listing": listing, "loaded": {}}))
        pyspiel.register_game(game_type(listing), _factories[-1])


def require_listable(listing: Listing) -> None:
    if not isinstance(listing, Listing):
        raise TypeError(f"LISTINGS must hold Listing objects, not {listing!r}")
    name, defaults = listing.name, listing.defaults
    if not isinstance(name, str) or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError(f"a name is a small letter, then small letters, digits or _, not {name!r}")
    is_openspiels = name in pyspiel.registered_names() and name not in registry.listings()
    if name in registry.shipped or is_openspiels or name.startswith(("skull_spiel", "python_")):
        raise ValueError(f"the name {name} belongs to a game of skull_spiel or of OpenSpiel")
    settings = getattr(defaults, "__dataclass_params__", None)
    if isinstance(defaults, type) or not (settings and settings.frozen and settings.eq):
        raise TypeError(f"{name}: the defaults must be an instance of a frozen dataclass")
    for parameter, value in dataclasses.asdict(defaults).items():
        if type(value) not in (int, bool, str) or parameter == "name":
            raise TypeError(
                f"{name}: a parameter is an int, a bool or a string, and is not called name; "
                f"{parameter}={value!r} will not do"
            )


def register_games() -> None:
    taken = {known.short_name: known.long_name for known in pyspiel.registered_games()}
    for folder in pkgutil.iter_modules(importlib.import_module(_GAMES).__path__):
        module = importlib.import_module(f"{_GAMES}.{folder.name}")
        for listing in vars(module).get("LISTINGS", ()):
            # OpenSpiel would replace the other game without a word.
            if taken.get(listing.name, listing.long_name) != listing.long_name:
                warnings.warn(f"skull_spiel replaces another {listing.name}", stacklevel=1)
            register([listing], module.define)
            registry.shipped.add(listing.name)
    pickling.install()
