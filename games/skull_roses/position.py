"""What lies on a Skull & Roses table, and the numbers of the actions."""

import numpy as np

from skull_spiel.games.core.contract import Position, Tables, position_type, record_type
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.skull_roses.parameters import MAX_PLAYERS

# The kinds of card. These are also the actions that lay one, and the chance outcomes that lose one.
ROSE, SKULL = 0, 1
KINDS = ("rose", "skull")

PASS = 2
DISCARD = 3  # plus a kind
FLIP = DISCARD + len(KINDS)  # plus a seat; the bids follow, from `tables.bid_zero + 1`

FIRST_CARDS, ADDING, BIDDING, FLIPPING, DISCARDING, LOSING, FINISHED = range(7)
PHASES = ("first cards", "adding", "bidding", "flipping", "discarding", "losing", "finished")

NOBODY = -1

TABLES = record_type(
    players=np.int64,
    skulls=np.int64,
    roses=np.int64,
    wins=np.int64,
    max_rounds=np.int64,
    bid_zero=np.int64,
)

POSITION = position_type(
    phase=np.int8,
    starter=np.int8,
    challenger=np.int8,  # the high bidder so far
    bidders=np.int8,  # how many have not passed
    winner=np.int8,
    bid=np.int16,
    on_table=np.int16,
    roses_turned=np.int16,
    rounds_played=np.int16,
    owned=(np.int8, (MAX_PLAYERS, len(KINDS))),  # hand and pile together
    hand=(np.int8, (MAX_PLAYERS, len(KINDS))),
    pile=(np.int32, MAX_PLAYERS),  # bit n is the kind of the nth card from the bottom
    pile_size=(np.int8, MAX_PLAYERS),
    face_down=(np.int8, MAX_PLAYERS),
    passed=(np.int8, MAX_PLAYERS),
    wins=(np.int8, MAX_PLAYERS),
)


@compiled
def cards_owned(position: Position, seat: int) -> int:
    return position.owned[seat, ROSE] + position.owned[seat, SKULL]


@compiled
def card_in_pile(position: Position, seat: int, height: int) -> int:
    return position.pile[seat] >> height & 1


@compiled
def next_in_play(position: Position, tables: Tables, seat: int) -> int:
    """The next seat that owns a card and has not passed."""
    while True:
        seat = seat + 1 if seat + 1 < tables.players else 0
        if cards_owned(position, seat) > 0 and not position.passed[seat]:
            return seat
