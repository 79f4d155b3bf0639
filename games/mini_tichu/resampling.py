"""Invents the cards that a Mini-Tichu player has not seen, and the others' suit steps.

A pass is always allowed, so a deal fits if each hand holds what it played. All such deals are
equally likely. The suit steps then follow from the cards that each play showed. They are
reported as certain, so that a search counts their chances: a seat that held one five had to play
that five, and one that held three did not.
"""

import functools
import itertools
import math

import numpy as np

from skull_spiel.games.cards.sets import draw_cards, holds
from skull_spiel.games.core.contract import Array, Position, Record, Tables, new_record, record_type
from skull_spiel.games.core.draws import report_draw
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import blank, count_bits, lowest_bit, scratch
from skull_spiel.games.mini_tichu import rules
from skull_spiel.games.mini_tichu.combinations import MAX_PLAYS, PASS
from skull_spiel.games.mini_tichu.deck import (
    ALL_SUITS,
    at_rank,
    covers,
    lowest_suits,
    of_rank,
    shape_of,
    whole_ranks,
)
from skull_spiel.games.mini_tichu.parameters import MAX_PLAYERS, RANKS
from skull_spiel.games.mini_tichu.suits import mask_zero, open_rank
from skull_spiel.games.mini_tichu.words import CARD, CHOOSING, CHOSEN_SUITS, NEW_TRICK, PLAYS

GUESS = record_type(
    # What each seat is known to have been dealt: cards where suits matter, and otherwise a shape.
    known=(np.int64, MAX_PLAYERS),
    hand=(np.int64, MAX_PLAYERS),
)


@compiled
def resample(
    position: Position,
    tables: Tables,
    player: int,
    words: Array,
    random: Record,
    actions: Array,
    draws: Array,
) -> int:
    guess = blank(GUESS)
    gather_evidence(tables, player, words, guess)
    while not try_deal(tables, guess, random):
        pass

    rules.start(position, tables, scratch(NEWS))
    length = 0
    while position.undealt:
        card, seat = lowest_bit(position.undealt), 0
        while seat < tables.players and not holds(guess.hand[seat], card):
            seat += 1
        length = make_move(position, tables, seat, actions, length)

    last_play = 0
    for index in range(len(words)):
        if PLAYS <= words[index] < NEW_TRICK:
            play, last_play = (words[index] - PLAYS) % MAX_PLAYS, index
            length = make_move(position, tables, play, actions, length)
            while position.unfinished != PASS:
                mask = at_rank(cards_told(words, index + 1), open_rank(position, tables))
                action = mask_zero(position, tables) + mask
                report_draw(draws, length, 1.0)
                length = make_move(position, tables, action, actions, length)

    # The player may be in the middle of a play.
    for index in range(last_play, len(words)):
        word = words[index]
        if word >= CHOOSING:
            is_step = word >= CHOSEN_SUITS
            action = (
                word - CHOSEN_SUITS + mask_zero(position, tables) if is_step else word - CHOOSING
            )
            length = make_move(position, tables, action, actions, length)
    return length


@compiled
def make_move(position: Position, tables: Tables, action: int, actions: Array, length: int) -> int:
    """Also adds the action to the history, and returns the history's new length."""
    unheard = scratch(NEWS)
    unheard.count = 0
    rules.apply(position, tables, action, unheard)
    actions[length] = action
    return length + 1


@compiled
def cards_told(words: Array, index: int) -> int:
    """The cards that are named from here on. Without suits, the sum is their shape."""
    cards = 0
    while index < len(words) and words[index] < PLAYS:
        cards += 1 << words[index] - CARD
        index += 1
    return cards


@compiled
def gather_evidence(tables: Tables, player: int, words: Array, guess: Record) -> None:
    for index in range(len(words)):
        if PLAYS <= words[index] < NEW_TRICK:
            seat, play = divmod(words[index] - PLAYS, MAX_PLAYS)
            shown = cards_told(words, index + 1) if tables.suits_matter else tables.shapes[play]
            guess.known[seat] += shown
    guess.known[player] = cards_told(words, 0)


@compiled
def try_deal(tables: Tables, guess: Record, random: Record) -> bool:
    """Gives each seat its known cards, then fills the hands. False means "deal again".

    Where only ranks are known, their suits are drawn too. That reaches a hand with spare cards of
    a played rank in several ways, so only one way is kept: the known cards have its lowest suits.
    At worst one try in 216 is kept, as such games deal at most 16 cards.
    """
    free = tables.deck
    for seat in range(tables.players):
        known = guess.known[seat]
        guess.hand[seat] = known if tables.suits_matter else draw_shape(random, free, known)
        free ^= guess.hand[seat]
    for seat in range(tables.players):
        shown = guess.hand[seat]
        unseen = draw_cards(random, free, tables.hand_size - count_bits(shown))
        free ^= unseen
        guess.hand[seat] = shown | unseen
        if not tables.suits_matter and lowest_suits(shown | unseen, guess.known[seat]) != shown:
            return False
    return True


@compiled
def draw_shape(random: Record, cards: int, shape: int) -> int:
    drawn = 0
    for rank in range(RANKS):
        drawn |= draw_cards(random, cards & of_rank(rank, ALL_SUITS), at_rank(shape, rank))
    return drawn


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
