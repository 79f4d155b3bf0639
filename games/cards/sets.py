"""Sets of cards, held as bit masks: card n is bit n. A deck has at most 63 cards."""

from collections.abc import Iterable

import numpy as np

from skull_spiel.games.core.contract import Record
from skull_spiel.games.core.randomness import below
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits

MAX_DECK = 63

_BYTE, _FULL_BYTE, _EACH_BYTE = 8, 0xFF, 0x0101010101010101
_SPARE_BITS = _EACH_BYTE * (MAX_DECK + 1)
# At [byte, n]: which bit is its nth lowest one.
_NTH_IN_BYTE = np.array(
    [sorted(range(_BYTE), key=lambda bit: ~byte >> bit & 1) for byte in range(_FULL_BYTE + 1)],
    np.int8,
)


def card_set(cards: Iterable[int]) -> int:
    return sum(1 << card for card in set(cards))


def cards_in(cards: int) -> list[int]:
    """A set's cards, ascending. For plain Python; compiled code uses `lowest_bit`."""
    return [card for card in range(MAX_DECK) if int(cards) >> card & 1]


@compiled
def holds(cards: int, card: int) -> bool:
    return cards >> card & 1 == 1


@compiled
def without_lowest(cards: int) -> int:
    return cards & (cards - 1)


@compiled
def above(cards: int, card: int) -> int:
    """Those with a higher id than `card`, which may be -1."""
    return cards >> (card + 1) << (card + 1)


@compiled
def nth_lowest(cards: int, place: int) -> int:
    """Counted from 0. It has no branches, which random places would mispredict (Vigna, 2008)."""
    by_twos = cards - (cards >> 1 & _EACH_BYTE * 0b01010101)
    by_fours = (by_twos & _EACH_BYTE * 0b00110011) + (by_twos >> 2 & _EACH_BYTE * 0b00110011)
    # Each byte counts the cards up to its end. A spare bit survives where `place` is past them.
    so_far = (by_fours + (by_fours >> 4) & _EACH_BYTE * 0b00001111) * _EACH_BYTE
    skipped = _BYTE * count_bits((place * _EACH_BYTE | _SPARE_BITS) - so_far & _SPARE_BITS)
    place -= count_bits(cards & ((1 << skipped) - 1))
    return skipped + _NTH_IN_BYTE[cards >> skipped & _FULL_BYTE, place]


@compiled
def draw_card(random: Record, cards: int) -> int:
    """One of the cards, each as likely as another."""
    return nth_lowest(cards, below(random, count_bits(cards)))


@compiled
def draw_cards(random: Record, cards: int, count: int) -> int:
    """A set of `count` of the cards, each such set as likely as another."""
    size, places, drawn = count_bits(cards), 0, 0
    # Floyd's algorithm, in which no draw waits for the card before it.
    for last in range(size - count, size):
        place = below(random, last + 1)
        place += (last - place) * holds(places, place)
        places |= 1 << place
        drawn |= 1 << nth_lowest(cards, place)
    return drawn
