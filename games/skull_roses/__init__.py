"""Skull & Roses, Hervé Marly's game of bluffing."""

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.skull_roses.parameters import MAX_PLAYERS, Parameters

_MEDIUM = Parameters(roses=2, wins=1, max_rounds=3)
_FOR_THREE = Parameters(players=3, roses=1, wins=1, max_rounds=2)

LISTINGS = (
    Listing("skull_roses", "Skull & Roses", Parameters(), 2, MAX_PLAYERS),
    Listing("tiny_skull_roses", "Tiny Skull & Roses", Parameters(roses=1, wins=1), 2, MAX_PLAYERS),
    Listing("small_skull_roses", "Small Skull & Roses", Parameters(roses=1), 2, MAX_PLAYERS),
    Listing("medium_skull_roses", "Medium Skull & Roses", _MEDIUM, 2, MAX_PLAYERS),
    Listing("three_player_skull_roses", "Three-player Skull & Roses", _FOR_THREE, 2, MAX_PLAYERS),
)


def define(parameters: Parameters) -> Definition:
    # Imported late, as Numba takes a while to load.
    from skull_spiel.games.skull_roses import definition

    return definition.define(parameters)
