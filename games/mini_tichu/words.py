"""What Mini-Tichu players learn. `1:55 5c 5h` reads "seat 1 played two fives: these ones"."""

from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.contract import Tables
from skull_spiel.games.core.words import Numbering
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.mini_tichu.combinations import MAX_PLAYS, PASS, combinations
from skull_spiel.games.mini_tichu.deck import (
    ALL_SUITS,
    CARD_NAMES,
    MAX_POINTS,
    POINT_STEP,
    RANK_NAMES,
    deck_of,
    suit_names,
)
from skull_spiel.games.mini_tichu.parameters import MAX_HAND_SIZE, MAX_PLAYERS, SUITS, Parameters
from skull_spiel.games.mini_tichu.suits import MASKS

HAND_SIZES = MAX_HAND_SIZE + 1
SCORES = MAX_POINTS // POINT_STEP + 1

_words = Numbering()
CARD = _words.block(len(CARD_NAMES))
PLAYS = _words.block(MAX_PLAYERS * MAX_PLAYS)
NEW_TRICK = _words.block()
# Only the mover hears these two: a play that needs suit steps, and each step's mask.
CHOOSING = _words.block(MAX_PLAYS)
CHOSEN_SUITS = _words.block(ALL_SUITS)
HOLDS = _words.block(MAX_PLAYERS * HAND_SIZES)
POINTS = _words.block(MAX_PLAYERS * SCORES)
FIRST_OUT = _words.block(MAX_PLAYERS)
PLAYED = _words.block()


@compiled
def card_word(tables: Tables, card: int) -> int:
    """Where suits do not matter, the club's word stands for the whole rank."""
    return CARD + (card if tables.suits_matter else card // SUITS * SUITS)


@compiled
def play_word(seat: int, play: int) -> int:
    return PLAYS + seat * MAX_PLAYS + play


def told_words(parameters: Parameters) -> dict[int, str]:
    names = [play.name.replace(" ", "-") for play in combinations(parameters)]
    public = {NEW_TRICK: "|"} | {
        PLAYS + seat * MAX_PLAYS + play: f"{seat}:{name}"
        for seat in range(parameters.players)
        for play, name in enumerate(names)
    }
    if not parameters.suits_matter:
        return public | {CARD + SUITS * rank: RANK_NAMES[rank] for rank in parameters.kept_ranks}
    return {
        **public,
        **{CARD + card: CARD_NAMES[card] for card in cards_in(deck_of(parameters))},
        **{CHOOSING + play: f"choosing:{name}" for play, name in enumerate(names) if play != PASS},
        **{CHOSEN_SUITS + mask: f"suits:{suit_names(mask)}" for mask in MASKS},
    }


def shown_words(parameters: Parameters) -> dict[int, str]:
    shown = {PLAYED: "played"}
    for seat in range(parameters.players):
        shown[FIRST_OUT + seat] = f"first_out={seat}"
        for size in range(parameters.hand_size + 1):
            shown[HOLDS + seat * HAND_SIZES + size] = f"cards{seat}={size}"
        for score in range(SCORES):
            shown[POINTS + seat * SCORES + score] = f"points{seat}={score * POINT_STEP}"
    return shown
