"""Koi-Koi, the best-known Hanafuda game, by the rules of the KoiKoi-AI records."""

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.koi_koi.parameters import PLAYERS, Parameters

LISTINGS = (Listing("koi_koi", "Koi-Koi", Parameters(), PLAYERS, PLAYERS),)


def define(parameters: Parameters) -> Definition:
    # Imported late, as Numba takes a while to load.
    from skull_spiel.games.koi_koi import definition

    return definition.define(parameters)
