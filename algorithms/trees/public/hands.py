"""Hands of cards that differ only in strength, and the number of ways to deal two of them."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from skull_spiel.games.core.contract import Array


class HandIndex:
    """Every multiset of strengths, numbered by size and then in order.

    A vector over the hands of one size has room for all of them, even those that the deck or the
    cards already shown rule out. So it has the same layout in every public state.
    """

    def __init__(self, strengths: int, most_cards: int) -> None:
        by_size = [
            list(itertools.combinations_with_replacement(range(strengths), size))
            for size in range(most_cards + 1)
        ]
        numbers = {hand: number for number, hand in enumerate(itertools.chain(*by_size))}
        # By size: each hand's cards, weakest first, and the first hand's number.
        self.cards = [np.array(hands, np.int64) for hands in by_size]
        self.first = np.cumsum([0, *map(len, by_size)])
        # By hand and strength: how many such cards it has, and the hand with one more.
        self.counts = np.array([[*map(hand.count, range(strengths))] for hand in numbers])
        self.with_card = np.array(
            [
                [numbers[tuple(sorted((*hand, card)))] for card in range(strengths)]
                for hand in itertools.chain(*by_size[:-1])
            ]
        )

    def of_size(self, size: int) -> slice:
        return slice(self.first[size], self.first[size + 1])


class Removal(NamedTuple):
    """Card removal. `shown` numbers the cards that both players have shown, as if one hand.

    Two hands' weight is the number of ways to draw their cards one by one, over the orders in
    which each hand's equal cards can come. A walk counts the cards as they are shown.
    """

    # By shown and strength: shown with one more card, and how many are left in the deck.
    with_card: Array
    left: Array
    # By shown and hand: whether what is left holds it. By size: the first hand's number.
    fits: Array
    first_hand: Array
    # By shown, and by whether the walk's own player holds more cards than the opponent: where a
    # matrix starts in `ways`. It has the ways to draw both hands, with a row for each opposing one.
    matrix_starts: Array
    ways: Array
    # By whole hand: one over its orders. And the number of deals.
    unordered: Array
    deals: float


def removal_of(deck: Array, cards: int) -> Removal:
    """`deck` has the number of cards of each strength. Each player is dealt `cards` of them."""
    hands = HandIndex(len(deck), most_cards=2 * cards - 2)
    left = np.maximum(deck - hands.counts, 0).astype(np.float32)
    starts, matrices = np.zeros((len(left), 2), np.int64), [np.empty(0, np.float32)]
    # With one card each the walk needs no matrix.
    for own, opposing in itertools.product(range(1, cards + 1), repeat=2):
        if abs(own - opposing) <= 1 and own + opposing > 2:
            shown = hands.of_size(2 * cards - own - opposing)
            ways = _ways_to_draw(left[shown], hands.cards[opposing], hands.cards[own])
            places = sum(map(len, matrices)) + ways[0].size * np.arange(len(ways))
            starts[shown, int(own > opposing)] = places
            matrices.append(ways.ravel())
    held = hands.counts[: hands.first[cards + 1]]
    fits = np.ones((len(left), len(held)), np.uint8)
    for strength in range(len(deck)):
        fits &= held[:, strength] <= left[:, strength, None]
    factorials = np.array([math.factorial(count) for count in range(cards + 1)])
    return Removal(
        hands.with_card,
        left,
        fits,
        hands.first,
        starts,
        np.concatenate(matrices),
        fits[0, hands.of_size(cards)] / factorials[held[hands.of_size(cards)]].prod(axis=1),
        float(math.comb(deck.sum(), cards) * math.comb(deck.sum() - cards, cards)),
    )


def _ways_to_draw(decks: Array, firsts: Array, seconds: Array) -> Array:
    """By deck, first hand and second hand."""
    drawn = [*firsts.T[:, :, None], *seconds.T[:, None, :]]
    ways = np.ones((len(decks), len(firsts), len(seconds)), np.float32)
    for place, card in enumerate(drawn):
        ways *= np.maximum(decks[:, card] - sum(card == earlier for earlier in drawn[:place]), 0)
    return ways
