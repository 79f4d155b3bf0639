"""Hanafuda as played in Amê, the teaching environment of Cruz et al. (SAC 2015)."""

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.hanafuda.parameters import PLAYERS, Parameters

_TINY = Parameters(months="susuki_yanagi", hand_size=1, table_size=2)
_SMALL = Parameters(
    months="susuki_kiku_yanagi",
    hand_size=2,
    table="susuki-moon_susuki-plain1_kiku-ribbon_yanagi-lightning",
)

LISTINGS = (
    Listing("hanafuda", "Hanafuda (Amê)", Parameters(), PLAYERS, PLAYERS),
    Listing("tiny_hanafuda", "Tiny Hanafuda (Amê)", _TINY, PLAYERS, PLAYERS),
    Listing("small_hanafuda", "Small Hanafuda (Amê)", _SMALL, PLAYERS, PLAYERS),
)


def define(parameters: Parameters) -> Definition:
    # Imported late, as Numba takes a while to load.
    from skull_spiel.games.hanafuda import definition

    return definition.define(parameters)
