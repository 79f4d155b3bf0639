"""Sets of cards, held as bit masks: card n is bit n. A deck has at most 63 cards."""

from collections.abc import Iterable

from skull_spiel.games.core.contract import Record
from skull_spiel.games.core.randomness import below
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, lowest_bit

MAX_DECK = 63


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
def draw_card(random: Record, cards: int) -> int:
    """One of the cards, each as likely as another."""
    for _ in range(below(random, count_bits(cards))):
        cards = without_lowest(cards)
    return lowest_bit(cards)


@compiled
def draw_cards(random: Record, cards: int, count: int) -> int:
    """A set of `count` of the cards, each such set as likely as another."""
    drawn = 0
    for _ in range(count):
        drawn |= 1 << draw_card(random, cards ^ drawn)
    return drawn
