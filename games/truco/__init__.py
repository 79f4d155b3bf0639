"""Truco, the bluffing trick game of Brazil: Gaudério, and in `paulista/` that of São Paulo."""

from dataclasses import replace
from functools import partial

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.truco.parameters import MAX_PLAYERS, Parameters
from skull_spiel.games.truco.paulista.parameters import Parameters as Paulista

_HAND = Parameters(max_hands=1, payoff="points")
_PLAIN_HAND = replace(_HAND, envido=False, flor=False)
_TINY = replace(_PLAIN_HAND, deck="1e_7o_3e_3b_12c_7c_4c", fold=False, top_value=2)
_MEDIUM = replace(_TINY, deck="1e_7e_3e_3b_12c_7c_4c_6c", envido=True)
_TEAMS = replace(_HAND, players=4, cards=1, envido=False, deck="1e_3e_3b_7c_4c")
_TINY_PAULISTA = Paulista(max_hands=1, deck="4o_4p_5e_5c_2o_3o_3e", top_value=1, payoff="points")
_MEDIUM_PAULISTA = replace(_TINY_PAULISTA, deck="4o_4p_5e_5c_Ko_2o_3o_3e", top_value=3)

_listing = partial(Listing, start_parameters=("score0", "score1"))
LISTINGS = (
    _listing("truco", "Truco Gaudério", Parameters(), 2, MAX_PLAYERS),
    _listing("tiny_truco", "Tiny Truco Gaudério", _TINY),
    _listing("small_truco", "Small Truco Gaudério", replace(_HAND, cards=1)),
    _listing("medium_truco", "Medium Truco Gaudério", _MEDIUM),
    _listing("large_truco", "A hand of Truco Gaudério", _PLAIN_HAND),
    _listing("team_truco", "Small Truco Gaudério for teams", _TEAMS, 2, MAX_PLAYERS),
    _listing("truco_paulista", "Truco Paulista", Paulista()),
    _listing("tiny_truco_paulista", "Tiny Truco Paulista", _TINY_PAULISTA),
    _listing("medium_truco_paulista", "Medium Truco Paulista", _MEDIUM_PAULISTA),
)


def define(parameters: Parameters | Paulista) -> Definition:
    # Imported late, as Numba takes a while to load.
    if isinstance(parameters, Paulista):
        from skull_spiel.games.truco.paulista import definition as paulista

        return paulista.define(parameters)
    from skull_spiel.games.truco import definition

    return definition.define(parameters)
