"""The line evaluation of an unfinished two-player game. The slides give no formula; this is ours.

A player scores `4^stones` for each winning set that holds no enemy stone.
"""

import numpy as np

from skull_spiel.games.core.contract import Array, Position, Tables, record_type
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch
from skull_spiel.games.piskvorky.position import NOBODY, TABLES

_MAX_SETS = TABLES["set_cells"].shape[1]
# Each player's stones in each winning set.
_TALLY = record_type(stones=(np.int8, (2, _MAX_SETS)))


@compiled
def estimate(position: Position, tables: Tables, payoffs: Array) -> None:
    """The lead, scaled into (-1, 1). A lead of one set that lacks one stone is worth a half."""
    lead = first_players_lead(position, tables)
    payoffs[0] = lead / (abs(lead) + worth(tables.line - 1))
    payoffs[1] = -payoffs[0]


@compiled
def first_players_lead(position: Position, tables: Tables) -> int:
    stones = scratch(_TALLY).stones
    for number in range(tables.sets):
        stones[0, number] = stones[1, number] = 0
    for cell in range(tables.cells):
        owner = position.owner[cell]
        if owner != NOBODY:
            for index in range(tables.set_count[cell]):
                stones[owner, tables.sets_through[cell, index]] += 1
    lead = 0
    for number in range(tables.sets):
        first, second = stones[0, number], stones[1, number]
        lead += worth(first) * (second == 0) - worth(second) * (first == 0)
    return lead


@compiled
def worth(stones: int) -> int:
    """`4^stones`."""
    return 1 << 2 * stones
