"""The 40 Spanish cards. Ids run through espadas, bastos, ouros and copas, each from 1 to 12."""

import numpy as np

SUITS = "eboc"
RANKS = (1, 2, 3, 4, 5, 6, 7, 10, 11, 12)
FIRST_FACE_RANK = 10

CARD_NAMES = tuple(f"{rank}{suit}" for suit in SUITS for rank in RANKS)
DECK_SIZE = len(CARD_NAMES)

_WEAKEST_FIRST = (
    "4e 4b 4o 4c",
    "5e 5b 5o 5c",
    "6e 6b 6o 6c",
    "7b 7c",
    "10e 10b 10o 10c",
    "11e 11b 11o 11c",
    "12e 12b 12o 12c",
    "1o 1c",
    "2e 2b 2o 2c",
    "3e 3b 3o 3c",
    "7o",
    "7e",
    "1b",
    "1e",
)
_STRENGTHS = {name: level for level, names in enumerate(_WEAKEST_FIRST) for name in names.split()}

# By card id: its strength in a trick, its worth in a count, and the set of all cards of its suit.
STRENGTH = np.array([_STRENGTHS[name] for name in CARD_NAMES])
PIPS = np.array([rank if rank < FIRST_FACE_RANK else 0 for _ in SUITS for rank in RANKS])
SAME_SUIT = np.array(
    [(2 ** len(RANKS) - 1) << suit * len(RANKS) for suit in range(len(SUITS)) for _ in RANKS]
)
