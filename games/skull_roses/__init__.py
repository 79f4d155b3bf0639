"""Skull & Roses, Hervé Marly's game of bluffing."""

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.skull_roses.parameters import MAX_PLAYERS, Parameters

LISTINGS = (
    Listing("skull_roses", "Skull & Roses", Parameters(), 2, MAX_PLAYERS),
    Listing("tiny_skull_roses", "Tiny Skull & Roses", Parameters(roses=1, wins=1), 2, MAX_PLAYERS),
)


def define(parameters: Parameters) -> Definition:
    # Imported late, as Numba takes a while to load.
    from skull_spiel.games.skull_roses import definition

    return definition.define(parameters)
