"""Registers the games with OpenSpiel. Nothing is compiled until one is loaded."""

import warnings
from typing import Any

import pyspiel

from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import Listing
from skull_spiel.openspiel import pickling
from skull_spiel.openspiel.backends import chosen_backend
from skull_spiel.openspiel.game_types import game_type


class _Factory:
    """Calling a subclass loads its game.

    OpenSpiel lets go of a factory after Python has shut down. That frees a function, and crashes;
    a class refers to itself, and survives.
    """

    listing: Listing

    def __new__(cls, values: dict[str, Any]) -> Any:
        try:
            parameters = registry.read_parameters(cls.listing.name, values)
        except ValueError as error:
            raise pyspiel.SpielError(f"{cls.listing.name}: {error}") from None
        return chosen_backend().load(cls.listing, parameters)


def register_games() -> None:
    taken = {known.short_name: known.long_name for known in pyspiel.registered_games()}
    for name, listing in registry.listings().items():
        # OpenSpiel would replace the other game without a word.
        if taken.get(name, listing.long_name) != listing.long_name:
            warnings.warn(f"skull_spiel replaces another game named {name}", stacklevel=1)
        pyspiel.register_game(game_type(listing), type(name, (_Factory,), {"listing": listing}))
    pickling.install()
