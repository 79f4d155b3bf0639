"""The 40 cards. Ids run through the ranks from the weakest, and likewise through a rank's suits."""

import numpy as np

RANKS = "4567QJKA23"
SUITS = "oecp"

CARD_NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)
DECK_SIZE = len(CARD_NAMES)

FACE_DOWN = -1
WEAKEST_MANILHA = len(RANKS)


def manilha_rank(vira: int) -> int:
    return (vira // len(SUITS) + 1) % len(RANKS)


def _strength(card: int, vira: int) -> int:
    rank, suit = divmod(card, len(SUITS))
    return WEAKEST_MANILHA + suit if rank == manilha_rank(vira) else rank


# At [vira, action]: a card's strength in a trick. The actions that hide a card follow the cards.
STRENGTH = np.array(
    [
        [*(_strength(card, vira) for card in range(DECK_SIZE)), *[FACE_DOWN] * DECK_SIZE]
        for vira in range(DECK_SIZE)
    ],
    np.int8,
)
