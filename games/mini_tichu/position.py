"""What lies on a Mini-Tichu table, and the game's read-only tables."""

from dataclasses import asdict

import numpy as np

from skull_spiel.games.core.contract import Position, Tables, new_record, position_type, record_type
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.mini_tichu.combinations import (
    BLOCKS,
    MAX_PLAYS,
    combination_tables,
    combinations,
)
from skull_spiel.games.mini_tichu.deck import deck_of
from skull_spiel.games.mini_tichu.parameters import MAX_PLAYERS, RANKS, SUITS, Parameters

NOBODY = -1
TEAMS = 2

TABLES = record_type(
    players=np.int64,
    ranks=np.int64,
    suits=np.int64,
    hand_size=np.int64,
    first_bonus=np.int64,
    double_victory=np.int64,
    suits_matter=np.int64,
    deck=np.int64,
    plays=np.int64,  # how many, with the pass; the suit masks' actions follow
    first_bomb=np.int64,
    # By action id.
    shapes=(np.int64, MAX_PLAYS),
    kinds=(np.int8, MAX_PLAYS),
    top_ranks=(np.int8, MAX_PLAYS),
    lengths=(np.int8, MAX_PLAYS),
    # The range of ids that beat it without being bombs.
    beaten_from=(np.int16, MAX_PLAYS),
    beaten_until=(np.int16, MAX_PLAYS),
    allowed=(np.int64, (BLOCKS, RANKS, SUITS + 1)),  # see combinations.py
)

POSITION = position_type(
    hand=(np.int64, MAX_PLAYERS),  # cards leave it only when a play is finished
    undealt=np.int64,
    played=np.int64,  # by anyone, this trick included
    top_cards=np.int64,
    candidates=np.int64,  # the cards that the unfinished play may still use
    top=np.int16,  # the play to beat, or PASS on a lead
    unfinished=np.int16,  # the play whose suits are being chosen, or PASS
    turn=np.int8,  # who is to play, as the others see it: it stays put during suit steps
    owner=np.int8,  # of the top play
    first_out=np.int8,
    trick_points=np.int8,
    points=(np.int8, MAX_PLAYERS),  # in the tricks that each has taken
)


def new_tables(parameters: Parameters) -> Tables:
    return new_record(
        TABLES,
        **asdict(parameters),
        suits_matter=parameters.suits_matter,
        deck=deck_of(parameters),
        **combination_tables(combinations(parameters)),
    )


@compiled
def next_seat(tables: Tables, seat: int) -> int:
    return seat + 1 if seat + 1 < tables.players else 0


@compiled
def team_is_out(position: Position, seat: int) -> bool:
    """With two players, the partners' seats are empty."""
    return position.hand[seat] == 0 and position.hand[(seat + TEAMS) % MAX_PLAYERS] == 0
