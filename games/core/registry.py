"""Finds the games: every folder here registers its own names, in `LISTINGS`."""

import dataclasses
import functools
import importlib
import pkgutil
from collections.abc import Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

from skull_spiel import games
from skull_spiel.games.core.contract import Listing

if TYPE_CHECKING:
    from skull_spiel.games.core.engine import Engine


@functools.cache
def listings() -> dict[str, Listing]:
    folders = [found.name for found in pkgutil.iter_modules(games.__path__) if found.ispkg]
    return {
        listing.name: listing
        for folder in folders
        for listing in getattr(
            importlib.import_module(f"{games.__name__}.{folder}"), "LISTINGS", ()
        )
    }


def read_parameters(name: str, values: Mapping[str, Any]) -> Any:
    """The game's checked parameters, with its defaults for those left out."""
    return dataclasses.replace(listings()[name].defaults, **values)


def part(parameters: Any, name: str) -> ModuleType:
    """One of the modules that every game's folder holds."""
    folder = type(parameters).__module__.rpartition(".")[0]
    return importlib.import_module(f"{folder}.{name}")


@functools.lru_cache(maxsize=64)
def engine_for(parameters: Any) -> "Engine":
    # Imported late, as Numba takes a while to load.
    from skull_spiel.games.core.engine import Engine

    return Engine(parameters, part(parameters, "definition").define(parameters))
