"""The registered games by name, and the engine of each choice of parameters."""

import copyreg
import dataclasses
import functools
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.system.interrupts import interrupt_deferred

if TYPE_CHECKING:
    from skull_spiel.games.core.engine import Engine

_listings: dict[str, Listing] = {}
# Each registration has its own class of parameters, so parameters alone identify a game.
_families: dict[type, tuple[Listing, Callable[[Any], Definition]]] = {}
# The names that ship with the package.
shipped: set[str] = set()
# The parameters of each loaded game from outside, by the game's id. Its name may be registered
# again, with other rules. Such a game is never freed.
loaded_with: dict[int, Any] = {}


def add(listing: Listing, define: Callable[[Any], Definition]) -> None:
    _listings[listing.name] = listing
    _families[type(listing.defaults)] = listing, define


def listings() -> Mapping[str, Listing]:
    return _listings


def family(name: str) -> str:
    """The first name of the same game: `truco` for `tiny_truco`."""
    kind = type(_listings[name].defaults)
    return next(each for each, listing in _listings.items() if type(listing.defaults) is kind)


def is_shipped(parameters: object) -> bool:
    return _families[type(parameters)][0].name in shipped


def read_parameters(name: str, values: Mapping[str, Any]) -> Any:
    """The game's checked parameters, with its defaults for those left out."""
    return dataclasses.replace(_listings[name].defaults, **values)


@functools.lru_cache(maxsize=64)
def engine_for(parameters: Any) -> "Engine":
    listing, define = _families[type(parameters)]
    # Imported late, as Numba takes a while to load. Half an import would break every later one.
    with interrupt_deferred():
        from skull_spiel.games.core.engine import Engine
        from skull_spiel.games.core.limits import require_sound

        definition = define(parameters)
    require_sound(listing, definition)
    # An engine holds addresses, which mean nothing in another process.
    copyreg.pickle(Engine, lambda engine: (engine_for, (engine.parameters,)))
    return Engine(parameters, definition, is_shipped(parameters))
