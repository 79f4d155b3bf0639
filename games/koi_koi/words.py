"""What Koi-Koi players learn: `0:plays ume-ribbon takes ume-plain1 draws kiku-cup koi-koi`."""

from skull_spiel.games.cards.flower_cards import CARD_NAMES, DECK_SIZE
from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.words import Numbering
from skull_spiel.games.koi_koi.parameters import MAX_POINTS, MAX_ROUNDS, PLAYERS, Parameters

_words = Numbering()
CARD = _words.block(DECK_SIZE)
# Each of these is followed by the cards that it speaks of.
ON_TABLE = _words.block()
IN_HAND = _words.block()
PLAYS = _words.block(PLAYERS)
DRAWS = _words.block()
TAKES = _words.block()  # without a choice
PICKS = _words.block()  # one of two
IN_PILE = _words.block(PLAYERS)

NEW_ROUND = _words.block()
CALLS_KOI_KOI = _words.block()
STOPS = _words.block()

ROUNDS_PLAYED = _words.block(MAX_ROUNDS + 1)
DEALER = _words.block(PLAYERS)
POINTS = _words.block()
CALLS = _words.block()
# A match can end below zero or above all the points, but by less than `MAX_POINTS`.
_NEGATIVE_NUMBERS = _words.block(MAX_POINTS)
NUMBER = _words.block((PLAYERS + 1) * MAX_POINTS)


def told_words(parameters: Parameters) -> dict[int, str]:
    return {
        **{CARD + card: CARD_NAMES[card] for card in cards_in(parameters.deck)},
        **{PLAYS + seat: f"{seat}:plays" for seat in range(PLAYERS)},
        ON_TABLE: "table",
        IN_HAND: "hand",
        DRAWS: "draws",
        TAKES: "takes",
        PICKS: "picks",
        NEW_ROUND: "|",
        CALLS_KOI_KOI: "koi-koi",
        STOPS: "stop",
    }


def shown_words(parameters: Parameters, lowest_points: int) -> dict[int, str]:
    highest_points = PLAYERS * parameters.points - lowest_points
    return {
        POINTS: "points",
        CALLS: "calls",
        **{IN_PILE + seat: f"{seat}:pile" for seat in range(PLAYERS)},
        **{DEALER + seat: f"dealer={seat}" for seat in range(PLAYERS)},
        **{ROUNDS_PLAYED + count: f"rounds={count}" for count in range(parameters.rounds + 1)},
        **{NUMBER + number: str(number) for number in range(lowest_points, highest_points + 1)},
    }
