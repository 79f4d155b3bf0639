"""What combinations and hands are worth, given the cards that are still unseen.

The paper names the ingredients. The numbers are those of its first author's program.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.per_game.mini_tichu.decomposition import Decomposition, Splitter
from skull_spiel.algorithms.per_game.mini_tichu.parts import Parts
from skull_spiel.games.core.contract import Tables
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits
from skull_spiel.games.mini_tichu.combinations import (
    FOUR,
    FULL_HOUSE,
    PAIR,
    SINGLE,
    STAIRS,
    STRAIGHT,
    STRAIGHT_FLUSH,
    TRIPLE,
    Combination,
    usable_cards,
)
from skull_spiel.games.mini_tichu.deck import at_rank, covers, shape_of
from skull_spiel.games.mini_tichu.parameters import RANKS, SUITS

# Scores use the number on the card, and the game counts ranks from the two.
TWO, TEN, KING, ACE = 2, 10, 13, 14
WEIGHTS = {
    PAIR: 0.4,
    STAIRS: 0.4,
    TRIPLE: 0.3,
    FULL_HOUSE: 0.5,
    STRAIGHT: 0.5,
    FOUR: 4.0,
    STRAIGHT_FLUSH: 4.0,
}
HIGH_SINGLES = {KING: 9.1, ACE: 11.2}
TRICK_WINNING_FACTOR = 4
# A winning hand keeps its one doubtful part for last.
DOUBTFUL_PARTS = 1
# Figures are compared to this many decimals, so that rounding never breaks a tie.
DECIMALS = 9

_COUNTS = range(SUITS + 1)
_WAYS_TO_PICK = np.array([[math.comb(held, needed) for needed in _COUNTS] for held in _COUNTS])


def base_of(play: Combination) -> float:
    number = TWO + (min(play.ranks) if play.kind == STRAIGHT else play.rank)
    if play.kind == SINGLE:
        return HIGH_SINGLES.get(number, (number - TEN) / 2)
    return number * play.length * WEIGHTS[play.kind]


def is_bomb(play: Combination) -> bool:
    return play.kind in (FOUR, STRAIGHT_FLUSH)


@compiled
def count_rivals(tables: Tables, unseen: int, play: int) -> int:
    """The unseen card sets of the play's own kind and length that outrank it."""
    rivals = 0
    for rival in range(play + 1, tables.plays):
        if tables.kinds[rival] != tables.kinds[play]:
            break
        is_higher = tables.top_ranks[rival] > tables.top_ranks[play]
        if is_higher and tables.lengths[rival] == tables.lengths[play]:
            rivals += _count_card_sets(tables, unseen, rival)
    return rivals


@compiled
def _count_card_sets(tables: Tables, cards: int, play: int) -> int:
    """For a straight, this counts the sets of one suit too."""
    held, needed = shape_of(cards), tables.shapes[play]
    if not covers(held, needed):
        return 0
    if tables.kinds[play] == STRAIGHT_FLUSH:
        return count_bits(usable_cards(tables, cards, play)) // tables.lengths[play]
    sets = 1
    for rank in range(RANKS):
        sets *= _WAYS_TO_PICK[at_rank(held, rank), at_rank(needed, rank)]
    return sets


class Plan(NamedTuple):
    """A decomposition, and the sum of its scores."""

    parts: Decomposition
    value: float


class Hand:
    """A player's cards, judged against those not yet seen. Plays are action ids."""

    def __init__(self, splitter: Splitter, cards: int, played: int, parts: Parts) -> None:
        self.splitter, self.cards, self._parts = splitter, cards, parts
        self.combinations = splitter.combinations
        seen = cards | played if parts.guarantees else cards
        self._unseen = int(splitter.tables["deck"]) & ~seen
        self._scores: dict[int, float] = {}

    def rivals(self, play: int) -> int:
        return count_rivals(self.splitter.tables, self._unseen, play)

    def is_sure(self, play: int) -> bool:
        """Whether it is trick-winning or a bomb."""
        return is_bomb(self.combinations[play]) or self.rivals(play) == 0

    def score(self, play: int) -> float:
        if not self._parts.evaluation:
            return 0.0
        if play not in self._scores:
            rivals = self.rivals(play)
            factor = 1 + 1 / rivals if rivals else TRICK_WINNING_FACTOR
            self._scores[play] = base_of(self.combinations[play]) * factor
        return self._scores[play]

    @functools.cached_property
    def plan(self) -> Plan:
        return self._best_plan(self.cards)

    @property
    def is_winning(self) -> bool:
        doubtful = (not self.is_sure(part) for part in self.plan.parts)
        return self._parts.winning_hand and sum(doubtful) <= DOUBTFUL_PARTS

    def value_without(self, cards: int) -> float:
        return self._best_plan(self.cards ^ cards).value

    def value_after(self, play: int) -> float:
        """With the best choice of suits."""
        return max(map(self.value_without, self.splitter.card_sets(self.cards, play)))

    def _best_plan(self, cards: int) -> Plan:
        splitter, searches = self.splitter, self._parts.decomposition
        splits = splitter.decompositions(cards) if searches else (splitter.by_rank(cards),)
        plans = (Plan(parts, round(sum(map(self.score, parts)), DECIMALS)) for parts in splits)
        return min(plans, key=lambda plan: (-plan.value, len(plan.parts), plan.parts))
