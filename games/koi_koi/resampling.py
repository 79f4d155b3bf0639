"""Invents the cards that a Koi-Koi opponent never played, in this round and each earlier one.

Any card may be played, so play says nothing about the rest of a hand. But the hand as it was dealt
held no whole month, and within that every choice of unseen cards is equally likely.
"""

import math

import numpy as np

from skull_spiel.games.cards.flower_cards import DECK_SIZE, MONTH_SIZE, SAME_MONTH
from skull_spiel.games.cards.sets import draw_cards, holds
from skull_spiel.games.core.contract import Array, Position, Record, Tables, new_record, record_type
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, scratch
from skull_spiel.games.koi_koi.deal import has_whole_month
from skull_spiel.games.koi_koi.parameters import PLAYERS
from skull_spiel.games.koi_koi.position import DEAL_TO, KOI_KOI, STOCK, STOP, TABLE, TAKE
from skull_spiel.games.koi_koi.words import (
    CALLS_KOI_KOI,
    CARD,
    DRAWS,
    IN_HAND,
    NEW_ROUND,
    ON_TABLE,
    PICKS,
    PLAYS,
    STOPS,
)

# One round: what each hand and the table are known to have been dealt, and every card shown.
EVIDENCE = record_type(dealt=(np.int64, TABLE + 1), seen=np.int64)


@compiled
def resample(
    position: Position, tables: Tables, player: int, words: Array, random: Record, actions: Array
) -> int:
    evidence, length = scratch(EVIDENCE), 0
    for index in range(len(words)):
        if words[index] == NEW_ROUND:
            read_round(player, words, index + 1, evidence)
            fill_hand(tables, 1 - player, evidence, random)
            length = write_places(tables, evidence, actions, length)
            continue
        before, card = words[index - 1], words[index] - CARD
        if words[index] == CALLS_KOI_KOI:
            action = KOI_KOI
        elif words[index] == STOPS:
            action = STOP
        elif before == PICKS:
            action = TAKE + card
        elif before == DRAWS or PLAYS <= before < PLAYS + PLAYERS:
            action = card
        else:
            continue
        actions[length] = action
        length += 1
    return length


@compiled
def read_round(player: int, words: Array, first: int, evidence: Record) -> None:
    evidence.seen = evidence.dealt[0] = evidence.dealt[1] = evidence.dealt[TABLE] = 0
    heading = NEW_ROUND
    for index in range(first, len(words)):
        if words[index] == NEW_ROUND:
            return
        if words[index] >= CARD + DECK_SIZE:
            heading = words[index]
            continue
        card = 1 << (words[index] - CARD)
        evidence.seen |= card
        if heading == ON_TABLE:
            evidence.dealt[TABLE] |= card
        elif heading == IN_HAND:
            evidence.dealt[player] |= card
        elif PLAYS <= heading < PLAYS + PLAYERS:
            evidence.dealt[heading - PLAYS] |= card


@compiled
def fill_hand(tables: Tables, opponent: int, evidence: Record, random: Record) -> None:
    played, unseen = evidence.dealt[opponent], tables.deck ^ evidence.seen
    while True:
        hand = played | draw_cards(random, unseen, tables.sizes[opponent] - count_bits(played))
        if not has_whole_month(hand):
            evidence.dealt[opponent] = hand
            return


@compiled
def write_places(tables: Tables, evidence: Record, actions: Array, length: int) -> int:
    """Adds the deal to a history, and returns its new length."""
    for number in range(tables.deck_size):
        actions[length + number] = DEAL_TO + STOCK
        for place in range(STOCK):
            if holds(evidence.dealt[place], tables.cards[number]):
                actions[length + number] = DEAL_TO + place
    return length + tables.deck_size


def count_worlds(tables: Tables, player: int, words: Array) -> float:
    evidence = new_record(EVIDENCE)
    read_round(player, words, 1, evidence)
    played, seen = int(evidence.dealt[1 - player]), int(evidence.seen)
    # By their number, the ways to choose unseen cards of the months so far, with no whole month.
    ways = np.ones(1)
    for month in SAME_MONTH[tables.cards[: tables.deck_size : MONTH_SIZE]].tolist():
        unseen, room = (month & ~seen).bit_count(), MONTH_SIZE - (month & played).bit_count()
        ways = np.convolve(ways, [math.comb(unseen, count) for count in range(room)])
    return float(ways[tables.sizes[1 - player] - played.bit_count()])
