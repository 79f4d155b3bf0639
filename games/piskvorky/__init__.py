"""Piškvorky++: five in a row on any surface, after Tomasek, Havranek and Taufer."""

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.piskvorky.geometry import Geometry
from skull_spiel.games.piskvorky.parameters import MAX_PLAYERS, Parameters

__all__ = ["Geometry"]

LISTINGS = tuple(
    Listing(
        name,
        long_name,
        defaults,
        min_players=2,
        max_players=MAX_PLAYERS,
        perfect_information=True,
        deterministic_by_default=True,
    )
    for name, long_name, defaults in (
        ("piskvorky", "Piškvorky++", Parameters()),
        ("tiny_piskvorky", "Tiny Piškvorky++", Parameters(rows=3, cols=3, line=3)),
    )
)


def define(parameters: Parameters) -> Definition:
    # Imported late, as Numba takes a while to load.
    from skull_spiel.games.piskvorky import definition

    return definition.define(parameters)
