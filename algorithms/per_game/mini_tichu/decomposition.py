"""The ways to split a hand into combinations."""

import functools
import itertools
from typing import TypeAlias

import numpy as np

from skull_spiel.games.cards.sets import cards_in
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.mini_tichu.combinations import PASS, SINGLE, combinations, usable_cards
from skull_spiel.games.mini_tichu.deck import (
    ALL_SUITS,
    CLUBS,
    at_rank,
    in_straight_flushes,
    lowest_suits,
    of_rank,
    shape_of,
)
from skull_spiel.games.mini_tichu.parameters import SUITS, Parameters
from skull_spiel.games.mini_tichu.position import TABLES, new_tables
from skull_spiel.games.mini_tichu.rules import offer_plays

# The action ids of its parts, ascending.
Decomposition: TypeAlias = tuple[int, ...]

# What is left after a play was met while splitting the whole hand, so a deal's hands are kept.
HANDS_KEPT = 4096
GAMES_KEPT = 8

# A compiled function is called several times faster with a plain scalar than with an `np.record`.
_PLAIN_TABLES, _PLAIN_OPTIONS = np.dtype((np.void, TABLES)), np.dtype((np.void, OPTIONS))


class Splitter:
    """Splits the hands of one game. A hand is a set of cards, as in `deck.py`."""

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self.tables = np.frombuffer(new_tables(parameters), _PLAIN_TABLES)[0]
        self.combinations = combinations(parameters)
        self._shapes = [play.shape for play in self.combinations]
        self._by_shape = {shape: play for play, shape in enumerate(self._shapes)}
        self._first_group = 1 + sum(play.kind == SINGLE for play in self.combinations)
        self.decompositions = functools.lru_cache(HANDS_KEPT)(self._decompositions)

    def __reduce__(self) -> tuple[object, ...]:
        """Copies of a bot share one, and its cache."""
        return splitter_for, (self._parameters,)

    def plays(self, hand: int, first: int = PASS + 1) -> list[int]:
        """The combinations that the hand can make, from this action id on."""
        options = np.empty(1, _PLAIN_OPTIONS)[0]
        options["count"] = 0
        offer_plays(self.tables, hand, first, len(self.combinations), options)
        return options["actions"][: options["count"]].tolist()

    def card_sets(self, hand: int, play: int) -> list[int]:
        """The ways to make a play. One stands for all unless a straight flush is at stake."""
        shape = self._shapes[play]
        if not in_straight_flushes(hand):
            return [lowest_suits(hand, shape)]
        by_rank = [
            itertools.combinations(cards_in(hand & of_rank(rank, ALL_SUITS)), at_rank(shape, rank))
            for rank in set(self.combinations[play].ranks)
        ]
        sets = (
            sum(1 << card for group in groups for card in group)
            for groups in itertools.product(*by_rank)
        )
        return [cards for cards in sets if usable_cards(self.tables, cards, play)]

    def by_rank(self, hand: int) -> Decomposition:
        """The split that takes no search: each rank's cards stay together."""
        shape, parts = shape_of(hand), []
        while shape:
            rank = (shape.bit_length() - 1) // SUITS
            group = shape & ALL_SUITS << SUITS * rank
            parts.append(self._by_shape[group])
            shape ^= group
        return tuple(sorted(parts))

    def _decompositions(self, hand: int) -> tuple[Decomposition, ...]:
        """Each is its highest part, added to a decomposition of the rest."""
        found = {self.by_rank(hand)} if _may_stay_single(hand) else set()
        for play in self.plays(hand, self._first_group):
            for cards in self.card_sets(hand, play):
                rests = self.decompositions(hand ^ cards)
                found.update((*rest, play) for rest in rests if not rest or rest[-1] <= play)
        return tuple(sorted(found))


@functools.lru_cache(GAMES_KEPT)
def splitter_for(parameters: Parameters) -> Splitter:
    return Splitter(parameters)


def _may_stay_single(cards: int) -> bool:
    """Singles hold no pair and no five ranks in a row. Then their shape is a set of clubs."""
    shape = shape_of(cards)
    return shape & CLUBS == shape and not in_straight_flushes(shape)
