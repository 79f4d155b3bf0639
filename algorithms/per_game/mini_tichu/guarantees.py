"""How sure a combination is to take the trick, given the cards that are still unseen."""

import math

import numpy as np

from skull_spiel.games.core.contract import Tables
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits
from skull_spiel.games.mini_tichu.combinations import STRAIGHT_FLUSH, usable_cards
from skull_spiel.games.mini_tichu.deck import at_rank, covers, shape_of
from skull_spiel.games.mini_tichu.parameters import RANKS, SUITS

_COUNTS = range(SUITS + 1)
_WAYS_TO_PICK = np.array([[math.comb(held, needed) for needed in _COUNTS] for held in _COUNTS])


@compiled
def count_rivals(tables: Tables, unseen: int, play: int) -> int:
    """The unseen card sets of the play's own kind and length that outrank it."""
    rivals = 0
    for rival in range(play + 1, tables.plays):
        if tables.kinds[rival] != tables.kinds[play]:
            break
        is_higher = tables.top_ranks[rival] > tables.top_ranks[play]
        if is_higher and tables.lengths[rival] == tables.lengths[play]:
            rivals += _count_card_sets(tables, unseen, rival)
    return rivals


@compiled
def _count_card_sets(tables: Tables, cards: int, play: int) -> int:
    """For a straight, this counts the sets of one suit too."""
    held, needed = shape_of(cards), tables.shapes[play]
    if not covers(held, needed):
        return 0
    if tables.kinds[play] == STRAIGHT_FLUSH:
        return count_bits(usable_cards(tables, cards, play)) // tables.lengths[play]
    sets = 1
    for rank in range(RANKS):
        sets *= _WAYS_TO_PICK[at_rank(held, rank), at_rank(needed, rank)]
    return sets
