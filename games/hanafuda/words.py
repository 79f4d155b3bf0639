"""What Amê players learn: `0:plays ume-ribbon takes ume-plain1 draws kiku-cup stays`."""

from skull_spiel.games.cards.flower_cards import CARD_NAMES, DECK_SIZE
from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.words import Numbering
from skull_spiel.games.hanafuda.parameters import MAX_HAND_SIZE, PLAYERS, STEPS_A_TURN, Parameters

_words = Numbering()
CARD = _words.block(DECK_SIZE)
# Each of these is followed by the cards that it speaks of.
ON_TABLE = _words.block()
IN_HAND = _words.block()
PLAYS = _words.block(PLAYERS)
DRAWS = _words.block()
TAKES = _words.block()
IN_PILE = _words.block(PLAYERS)

STAYS = _words.block()
STEPS_DONE = _words.block(PLAYERS * MAX_HAND_SIZE * STEPS_A_TURN + 1)


def told_words(parameters: Parameters) -> dict[int, str]:
    return {
        **{CARD + card: CARD_NAMES[card] for card in cards_in(parameters.deck)},
        **{PLAYS + seat: f"{seat}:plays" for seat in range(PLAYERS)},
        ON_TABLE: "table",
        IN_HAND: "hand",
        DRAWS: "draws",
        TAKES: "takes",
        STAYS: "stays",
    }


def shown_words(parameters: Parameters) -> dict[int, str]:
    return {
        **{IN_PILE + seat: f"{seat}:pile" for seat in range(PLAYERS)},
        **{STEPS_DONE + steps: f"steps={steps}" for steps in range(parameters.steps + 1)},
    }
