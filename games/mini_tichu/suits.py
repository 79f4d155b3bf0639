"""Suit steps: a play names ranks only, and its cards are then settled from the lowest rank up."""

from skull_spiel.games.core.contract import CHANCE, Position, Tables
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, lowest_bit
from skull_spiel.games.mini_tichu.deck import ALL_SUITS, at_rank, in_straight_flushes, shape_of
from skull_spiel.games.mini_tichu.parameters import SUITS

# Taking no suit or all four is never a choice.
MASKS = range(1, ALL_SUITS)


@compiled
def mask_zero(position: Position, tables: Tables) -> int:
    """A step's action is this plus a suit mask. A player's masks follow the plays."""
    return 0 if position.to_act == CHANCE else tables.plays - 1


@compiled
def open_rank(position: Position, tables: Tables) -> int:
    """The lowest rank at which the unfinished play has more candidates than it needs."""
    spare = shape_of(position.candidates) - tables.shapes[position.unfinished]
    return lowest_bit(spare) // SUITS


@compiled
def suit_options(position: Position, tables: Tables) -> int:
    """The masks that this step offers, as a set: mask n is bit n."""
    rank = open_rank(position, tables)
    held = at_rank(position.candidates, rank)
    needed = at_rank(tables.shapes[position.unfinished], rank)
    masks, mask = 0, held
    while mask:
        if count_bits(mask) == needed:
            masks |= 1 << mask
        mask = (mask - 1) & held
    return masks


@compiled
def chooser(position: Position, tables: Tables) -> int:
    """The player, where the choice could break a straight flush. Elsewhere it cannot matter."""
    at_stake = in_straight_flushes(position.hand[position.turn])
    return position.turn if at_rank(at_stake, open_rank(position, tables)) else CHANCE
