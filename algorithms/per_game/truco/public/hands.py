"""Hands of cards that differ only in strength, and the number of ways to deal two of them."""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.simd import aligned_zeros, padded

# Enough for every vira of Truco Paulista. A whole deck's tables take 20 MB.
DECKS_KEPT = 10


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

    Vectors over hands are padded with zeros to whole sets of lanes.
    """

    # By shown and strength: shown with one more card, and how many are left in the deck.
    with_card: Array
    left: Array
    # By size: how many hands there are, and where their vector starts in `best`.
    hands: Array
    starts: Array
    # By hand: its best card. By size, shown and hand, flat: 1 if what is left holds it.
    best: Array
    fits: Array
    # By shown, and by whether the walk's own player holds more cards than the opponent: where a
    # matrix starts in `ways`. It has the ways to draw both hands, with a row for each opposing one.
    matrix_starts: Array
    ways: Array
    # By whole hand: one over its orders. And the number of deals.
    unordered: Array
    deals: float

    def deal_chances(self) -> Array:
        """By both players' whole hands."""
        count, width = self.hands[-1], len(self.unordered)
        ways = self.ways[self.matrix_starts[0, 0] :][: count * width].reshape(count, width)
        return (ways * np.outer(self.unordered[:count], self.unordered))[:, :count] / self.deals


@functools.lru_cache(maxsize=DECKS_KEPT)
def removal_of(deck: tuple[int, ...], cards: int) -> Removal:
    """`deck` has the number of cards of each strength. Each player is dealt `cards` of them."""
    hands, sizes = HandIndex(len(deck), most_cards=2 * cards - 2), range(cards + 1)
    left = np.maximum(deck - hands.counts, 0).astype(np.float32)
    matrix_starts, matrices = np.zeros((len(left), 2), np.int64), [np.empty(0, np.float32)]
    # With one card each the walk needs no matrix.
    for own, opposing in itertools.product(sizes[1:], repeat=2):
        if abs(own - opposing) <= 1 and own + opposing > 2:
            shown = hands.of_size(2 * cards - own - opposing)
            ways = _in_lanes(_ways_to_draw(left[shown], hands.cards[opposing], hands.cards[own]))
            places = sum(map(len, matrices)) + ways[0].size * np.arange(len(ways))
            matrix_starts[shown, int(own > opposing)] = places
            matrices.append(ways.ravel())
    held = [hands.counts[hands.of_size(size)] for size in sizes]
    fits = [_in_lanes((counts <= left[:, None]).all(axis=2)) for counts in held]
    factorials = np.array([math.factorial(count) for count in sizes])
    return Removal(
        hands.with_card,
        _aligned(_in_lanes(left)),
        np.array([len(counts) for counts in held]),
        np.cumsum([0, *(each.shape[1] for each in fits)]),
        np.concatenate([_in_lanes(hands.cards[size].max(axis=1, initial=0)) for size in sizes]),
        _aligned(np.concatenate([each.ravel() for each in fits])),
        matrix_starts,
        _aligned(np.concatenate(matrices)),
        fits[cards][0] * _in_lanes(1 / factorials[held[cards]].prod(axis=1), np.float64),
        float(math.comb(sum(deck), cards) * math.comb(sum(deck) - cards, cards)),
    )


def _in_lanes(vectors: Array, kind: type = np.float32) -> Array:
    *others, count = vectors.shape
    return np.pad(vectors.astype(kind), [(0, 0)] * len(others) + [(0, padded(count) - count)])


def _aligned(array: Array) -> Array:
    copy = aligned_zeros(array.size).reshape(array.shape)
    copy[:] = array
    return copy


def _ways_to_draw(decks: Array, firsts: Array, seconds: Array) -> Array:
    """By deck, first hand and second hand."""
    drawn = [*firsts.T[:, :, None], *seconds.T[:, None, :]]
    ways = np.ones((len(decks), len(firsts), len(seconds)), np.float32)
    for place, card in enumerate(drawn):
        ways *= np.maximum(decks[:, card] - sum(card == earlier for earlier in drawn[:place]), 0)
    return ways
