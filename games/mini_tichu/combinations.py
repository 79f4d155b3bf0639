"""The combinations: which exist, their action ids, what beats what, and which a hand can make."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from skull_spiel.games.core.contract import Array, Tables
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import lowest_bit
from skull_spiel.games.mini_tichu.deck import (
    ALL_SUITS,
    CLUBS,
    RANK_NAMES,
    at_rank,
    covers,
    of_rank,
    shape_of,
    whole_ranks,
)
from skull_spiel.games.mini_tichu.parameters import RANKS, SHORTEST_STRAIGHT, SUITS, Parameters

# Action 0 passes. As a play or a kind it means that there is none.
PASS = 0
SINGLE, PAIR, TRIPLE, STAIRS, FULL_HOUSE, STRAIGHT, FOUR, STRAIGHT_FLUSH = range(1, 9)
KINDS = (
    "pass",
    "single",
    "pair",
    "triple",
    "stairs",
    "full_house",
    "straight",
    "four",
    "straight_flush",
)


@dataclass(frozen=True)
class Combination:
    kind: int
    # The rank that decides what it beats: the highest, or that of a full house's triple.
    rank: int
    # One rank for each card, in the order of the name.
    ranks: tuple[int, ...]

    @property
    def length(self) -> int:
        return len(self.ranks)

    @property
    def shape(self) -> int:
        return sum(1 << SUITS * rank for rank in self.ranks)

    @property
    def name(self) -> str:
        ranks = "".join(RANK_NAMES[rank] for rank in self.ranks)
        return f"{ranks} flush" if self.kind == STRAIGHT_FLUSH else ranks or KINDS[PASS]


def combinations(parameters: Parameters) -> list[Combination]:
    """The pass and every combination that a hand could hold, by action id."""

    def fits(play: Combination) -> bool:
        suits_needed = 2 if play.kind == STRAIGHT else max(map(play.ranks.count, play.ranks))
        return play.length <= parameters.hand_size and suits_needed <= parameters.suits

    return [Combination(PASS, 0, ()), *filter(fits, _every_combination(parameters.kept_ranks))]


def _every_combination(ranks: range) -> Iterator[Combination]:
    def runs(kind: int, copies: int, shortest: int, longest: int) -> Iterator[Combination]:
        for size in range(shortest, longest + 1):
            for highest in ranks[size - 1 :]:
                run = range(highest - size + 1, highest + 1)
                yield Combination(kind, highest, tuple(sorted([*run] * copies)))

    def of_a_kind(kind: int, copies: int) -> Iterator[Combination]:
        return runs(kind, copies, shortest=1, longest=1)

    yield from of_a_kind(SINGLE, copies=1)
    yield from of_a_kind(PAIR, copies=2)
    yield from of_a_kind(TRIPLE, copies=3)
    yield from runs(STAIRS, copies=2, shortest=2, longest=len(ranks))
    for triple in ranks:
        for pair in ranks:
            if pair != triple:
                yield Combination(FULL_HOUSE, triple, (triple,) * 3 + (pair,) * 2)
    yield from runs(STRAIGHT, copies=1, shortest=SHORTEST_STRAIGHT, longest=len(ranks))
    yield from of_a_kind(FOUR, copies=4)
    yield from runs(STRAIGHT_FLUSH, copies=1, shortest=SHORTEST_STRAIGHT, longest=len(ranks))


MAX_PLAYS = len(combinations(Parameters()))
# A set of plays is a bit mask for each block of this many ids.
BLOCK = 62
BLOCKS = MAX_PLAYS // BLOCK + 1


def combination_tables(plays: list[Combination]) -> dict[str, Any]:
    """The fields of the game's tables that describe these plays. See `position.TABLES`."""
    first_bomb = sum(play.kind < FOUR for play in plays)
    ordinary = range(PASS + 1, first_bomb)

    def beaten_by(top: Combination) -> range:
        """The plays other than bombs that may follow. Their ids are consecutive."""
        if top.kind == PASS:
            return ordinary
        higher = [
            action
            for action in ordinary
            if (plays[action].kind, plays[action].length) == (top.kind, top.length)
            and plays[action].rank > top.rank
        ]
        return range(higher[0], higher[-1] + 1) if higher else range(0)

    answers = [beaten_by(play) for play in plays]
    columns = {
        "shapes": [play.shape for play in plays],
        "kinds": [play.kind for play in plays],
        "top_ranks": [play.rank for play in plays],
        "lengths": [play.length for play in plays],
        "beaten_from": [answer.start for answer in answers],
        "beaten_until": [answer.stop for answer in answers],
    }
    padding = [0] * (MAX_PLAYS - len(plays))
    padded = {name: column + padding for name, column in columns.items()}
    return {"plays": len(plays), "first_bomb": first_bomb, "allowed": _allowed(plays), **padded}


def _allowed(plays: list[Combination]) -> Array:
    """At [block, rank, held]: the plays that need no more cards of that rank."""
    allowed = np.zeros((BLOCKS, RANKS, SUITS + 1), np.int64)
    for action, play in enumerate(plays):
        needed = np.bincount(np.array(play.ranks, int), minlength=RANKS)
        allowed[action // BLOCK] |= (needed[:, None] <= np.arange(SUITS + 1)) << action % BLOCK
    return allowed


@compiled
def lowest_bomb_over(tables: Tables, top: int) -> int:
    """Bombs come last and by strength, so every play from this id on beats `top`."""
    return max(tables.first_bomb, top + 1)


@compiled
def beats(tables: Tables, play: int, top: int) -> bool:
    """Any combination beats `PASS`, which stands for an empty trick."""
    is_higher = tables.beaten_from[top] <= play < tables.beaten_until[top]
    return is_higher or play >= lowest_bomb_over(tables, top)


@compiled
def with_ranks_held(tables: Tables, hand: int, block: int, first: int, stop: int) -> int:
    """A block's plays, from id `first` up to `stop`, for which the hand has enough of each rank."""
    low, high = max(first - block * BLOCK, 0), min(stop - block * BLOCK, BLOCK)
    plays, shape = (1 << high) - (1 << low), shape_of(hand)
    for rank in range(RANKS):
        plays &= tables.allowed[block, rank, at_rank(shape, rank)]
    return plays


@compiled
def usable_cards(tables: Tables, cards: int, play: int) -> int:
    """Those of the cards that are in some way of making the play; none if there is no way."""
    shape, kind = tables.shapes[play], tables.kinds[play]
    if not covers(shape_of(cards), shape):
        return 0
    usable = cards & whole_ranks(shape)
    if kind == STRAIGHT_FLUSH:
        for suit in range(SUITS):
            if usable >> suit & shape != shape:
                usable &= ~(CLUBS << suit)
    elif kind == STRAIGHT:
        for suit in range(SUITS):
            off_suit = usable & ~(CLUBS << suit)
            if off_suit == 0:
                return 0
            # If only one rank can break the flush, it has to.
            breaking_rank = of_rank(lowest_bit(off_suit) // SUITS, ALL_SUITS)
            if off_suit & ~breaking_rank == 0:
                usable &= off_suit | ~breaking_rank
    return usable
