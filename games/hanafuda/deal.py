"""The Amê deal: the table, then each hand, one card at a time and in ascending order.

Redealing makes every valid table equally likely. So a card's chance of coming next is its share of
the valid tables that can still be made, and no deal is ever thrown away.
"""

import math

import numpy as np

from skull_spiel.games.cards.dealing import (
    can_come_next,
    can_grow_into,
    offer_cards,
    offer_next_card,
)
from skull_spiel.games.cards.flower_cards import DECK_SIZE, MONTH_SIZE, NO_CARD, SAME_MONTH
from skull_spiel.games.cards.sets import above, cards_in, draw_cards, holds, without_lowest
from skull_spiel.games.core.contract import Array, Position, Record, Tables
from skull_spiel.games.core.options import offer_chance
from skull_spiel.games.hanafuda.parameters import MAX_TABLE_SIZE, MOST_OF_A_MONTH, PLAYERS
from skull_spiel.games.hanafuda.position import TABLE, TABLES
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, lowest_bit


def table_completions(deck: int) -> Array:
    """At [card, room, needed]: ways to add `needed` higher cards, up to `room` of its month."""
    completions = np.zeros(TABLES["table_completions"].shape, np.int64)
    # By the number of cards, the ways to take them from the later months.
    later = np.eye(1, MAX_TABLE_SIZE, dtype=np.int64)[0]

    def with_some_of(cards: int, most: int) -> Array:
        ways = [math.comb(cards, taken) for taken in range(most + 1)]
        return np.convolve(later, ways)[:MAX_TABLE_SIZE]

    for card in reversed(cards_in(deck)):
        higher_in_month = MONTH_SIZE - 1 - card % MONTH_SIZE
        for room in range(MOST_OF_A_MONTH):
            completions[card, room] = with_some_of(higher_in_month, room)
        if card % MONTH_SIZE == 0:
            later = with_some_of(MONTH_SIZE, MOST_OF_A_MONTH)
    return completions


@compiled
def cards_needed(position: Position, tables: Tables) -> int:
    size = tables.table_size if position.dealing_to == TABLE else tables.hand_size
    return size - count_bits(position.dealt[position.dealing_to])


@compiled
def tables_through(position: Position, tables: Tables, card: int) -> int:
    """How many valid tables have this card next."""
    room = MOST_OF_A_MONTH - 1 - count_bits(position.dealt[TABLE] & SAME_MONTH[card])
    if room < 0:
        return 0
    return tables.table_completions[card, room, cards_needed(position, tables) - 1]


@compiled
def can_deal(position: Position, tables: Tables, card: int) -> bool:
    if position.dealing_to != TABLE:
        needed = cards_needed(position, tables)
        return can_come_next(card, position.stock, position.last_dealt, needed)
    is_in_order = holds(above(position.stock, position.last_dealt), card)
    return is_in_order and tables_through(position, tables, card) > 0


@compiled
def offer_deals(position: Position, tables: Tables, options: Record) -> None:
    if position.dealing_to != TABLE:
        needed = cards_needed(position, tables)
        offer_next_card(options, position.stock, position.last_dealt, needed)
        return
    candidates, total = above(position.stock, position.last_dealt), 0
    while candidates:
        card = lowest_bit(candidates)
        candidates = without_lowest(candidates)
        ways = tables_through(position, tables, card)
        if ways > 0:
            offer_chance(options, card, float(ways))
            total += ways
    for index in range(options.count):
        options.chances[index] /= total


@compiled
def deal_at_random(position: Position, tables: Tables, random: Record, drawn: Record) -> None:
    """The rest of the table or of a hand, all at once.

    A void table offers nothing, which leaves the next card to `offer_deals`. Dealing again could
    take thousands of tries where the table is crowded.
    """
    candidates = above(position.stock, position.last_dealt)
    cards = draw_cards(random, candidates, cards_needed(position, tables))
    if position.dealing_to != TABLE or not is_void(position.dealt[TABLE] | cards):
        offer_cards(drawn, 0, cards)


@compiled
def is_void(table: int) -> bool:
    most = 0
    for card in range(0, DECK_SIZE, MONTH_SIZE):
        most = max(most, count_bits(table & SAME_MONTH[card]))
    return most > MOST_OF_A_MONTH


@compiled
def deal_card(position: Position, tables: Tables, card: int) -> bool:
    """Returns whether that was the last card."""
    position.stock ^= 1 << card
    position.dealt[position.dealing_to] |= 1 << card
    position.last_dealt = card
    if cards_needed(position, tables) > 0:
        return False
    if position.dealing_to == PLAYERS - 1:
        return True
    position.dealing_to = 0 if position.dealing_to == TABLE else position.dealing_to + 1
    position.last_dealt = NO_CARD
    return False


@compiled
def could_be_dealt(position: Position, tables: Tables, dealt: Position, now: Position) -> bool:
    unseen, fixed = now.stock | now.hand[0] | now.hand[1], tables.fixed_table
    fits = can_grow_into(position.dealt[TABLE] ^ fixed, dealt.table ^ fixed, 0, tables.table_size)
    for seat in range(PLAYERS):
        played = dealt.hand[seat] ^ now.hand[seat]
        fits &= can_grow_into(position.dealt[seat], played, unseen, tables.hand_size)
    return fits
