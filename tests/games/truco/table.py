"""Sets up Truco hands for the tests."""

import pyspiel
import pytest

import skull_spiel
from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.truco.deck import CARD_NAMES


def load(**parameters):
    return pyspiel.load_game("truco", parameters)


def hand_of(names):
    return card_set(map(CARD_NAMES.index, names))


def deal(hands):
    """The chance outcomes for hands given seat by seat, as "7e 6e 4c, 7o 6o 1b" or as lists."""
    if isinstance(hands, str):
        hands = [hand.split() for hand in hands.split(",")]
    return [f"deal {card}" for hand in hands for card in sorted(hand, key=CARD_NAMES.index)]


def after(hands, moves="", **parameters):
    return skull_spiel.replay(load(**parameters), deal(hands) + moves.split())


def score(state):
    return state.to_dict()["score"]


def slow(*row):
    return pytest.param(*row, marks=pytest.mark.slow)
