"""Koi-Koi, the best-known Hanafuda game, by the rules of the KoiKoi-AI records."""

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.koi_koi.parameters import PLAYERS, Parameters

# The cup makes a yaku with the curtain and another with the moon, so a first one is worth a call.
_TINY = Parameters(
    rounds=1,
    points=1,
    payoff="points",
    months="sakura_susuki_kiku",
    hand_size=2,
    table="sakura-curtain_susuki-moon_susuki-geese_kiku-cup",
)

LISTINGS = (
    Listing("koi_koi", "Koi-Koi", Parameters(), PLAYERS, PLAYERS),
    Listing("tiny_koi_koi", "Tiny Koi-Koi", _TINY, PLAYERS, PLAYERS),
)


def define(parameters: Parameters) -> Definition:
    # Imported late, as Numba takes a while to load.
    from skull_spiel.games.koi_koi import definition

    return definition.define(parameters)
