"""Mini-Tichu's cards. Card `4 * rank + suit` is that bit of a set, so a rank is one hex digit.

Rank 0 is the two and rank 12 the ace, whatever the size of the deck. A *shape* forgets the suits:
each of its hex digits says how many cards there are of that rank.
"""

from skull_spiel.games.cards.sets import card_set, cards_in
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits
from skull_spiel.games.mini_tichu.parameters import SHORTEST_STRAIGHT, SUITS, Parameters

RANK_NAMES = "23456789TJQKA"
SUIT_NAMES = "cdhs"
CARD_NAMES = tuple(rank + suit for rank in RANK_NAMES for suit in SUIT_NAMES)

# A suit mask has one bit for each suit.
ALL_SUITS = (1 << SUITS) - 1
CLUBS = card_set(range(0, len(CARD_NAMES), SUITS))
_CLUBS_AND_HEARTS = CLUBS * 0b0101
_CLUBS_AND_DIAMONDS = CLUBS * 0b0011
_SPADES = CLUBS * 0b1000

_FIVES = ALL_SUITS << SUITS * RANK_NAMES.index("5")
_TENS_AND_KINGS = sum(ALL_SUITS << SUITS * RANK_NAMES.index(rank) for rank in "TK")
POINT_STEP = 5
MAX_POINTS = 100


def deck_of(parameters: Parameters) -> int:
    suits = range(parameters.suits)
    return card_set(SUITS * rank + suit for rank in parameters.kept_ranks for suit in suits)


def card_names(cards: int) -> list[str]:
    return [CARD_NAMES[card] for card in cards_in(cards)]


def suit_names(mask: int) -> str:
    return "".join(SUIT_NAMES[suit] for suit in cards_in(mask))


@compiled
def at_rank(cards: int, rank: int) -> int:
    """The suit mask of a set's cards of this rank. Given a shape, their number."""
    return cards >> SUITS * rank & ALL_SUITS


@compiled
def of_rank(rank: int, mask: int) -> int:
    """The cards of this rank in these suits."""
    return mask << SUITS * rank


@compiled
def shape_of(cards: int) -> int:
    by_halves = cards - (cards >> 1 & _CLUBS_AND_HEARTS)
    return (by_halves & _CLUBS_AND_DIAMONDS) + (by_halves >> 2 & _CLUBS_AND_DIAMONDS)


@compiled
def covers(shape: int, part: int) -> bool:
    """Whether one shape has at least as many of every rank as another."""
    # No count reaches a digit's top bit, so that bit is borrowed only where the shape falls short.
    return (shape | _SPADES) - part & _SPADES == _SPADES


@compiled
def ranks_with(cards: int, copies: int) -> int:
    """The club of each rank of which the set has at least this many."""
    return ((shape_of(cards) | _SPADES) - copies * CLUBS & _SPADES) >> SUITS - 1


@compiled
def whole_ranks(cards: int) -> int:
    """All four cards of each rank that occurs in a set or a shape."""
    return ((cards | cards >> 1 | cards >> 2 | cards >> 3) & CLUBS) * ALL_SUITS


@compiled
def lowest_suits(cards: int, shape: int) -> int:
    """The cards that make this shape from the lowest suits in the set."""
    taken = 0
    while shape:
        wanted = whole_ranks(shape)
        left = cards ^ taken
        # Taking one from a digit clears its lowest bit, and each wanted rank has a card left.
        taken |= left & wanted & ~((left & wanted) - (wanted & CLUBS))
        shape -= wanted & CLUBS
    return taken


@compiled
def in_fours(cards: int) -> int:
    """Those that belong to a four of a kind in the set."""
    return (cards & cards >> 1 & cards >> 2 & cards >> 3 & CLUBS) * ALL_SUITS


@compiled
def in_straight_flushes(cards: int) -> int:
    """Those that belong to a straight flush in the set."""
    starts, members = cards, 0
    for step in range(SHORTEST_STRAIGHT):
        starts &= cards >> SUITS * step
    for step in range(SHORTEST_STRAIGHT):
        members |= starts << SUITS * step
    return members


@compiled
def points_in(cards: int) -> int:
    return POINT_STEP * (count_bits(cards & _FIVES) + 2 * count_bits(cards & _TENS_AND_KINGS))
