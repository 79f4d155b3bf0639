"""Sets up Paulista hands for the tests."""

import pyspiel

import skull_spiel

# The mão's cards, the other's and the vira. The fives are the manilhas.
USUAL = "4o 5p 3e, 5o Kc 2p, 4c"


def steps(moves="", cards=USUAL):
    """A hand's deal and its moves. `-4o` hides the card."""
    mao, other, (vira,) = (part.split() for part in cards.split(","))
    names = [move.replace("-", "hide ") for move in moves.split()]
    return [*(f"deal {card}" for card in mao + other), f"vira {vira}", *names]


def load(**parameters):
    return pyspiel.load_game("truco_paulista", parameters)


def after(moves="", cards=USUAL, **parameters):
    return skull_spiel.replay(load(**parameters), steps(moves, cards))
