"""The three ladders of calls: truco, envido and flor. What each call stakes, and what tops it."""

import numpy as np

from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.truco.calls import await_answer, stake_hand
from skull_spiel.games.truco.position import (
    CONTRA_FLOR,
    CONTRA_FLOR_RESTO,
    ENVIDO,
    FALTA_ENVIDO,
    FIRST_CALL,
    FLOR,
    REAL_ENVIDO,
    RETRUCO,
    TRUCO,
    VALE4,
    team_of,
)

ENVIDO_POINTS = 2
REAL_ENVIDO_POINTS = 3
FLOR_POINTS = 3

ENVIDO_CALLS = card_set((ENVIDO, REAL_ENVIDO, FALTA_ENVIDO))
_RAISES = {
    TRUCO: (RETRUCO,),
    RETRUCO: (VALE4,),
    ENVIDO: (REAL_ENVIDO, FALTA_ENVIDO),
    REAL_ENVIDO: (FALTA_ENVIDO,),
    FLOR: (CONTRA_FLOR,),
    CONTRA_FLOR: (CONTRA_FLOR_RESTO,),
}
# By call, the set of calls that raise it.
RAISES = np.array([card_set(_RAISES.get(call, ())) for call in range(FLOR + 1)])


@compiled
def is_truco_call(call: int) -> bool:
    return TRUCO <= call <= VALE4


@compiled
def is_envido_call(call: int) -> bool:
    return ENVIDO <= call <= FALTA_ENVIDO


@compiled
def make_call(position: Position, tables: Tables, call: int, caller: int, answerer: int) -> None:
    falta = tables.target - max(position.score[0], position.score[1])
    if is_truco_call(call):
        value = 1 + call - TRUCO
        stake_hand(position, value, value + 1)
    elif is_envido_call(call):
        stake_envido(position, call, falta)
    else:
        stake_flor(position, tables, call, team_of(caller), falta)
    position.called_by[call - FIRST_CALL] = caller
    await_answer(position, call, caller, answerer)


@compiled
def stake_envido(position: Position, call: int, falta: int) -> None:
    so_far = position.if_accepted if is_envido_call(position.pending) else 0
    position.envido_is_open = False
    position.if_refused = max(so_far, 1)
    if call == FALTA_ENVIDO:
        position.if_accepted = falta
    else:
        position.if_accepted = so_far + (ENVIDO_POINTS if call == ENVIDO else REAL_ENVIDO_POINTS)


@compiled
def stake_flor(position: Position, tables: Tables, call: int, team: int, falta: int) -> None:
    all_flors = on_refusal = 0
    for player in range(tables.players):
        if position.has_flor[player]:
            all_flors += FLOR_POINTS
            on_refusal += FLOR_POINTS if team_of(player) == team else 1
    if call == CONTRA_FLOR_RESTO:
        position.if_accepted, position.if_refused = all_flors + falta, all_flors
    else:
        position.if_accepted, position.if_refused = all_flors, on_refusal
