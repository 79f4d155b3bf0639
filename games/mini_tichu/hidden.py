"""Which deals fit the cards that have been played, and how many they are."""

import functools
import itertools
import math

from skull_spiel.games.core.contract import Array, Position, Tables, new_record
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits
from skull_spiel.games.mini_tichu.deck import at_rank, covers, shape_of, whole_ranks
from skull_spiel.games.mini_tichu.parameters import RANKS
from skull_spiel.games.mini_tichu.resampling import GUESS, gather_evidence


@compiled
def could_be_dealt(position: Position, tables: Tables, dealt: Position, now: Position) -> bool:
    fits = True
    for seat in range(tables.players):
        played, held = dealt.hand[seat] ^ now.hand[seat], position.hand[seat]
        if tables.suits_matter:
            fits &= played & ~(held | position.undealt) == 0
            fits &= held & now.played & ~played == 0
            fits &= count_bits(held | played) <= tables.hand_size
        else:
            fits &= covers(shape_of(held), shape_of(played & ~whole_ranks(position.undealt)))
    return fits


def count_worlds(tables: Tables, player: int, words: Array) -> float:
    """A deal fixes its suit steps, so only deals are counted."""
    guess, size = new_record(GUESS), int(tables.hand_size)
    gather_evidence(tables, player, words, guess)
    known = guess.known[: tables.players].tolist()
    if tables.suits_matter:
        unseen = int(tables.deck).bit_count() - sum(known).bit_count()
        return _ways_to_deal(unseen, [size - cards.bit_count() for cards in known])
    ranks = [rank for rank in range(RANKS) if at_rank(tables.deck, rank)]
    least = sorted(tuple(at_rank(shape, rank) for shape in known) for rank in ranks)
    return _deals_with(tuple(least), int(tables.suits), (size,) * len(known))


def _ways_to_deal(cards: int, counts: list[int] | tuple[int, ...]) -> int:
    return math.perm(cards, sum(counts)) // math.prod(map(math.factorial, counts))


@functools.lru_cache(maxsize=1 << 18)
def _deals_with(least: tuple[tuple[int, ...], ...], suits: int, places: tuple[int, ...]) -> int:
    """The ways to fill each seat's places from some ranks, with at least so many of each."""
    if not least:
        return not any(places)
    choices = (range(fewest, room + 1) for fewest, room in zip(least[-1], places, strict=True))
    return sum(
        _ways_to_deal(suits, counts)
        * _deals_with(least[:-1], suits, tuple(map(int.__sub__, places, counts)))
        for counts in itertools.product(*choices)
        if sum(counts) <= suits
    )
