"""Where the cards of an Amê game lie. Sets of cards are bit masks."""

import numpy as np

from skull_spiel.games.cards.flower_cards import DECK_SIZE
from skull_spiel.games.core.contract import Position, Tables, position_type, record_type
from skull_spiel.games.hanafuda.parameters import MAX_TABLE_SIZE, MOST_OF_A_MONTH, PLAYERS
from skull_spiel.games.jit.compiling import compiled

DEALING, HAND_STEP, DRAWING, STOCK_STEP, FINISHED = range(5)
PHASES = ("dealing", "hand step", "drawing", "stock step", "finished")

# A card is dealt to a seat, or to this place.
TABLE = PLAYERS
NOBODY = -1

TABLES = record_type(
    deck=np.int64,
    hand_size=np.int64,
    table_size=np.int64,
    fixed_table=np.int64,
    steps=np.int64,
    instant_win=np.int64,
    benchmark_ending=np.int64,
    pays_points=np.int64,
    table_completions=(np.int64, (DECK_SIZE, MOST_OF_A_MONTH, MAX_TABLE_SIZE)),  # see deal.py
)

POSITION = position_type(
    hand=(np.int64, PLAYERS),
    pile=(np.int64, PLAYERS),
    table=np.int64,
    stock=np.int64,  # it has no order: chance picks each card as it is drawn
    dealt=(np.int64, TABLE + 1),  # face down until the deal ends
    phase=np.int8,
    steps_done=np.int8,
    drawn=np.int8,  # the stock card that waits to be played, or NO_CARD
    dealing_to=np.int8,
    last_dealt=np.int8,  # to that place, or NO_CARD
    winner=np.int8,
)


@compiled
def playable(position: Position) -> int:
    """The cards from which the acting player plays one."""
    if position.phase == STOCK_STEP:
        return 1 << position.drawn
    return position.hand[position.to_act]


@compiled
def captures_allowed(tables: Tables, steps_done: int) -> bool:
    """In the benchmark ending the last card is laid, even if it matches."""
    return not (tables.benchmark_ending and steps_done == tables.steps - 1)
