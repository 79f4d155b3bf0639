"""The state machines for four, three and two players. They say what kind of move is wanted.

A play by X moves a machine to state X, a pass keeps the state, and the end of a trick moves it to
Lead. So the state is the owner of the top play, and nothing has to be remembered.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from skull_spiel.algorithms.per_game.mini_tichu.parts import Parts
from skull_spiel.games.mini_tichu.parameters import MAX_PLAYERS
from skull_spiel.games.mini_tichu.position import NOBODY, TEAMS


class Machine(StrEnum):
    FOUR = "four"
    OPPONENT_OUT = "three, an opponent out"
    PARTNER_OUT = "three, partner out"
    TWO = "two"


class State(StrEnum):
    LEAD = "Lead"
    FIRST_OPPONENT = "O1"
    PARTNER = "T"
    SECOND_OPPONENT = "O2"


class Tactic(StrEnum):
    LEAD = "lead"
    PASS = "pass"
    PLAY = "play"
    DEFENSIVE = "defensive"
    AGGRESSIVE = "aggressive"


class Advice(NamedTuple):
    machine: Machine
    state: State
    tactic: Tactic


# Over the partner's play, and over an opponent's.
_TACTICS = {
    Machine.FOUR: (Tactic.PASS, Tactic.PLAY),
    Machine.OPPONENT_OUT: (Tactic.PASS, Tactic.PLAY),
    Machine.PARTNER_OUT: (Tactic.DEFENSIVE, Tactic.PLAY),
    Machine.TWO: (Tactic.DEFENSIVE, Tactic.AGGRESSIVE),
}
_IN_TURN_ORDER = tuple(State)


def advise(hand_sizes: Sequence[int], seat: int, owner: int, parts: Parts) -> Advice:
    """For the seat to play, over the top play of `owner`."""
    machine = _machine(hand_sizes, seat)
    if owner == NOBODY:
        return Advice(machine, State.LEAD, Tactic.LEAD)
    state = _IN_TURN_ORDER[(owner - seat) % len(hand_sizes)]
    over_partner, over_opponent = _TACTICS[machine]
    tactic = over_partner if state == State.PARTNER else over_opponent
    if tactic == Tactic.PASS and not parts.pass_state:
        tactic = Tactic.PLAY
    if not parts.machines or (tactic != Tactic.PASS and not parts.aggressive):
        tactic = Tactic.DEFENSIVE
    return Advice(machine, state, tactic)


def _machine(hand_sizes: Sequence[int], seat: int) -> Machine:
    still_in = sum(size > 0 for size in hand_sizes)
    if still_in == MAX_PLAYERS:
        return Machine.FOUR
    if still_in == TEAMS:
        return Machine.TWO
    partner = (seat + TEAMS) % MAX_PLAYERS
    return Machine.OPPONENT_OUT if hand_sizes[partner] else Machine.PARTNER_OUT
