"""Calling and answering, and the right to raise a hand's value. Both Trucos share them."""

from skull_spiel.games.core.contract import Position
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.truco.position import (
    ANSWERING,
    NO_CALL,
    NOBODY,
    PLAYING,
    other_team,
    team_of,
)


@compiled
def may_raise(position: Position, player: int) -> bool:
    """No side makes two calls running."""
    return position.accepted_last != other_team(team_of(player))


@compiled
def stake_hand(position: Position, value: int, raised: int) -> None:
    """A raise accepts the bet below it, so the hand is now worth `value` whatever the answer."""
    position.hand_value = position.if_refused = value
    position.if_accepted = raised


@compiled
def await_answer(position: Position, call: int, caller: int, answerer: int) -> None:
    position.pending, position.caller = call, caller
    position.phase, position.to_act = ANSWERING, answerer


@compiled
def accept_raise(position: Position, player: int) -> None:
    position.hand_value = position.if_accepted
    position.accepted_last = team_of(player)
    return_to_turn(position)


@compiled
def return_to_turn(position: Position) -> None:
    """No bet is pending."""
    position.pending, position.caller = NO_CALL, NOBODY
    position.if_accepted = position.if_refused = 0
    position.phase = PLAYING
    position.to_act = position.turn
