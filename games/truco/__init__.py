"""Truco, the bluffing trick game of Brazil: Gaudério, and in `paulista/` that of São Paulo."""

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.truco.parameters import MAX_PLAYERS, Parameters
from skull_spiel.games.truco.paulista.parameters import Parameters as Paulista

_TINY = Parameters(
    max_hands=1,
    deck="1e_7o_3e_3b_12c_7c_4c",
    envido=False,
    flor=False,
    fold=False,
    top_value=2,
    payoff="points",
)
_TINY_PAULISTA = Paulista(max_hands=1, deck="4o_4p_5e_5c_2o_3o_3e", top_value=1, payoff="points")
_SCORE = ("score0", "score1")

LISTINGS = (
    Listing("truco", "Truco Gaudério", Parameters(), 2, MAX_PLAYERS, start_parameters=_SCORE),
    Listing("tiny_truco", "Tiny Truco Gaudério", _TINY, 2, 2, start_parameters=_SCORE),
    Listing("truco_paulista", "Truco Paulista", Paulista(), start_parameters=_SCORE),
    Listing("tiny_truco_paulista", "Tiny Truco Paulista", _TINY_PAULISTA, start_parameters=_SCORE),
)


def define(parameters: Parameters | Paulista) -> Definition:
    # Imported late, as Numba takes a while to load.
    if isinstance(parameters, Paulista):
        from skull_spiel.games.truco.paulista import definition as paulista

        return paulista.define(parameters)
    from skull_spiel.games.truco import definition

    return definition.define(parameters)
