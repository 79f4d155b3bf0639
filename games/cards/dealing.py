"""Dealing a hand one card at a time, in ascending order, so that each hand occurs only once."""

import math

import numpy as np

from skull_spiel.games.cards.sets import (
    MAX_DECK,
    above,
    draw_card,
    draw_cards,
    holds,
    without_lowest,
)
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.core.options import offer
from skull_spiel.games.core.words import show, tell
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, lowest_bit

# WAYS[n, k] is the number of ways to choose k cards from n.
WAYS = np.array(
    [[math.comb(n, k) for k in range(MAX_DECK + 1)] for n in range(MAX_DECK + 1)], float
)


@compiled
def offer_next_card(options: Record, undealt: int, last_card: int, needed: int) -> None:
    """Offers each card that can come next, with its chance of being the lowest still to come.

    `last_card` is the hand's highest so far, or -1, and `needed` counts this card too.
    """
    candidates = above(undealt, last_card)
    left = count_bits(candidates)
    share = 1 / WAYS[left, needed]
    options.count = left - needed + 1
    for index in range(options.count):
        options.actions[index] = lowest_bit(candidates)
        options.chances[index] = WAYS[left - 1 - index, needed - 1] * share
        candidates = without_lowest(candidates)


@compiled
def deal_rest_of_hand(
    drawn: Record, random: Record, undealt: int, last_card: int, needed: int
) -> None:
    """Draws all the cards that `offer_next_card` would offer one by one."""
    offer_cards(drawn, 0, draw_cards(random, above(undealt, last_card), needed))


@compiled
def offer_cards(options: Record, first_action: int, cards: int) -> None:
    """Offers the action `first_action + card` for each of the cards."""
    while cards:
        offer(options, first_action + lowest_bit(cards))
        cards = without_lowest(cards)


@compiled
def offer_any_card(drawn: Record, random: Record, first_action: int, cards: int) -> int:
    """Like `offer_cards` for one of them, drawn at random. Returns how many there were."""
    offer(drawn, first_action + draw_card(random, cards))
    return count_bits(cards)


@compiled
def can_come_next(card: int, undealt: int, last_card: int, needed: int) -> bool:
    leaves_enough = count_bits(above(undealt, card)) >= needed - 1
    return card > last_card and holds(undealt, card) and leaves_enough


@compiled
def tell_cards(news: Record, audience: int, first_word: int, cards: int) -> None:
    """Tells the word `first_word + card` for each of the cards."""
    while cards:
        tell(news, audience, first_word + lowest_bit(cards))
        cards = without_lowest(cards)


@compiled
def show_cards(summary: Record, heading: int, first_word: int, cards: int) -> None:
    """Like `tell_cards` for a summary, after a word that says where the cards lie."""
    show(summary, heading)
    while cards:
        show(summary, first_word + lowest_bit(cards))
        cards = without_lowest(cards)


@compiled
def write_deal(actions: Array, length: int, cards: int) -> int:
    """Adds the outcomes that deal these cards to a history, and returns its new length."""
    while cards:
        actions[length] = lowest_bit(cards)
        length += 1
        cards = without_lowest(cards)
    return length


@compiled
def can_grow_into(held: int, shown: int, unseen: int, size: int) -> bool:
    """Whether more cards, dealt in ascending order, could make a hand that has all of `shown`.

    Its other cards must be `unseen` ones.
    """
    owed = shown & ~held
    is_in_time = owed == 0 or owed & -owed > held
    return is_in_time and held & ~(shown | unseen) == 0 and count_bits(held | shown) <= size
