"""Sets up Mini-Tichu games for the tests."""

import pyspiel

import skull_spiel

RANKS, SUITS = "23456789TJQKA", "cdhs"


def load(players, ranks, suits, hand_size, **scoring):
    sizes = {"players": players, "ranks": ranks, "suits": suits, "hand_size": hand_size}
    return pyspiel.load_game("mini_tichu", sizes | scoring)


def deck(game):
    sizes = game.get_parameters()
    return [rank + suit for rank in RANKS[-sizes["ranks"] :] for suit in SUITS[: sizes["suits"]]]


def dealt(hands, moves="", **scoring):
    """The state after these moves, with hands written as "2c 3c / 5d 5h" from the whole deck."""
    hands = [hand.split() for hand in hands.split("/")]
    game = load(len(hands), len(RANKS), len(SUITS), len(hands[0]), **scoring)
    holders = {card: f"to {seat}" for seat, hand in enumerate(hands) for card in hand}
    deal = [holders.get(card, "aside") for card in deck(game)]
    return skull_spiel.replay(game, deal + (moves.split(", ") if moves else []))


def then(state, moves):
    return skull_spiel.replay(state.get_game(), state.history() + moves.split(", "))
