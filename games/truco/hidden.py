"""Which deals fit what has been seen of a Truco hand, and how many they are."""

import functools
import itertools
import math

import numpy as np

from skull_spiel.games.cards.dealing import can_grow_into
from skull_spiel.games.cards.sets import card_set, cards_in
from skull_spiel.games.core.contract import Array, Position, Tables, new_record
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.truco.counts import envido_count, flor_count, is_flor
from skull_spiel.games.truco.deck import DECK_SIZE
from skull_spiel.games.truco.resampling import EVIDENCE, read_hand

# With four players, so many sampled deals show how often the three hidden hands share no card.
SAMPLED_DEALS = 20_000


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
