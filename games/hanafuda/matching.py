"""Which card takes which in Amê, and the numbers of the actions."""

import numpy as np

from skull_spiel.games.cards.flower_cards import CARD_NAMES, DECK_SIZE, NO_CARD, SAME_MONTH
from skull_spiel.games.cards.sets import cards_in, without_lowest
from skull_spiel.games.hanafuda.scoring import VALUED
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import lowest_bit

WILD_CARD = CARD_NAMES.index("yanagi-poet")


def _partners(card: int) -> int:
    partners = int(SAME_MONTH[card])
    if card == WILD_CARD:
        partners |= VALUED
    elif VALUED >> card & 1:
        partners |= 1 << WILD_CARD
    return partners & ~(1 << card)


# For each card, the set of cards that it matches. Matching works both ways.
MATCHES = np.array([_partners(card) for card in range(DECK_SIZE)])

# By action: the card played and the card taken. Laying a card has the card's own id.
MOVES = [(card, NO_CARD) for card in range(DECK_SIZE)] + [
    (card, taken) for card in range(DECK_SIZE) for taken in cards_in(MATCHES[card])
]
PLAYED, TAKEN = map(np.array, zip(*MOVES, strict=True))
# CAPTURE[card, taken] is the action, for two cards that match.
CAPTURE = np.zeros((DECK_SIZE, DECK_SIZE), np.int16)
CAPTURE[PLAYED[DECK_SIZE:], TAKEN[DECK_SIZE:]] = range(DECK_SIZE, len(MOVES))


@compiled
def matches_of(cards: int) -> int:
    """The set of every card that matches one of these."""
    found = 0
    while cards:
        found |= MATCHES[lowest_bit(cards)]
        cards = without_lowest(cards)
    return found


@compiled
def can_capture(cards: int, table: int) -> bool:
    return matches_of(cards) & table != 0
