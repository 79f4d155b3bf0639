"""Truco Gaudério, the bluffing trick game of southern Brazil."""

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.truco.parameters import MAX_PLAYERS, Parameters

_TINY = Parameters(
    max_hands=1,
    deck="1e_7o_3e_3b_12c_7c_4c",
    envido=False,
    flor=False,
    fold=False,
    top_value=2,
    payoff="points",
)
_SCORE = ("score0", "score1")

LISTINGS = (
    Listing("truco", "Truco Gaudério", Parameters(), 2, MAX_PLAYERS, start_parameters=_SCORE),
    Listing("tiny_truco", "Tiny Truco Gaudério", _TINY, 2, 2, start_parameters=_SCORE),
)


def define(parameters: Parameters) -> Definition:
    # Imported late, as Numba takes a while to load.
    from skull_spiel.games.truco import definition

    return definition.define(parameters)
