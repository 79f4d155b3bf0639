"""Where the cards of a Koi-Koi match lie, and the numbers of the actions. Sets are bit masks."""

import numpy as np

from skull_spiel.games.cards.flower_cards import DECK_SIZE
from skull_spiel.games.core.contract import position_type, record_type
from skull_spiel.games.koi_koi.parameters import HAND_SIZE, PLAYERS

# A card is dealt to a seat, or to one of these places.
TABLE, STOCK = PLAYERS, PLAYERS + 1
PLACES = ("0", "1", "table", "stock")

# Playing a card is the action with the card's id, and drawing it is the chance outcome.
TAKE = DECK_SIZE  # plus a card
KOI_KOI = TAKE + DECK_SIZE
STOP = KOI_KOI + 1
DEAL_TO = DECK_SIZE  # a chance outcome, plus a place

DEALING, PLAYING, PICKING_FOR_HAND, DRAWING, PICKING_FOR_STOCK, CALLING, FINISHED = range(7)
PHASES = (
    "dealing",
    "playing",
    "picking for the hand card",
    "drawing",
    "picking for the stock card",
    "calling",
    "finished",
)

# A hand, or the table, may still need from none to all of its cards.
_NEEDS = HAND_SIZE + 1

TABLES = record_type(
    rounds=np.int64,
    points=np.int64,
    pays_points=np.int64,
    deck=np.int64,
    deck_size=np.int64,
    cards=(np.int8, DECK_SIZE),  # those of the deck, in the order of the deal
    sizes=(np.int64, STOCK),  # of each hand and of the table
    may_hold=(np.int64, len(PLACES)),  # the cards that can be dealt to each place
    completions=(np.float64, (DECK_SIZE, len(PLACES), _NEEDS, _NEEDS, _NEEDS)),  # see deal.py
)

POSITION = position_type(
    hand=(np.int64, PLAYERS),
    pile=(np.int64, PLAYERS),
    table=np.int64,
    stock=np.int64,  # it has no order: chance picks each card as it is drawn
    dealt=(np.int64, len(PLACES)),  # face down until the deal ends
    points=(np.int16, PLAYERS),
    total_before=np.int16,  # what the pile was worth when this turn began
    calls=(np.int8, PLAYERS),  # of koi-koi, in this round
    phase=np.int8,
    rounds_played=np.int8,
    dealer=np.int8,
    turn=np.int8,  # whose it is, also while chance draws
    cards_dealt=np.int8,
    waiting=np.int8,  # the card that has two to pick from, or NO_CARD
)
