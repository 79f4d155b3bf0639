"""Invents the cards that a Truco player has not seen, in every hand of the match so far.

Each hidden hand is drawn from those that fit what its owner played and said, and all are drawn
again if two share a card. That makes every fitting deal equally likely. Dealing each from what the
others left would not: it favours the hands that leave the next player few ways to fit.
"""

import functools
import itertools
import math

import numpy as np

from skull_spiel.games.cards.dealing import can_grow_into, write_deal
from skull_spiel.games.cards.sets import card_set, cards_in, draw_cards
from skull_spiel.games.core.contract import Array, Position, Record, Tables, new_record, record_type
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import count_bits, scratch
from skull_spiel.games.truco.counts import envido_count, flor_count, is_flor
from skull_spiel.games.truco.deck import DECK_SIZE
from skull_spiel.games.truco.parameters import MAX_PLAYERS
from skull_spiel.games.truco.position import CANNOT_BEAT, FLOR, FOLD, MAX_COUNT, seats_after
from skull_spiel.games.truco.words import ANNOUNCES, DEEDS, NEW_HAND, OWN_CARD

# What is known of each player's cards in one hand, and a deal that fits.
EVIDENCE = record_type(
    seen=(np.int64, MAX_PLAYERS),
    has_flor=(np.int64, MAX_PLAYERS),
    lowest_count=(np.int64, MAX_PLAYERS),
    highest_count=(np.int64, MAX_PLAYERS),
    dealt=(np.int64, MAX_PLAYERS),
)
# With four players, so many sampled deals show how often the three hidden hands share no card.
SAMPLED_DEALS = 20_000


@compiled
def resample(
    position: Position, tables: Tables, player: int, words: Array, random: Record, actions: Array
) -> int:
    evidence = scratch(EVIDENCE)
    length = mao = 0
    for index in range(len(words)):
        if words[index] == NEW_HAND:
            read_hand(tables, player, words, index + 1, evidence)
            while not try_deal(tables, evidence, random):
                pass
            for seat in range(tables.players):
                length = write_deal(actions, length, evidence.dealt[seats_after(tables, mao, seat)])
            mao = seats_after(tables, mao, 1)
        elif words[index] < OWN_CARD and words[index] % DEEDS < FLOR:
            actions[length] = words[index] % DEEDS
            length += 1
    return length


@compiled
def read_hand(tables: Tables, player: int, words: Array, first: int, evidence: Record) -> None:
    for owner in range(tables.players):
        evidence.seen[owner], evidence.has_flor[owner] = 0, False
        evidence.lowest_count[owner], evidence.highest_count[owner] = 0, MAX_COUNT
    best = 0
    for index in range(first, len(words)):
        word = words[index]
        if word == NEW_HAND:
            return
        owner, deed = word // DEEDS, word % DEEDS
        if word >= OWN_CARD:
            evidence.seen[player] |= 1 << (word - OWN_CARD)
        elif deed < FOLD:
            evidence.seen[owner] |= 1 << deed
        elif deed == FLOR:
            evidence.has_flor[owner] = True
        elif deed == ANNOUNCES + CANNOT_BEAT:
            evidence.highest_count[owner] = best
        elif deed >= ANNOUNCES:
            best = evidence.lowest_count[owner] = evidence.highest_count[owner] = deed - ANNOUNCES


@compiled
def try_deal(tables: Tables, evidence: Record, random: Record) -> bool:
    """False if two hands clash. The true deal fits, so some try succeeds."""
    unseen, taken = tables.deck, 0
    for owner in range(tables.players):
        unseen ^= evidence.seen[owner]
    for owner in range(tables.players):
        hand = seen = evidence.seen[owner]
        missing = tables.cards - count_bits(seen)
        while missing:
            hand = seen | draw_cards(random, unseen, missing)
            if fits(tables, evidence, owner, hand):
                break
        if hand & taken:
            return False
        evidence.dealt[owner] = hand
        taken |= hand
    return True


@compiled
def fits(tables: Tables, evidence: Record, owner: int, hand: int) -> bool:
    has_flor = tables.flor and is_flor(hand)
    if has_flor != evidence.has_flor[owner]:
        return False
    count = flor_count(hand) if has_flor else envido_count(hand)
    return evidence.lowest_count[owner] <= count <= evidence.highest_count[owner]


@compiled
def could_be_dealt(position: Position, tables: Tables, dealt: Position, now: Position) -> bool:
    """For both Trucos."""
    unseen, fits = tables.deck, True
    for player in range(tables.players):
        unseen ^= played_face_up(now, tables, player)
    for player in range(tables.players):
        shown = played_face_up(now, tables, player)
        fits &= can_grow_into(position.dealt[player], shown, unseen, tables.cards)
    return fits


@compiled
def played_face_up(position: Position, tables: Tables, player: int) -> int:
    cards = 0
    for trick in range(tables.cards):
        if 0 <= position.played[trick, player] < DECK_SIZE:
            cards |= 1 << position.played[trick, player]
    return cards


def count_worlds(tables: Tables, player: int, words: Array) -> float:
    evidence = new_record(EVIDENCE)
    read_hand(tables, player, words, 1, evidence)
    hands, has_flor, counts = _all_hands(int(tables.deck), int(tables.cards), bool(tables.flor))
    seen = hands & np.bitwise_or.reduce(evidence.seen)
    fitting = [
        hands[
            (seen == evidence.seen[owner])
            & (has_flor == evidence.has_flor[owner])
            & (counts >= evidence.lowest_count[owner])
            & (counts <= evidence.highest_count[owner])
        ]
        for owner in range(tables.players)
        if owner != player
    ]
    return math.prod(map(len, fitting)) * _share_without_clash(fitting)


@functools.lru_cache(maxsize=4)
def _all_hands(deck: int, cards: int, with_flor: bool) -> tuple[Array, Array, Array]:
    hands = list(map(card_set, itertools.combinations(cards_in(deck), cards)))
    has_flor = [with_flor and is_flor(hand) for hand in hands]
    counts = [
        flor_count(hand) if flor else envido_count(hand)
        for hand, flor in zip(hands, has_flor, strict=True)
    ]
    return np.array(hands), np.array(has_flor), np.array(counts)


def _share_without_clash(fitting: list[Array]) -> float:
    if math.prod(map(len, fitting)) <= SAMPLED_DEALS:
        hands = list(np.meshgrid(*fitting, sparse=True))
    else:
        rng = np.random.default_rng(0)
        hands = [rng.choice(each, SAMPLED_DEALS) for each in fitting]
    return float(np.mean(sum(hands) == functools.reduce(np.bitwise_or, hands)))
