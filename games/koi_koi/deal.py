"""The Koi-Koi deal: each card in turn goes to a hand, the table or the stock.

A deal in which a hand or the table holds a whole month is made again, so all others are equally
likely. A place's chance is therefore its share of the valid deals that can still be made, and no
deal is ever thrown away.
"""

import functools

import numpy as np

from skull_spiel.games.cards.flower_cards import DECK_SIZE, MONTH_SIZE, SAME_MONTH
from skull_spiel.games.cards.sets import above, draw_cards, holds
from skull_spiel.games.core.contract import Array, Position, Record, Tables, record_type
from skull_spiel.games.core.options import offer, offer_chance
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, scratch
from skull_spiel.games.koi_koi.position import DEAL_TO, PLACES, STOCK, TABLE, TABLES
from skull_spiel.games.koi_koi.scoring import has_all

# The cards of each hand and of the table.
_DEAL = record_type(cards=(np.int64, STOCK))


@functools.cache
def completions(cards: tuple[int, ...], may_hold: tuple[int, ...]) -> Array:
    """At [number, collector, needs]: the ways to finish a valid deal once that card is dealt.

    The collector is the place that has all of the month so far. The stock may hold a whole month,
    so it also stands for a month that is split. The needs are those of each hand and the table.
    """
    ways = np.zeros(TABLES["completions"].shape)
    ways[len(cards) - 1, STOCK, 0, 0, 0] = 1
    for number in reversed(range(len(cards) - 1)):
        ends_month = (number + 1) % MONTH_SIZE == 0
        places = [
            place for place, allowed in enumerate(may_hold) if allowed >> cards[number + 1] & 1
        ]
        for collector in [STOCK] if ends_month else range(len(PLACES)):
            for place in places:
                later = ways[number + 1, place if ends_month or place == collector else STOCK]
                if place == STOCK:
                    ways[number, collector] += later
                else:
                    # The next card meets one of this place's needs.
                    ways[number, collector].swapaxes(0, place)[1:] += later.swapaxes(0, place)[:-1]
    return ways


@compiled
def deals_through(position: Position, tables: Tables, place: int) -> float:
    """How many valid deals send the next card to this place."""
    card, dealt = tables.cards[position.cards_dealt], position.dealt
    first_needs = tables.sizes[0] - count_bits(dealt[0]) - (place == 0)
    second_needs = tables.sizes[1] - count_bits(dealt[1]) - (place == 1)
    table_needs = tables.sizes[TABLE] - count_bits(dealt[TABLE]) - (place == TABLE)
    if min(first_needs, second_needs, table_needs) < 0 or not holds(tables.may_hold[place], card):
        return 0.0
    has_month_so_far = count_bits(dealt[place] & SAME_MONTH[card]) == card % MONTH_SIZE
    collector = place if has_month_so_far else STOCK
    return tables.completions[
        position.cards_dealt, collector, first_needs, second_needs, table_needs
    ]


@compiled
def offer_places(position: Position, tables: Tables, options: Record) -> None:
    deals = 0.0
    for place in range(len(PLACES)):
        ways = deals_through(position, tables, place)
        if ways > 0:
            offer_chance(options, DEAL_TO + place, ways)
            deals += ways
    for index in range(options.count):
        options.chances[index] /= deals


@compiled
def deal_at_random(position: Position, tables: Tables, random: Record, drawn: Record) -> None:
    """The rest of the deal, all at once. A void one leaves the next card to `offer_places`."""
    deal = scratch(_DEAL)
    if not try_deal(position, tables, random, deal):
        return
    for number in range(position.cards_dealt, tables.deck_size):
        card, destination = tables.cards[number], STOCK
        for place in range(STOCK):
            destination -= (STOCK - place) * holds(deal.cards[place], card)
        offer(drawn, DEAL_TO + destination)


@compiled
def try_deal(position: Position, tables: Tables, random: Record, deal: Record) -> bool:
    """Fills the hands and the table. False if one of them holds a whole month."""
    undealt = above(tables.deck, tables.cards[position.cards_dealt] - 1)
    for place in range(STOCK):
        needs = tables.sizes[place] - count_bits(position.dealt[place])
        cards = draw_cards(random, undealt & tables.may_hold[place], needs)
        undealt ^= cards
        deal.cards[place] = position.dealt[place] | cards
        if has_whole_month(deal.cards[place]):
            return False
    return True


@compiled
def has_whole_month(cards: int) -> bool:
    found = False
    for card in range(0, DECK_SIZE, MONTH_SIZE):
        found |= has_all(cards, SAME_MONTH[card])
    return found


@compiled
def could_be_dealt(position: Position, tables: Tables, dealt: Position, now: Position) -> bool:
    """A card that has been shown goes where it really went, and leaves room for the others."""
    unseen, fits = now.stock | now.hand[0] | now.hand[1], True
    for place in range(len(PLACES)):
        shown, held = dealt.dealt[place] & ~unseen, position.dealt[place]
        fits &= held & ~(shown | unseen) == 0
        fits &= count_bits(held | shown) <= count_bits(dealt.dealt[place])
    return fits
