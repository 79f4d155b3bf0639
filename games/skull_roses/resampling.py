"""Invents the cards that a Skull & Roses player has not seen.

An opponent's lost cards must leave them every card that they showed later. Within that, a blind
loss follows its chance, and a discard is as likely to be either kind. Unturned cards are drawn
from what is left in the hand. Each such draw is reported, as no player need choose that way.
"""

import math
from collections import Counter

import numpy as np

from skull_spiel.games.core.contract import Array, Position, Record, Tables, record_type
from skull_spiel.games.core.draws import report_draw
from skull_spiel.games.core.randomness import uniform
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import blank, scratch
from skull_spiel.games.skull_roses import rules
from skull_spiel.games.skull_roses.parameters import MAX_CARDS, MAX_OF_A_KIND, MAX_PLAYERS
from skull_spiel.games.skull_roses.position import DISCARD, FLIP, PASS, ROSE, SKULL, cards_owned
from skull_spiel.games.skull_roses.words import (
    BIDS,
    DEEDS,
    DISCARDS,
    LAYS,
    LOSES,
    NEW_ROUND,
    PASSES,
    SHOWS,
    UNSEEN,
)

# Indexed by seat, then by how many cards that seat had lost at the time.
EVIDENCE = record_type(
    losses=(np.int8, MAX_PLAYERS),
    most_shown=(np.int8, (MAX_PLAYERS, MAX_CARDS + 1, 2)),
    lost_blind=(np.int8, (MAX_PLAYERS, MAX_CARDS + 1)),
)
# The chance of a seat's later evidence, by its losses so far and the skulls that it still owns.
FIT = record_type(chance=(np.float64, (MAX_PLAYERS, MAX_CARDS + 1, MAX_OF_A_KIND + 1)))
# One round's cards by seat: how many were laid, and those turned, from the top down.
ROUND = record_type(
    laid=(np.int8, MAX_PLAYERS),
    turned=(np.int8, MAX_PLAYERS),
    shown=(np.int8, (MAX_PLAYERS, 2)),
    from_top=(np.int8, (MAX_PLAYERS, MAX_CARDS)),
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
    evidence, fit, cards = blank(EVIDENCE), scratch(FIT), blank(ROUND)
    gather_evidence(tables, words, evidence)
    for seat in range(tables.players):
        weigh_evidence(tables, evidence, seat, fit)

    news = scratch(NEWS)
    news.count = length = 0
    rules.start(position, tables, news)
    challenger = 0
    for index in range(len(words)):
        if words[index] == NEW_ROUND:
            read_round(tables, words, index + 1, cards)
            continue
        seat, deed = divmod(words[index], DEEDS)
        if deed >= BIDS:
            action, challenger = tables.bid_zero + deed - BIDS, seat
        elif deed == PASSES:
            action = PASS
        elif deed >= SHOWS:
            if seat == challenger:
                continue
            action = FLIP + seat
        elif deed >= DISCARDS:
            kind = deed - (LOSES if deed >= LOSES else DISCARDS)
            if kind == UNSEEN:
                kind, probability = invent_loss(position, tables, seat, evidence, fit, random)
                report_draw(draws, length, probability)
            action = kind if deed >= LOSES else DISCARD + kind
        elif deed == LAYS + UNSEEN:
            action, probability = invent_laid_card(position, seat, cards, random)
            report_draw(draws, length, probability)
        else:
            action = deed - LAYS
        news.count = 0
        rules.apply(position, tables, action, news)
        actions[length] = action
        length += 1
    return length


@compiled
def read_round(tables: Tables, words: Array, first: int, cards: Record) -> None:
    for seat in range(tables.players):
        cards.laid[seat] = cards.turned[seat] = 0
        cards.shown[seat, ROSE] = cards.shown[seat, SKULL] = 0
    for index in range(first, len(words)):
        if words[index] == NEW_ROUND:
            return
        seat, deed = divmod(words[index], DEEDS)
        if deed < DISCARDS:
            cards.laid[seat] += 1
        elif SHOWS <= deed < PASSES:
            cards.from_top[seat, cards.turned[seat]] = deed - SHOWS
            cards.turned[seat] += 1
            cards.shown[seat, deed - SHOWS] += 1


@compiled
def gather_evidence(tables: Tables, words: Array, evidence: Record) -> None:
    cards = scratch(ROUND)
    for index in range(len(words)):
        seat, deed = divmod(words[index], DEEDS)
        if words[index] == NEW_ROUND:
            read_round(tables, words, index + 1, cards)
            for seat in range(tables.players):
                most = evidence.most_shown[seat, evidence.losses[seat]]
                for kind in (ROSE, SKULL):
                    most[kind] = max(most[kind], cards.shown[seat, kind])
        elif DISCARDS <= deed < SHOWS:
            evidence.lost_blind[seat, evidence.losses[seat]] = deed >= LOSES
            evidence.losses[seat] += 1


@compiled
def weigh_evidence(tables: Tables, evidence: Record, seat: int, fit: Record) -> None:
    """Fills the seat's part of `fit`, from its last loss back to the start."""
    for losses in range(evidence.losses[seat], -1, -1):
        most = evidence.most_shown[seat, losses]
        for skulls in range(tables.skulls + 1):
            roses = tables.roses + tables.skulls - losses - skulls
            if skulls < most[SKULL] or roses < most[ROSE]:
                chance = 0.0
            elif losses == evidence.losses[seat]:
                chance = 1.0
            else:
                rose, skull = loss_weights(evidence, fit, seat, losses, roses, skulls)
                chance = rose + skull
            fit.chance[seat, losses, skulls] = chance


@compiled
def loss_weights(
    evidence: Record, fit: Record, seat: int, losses: int, roses: int, skulls: int
) -> tuple[float, float]:
    """The chance of the later evidence together with losing a rose, and with losing a skull."""
    if not evidence.lost_blind[seat, losses]:
        roses_count, skulls_count = min(roses, 1), min(skulls, 1)
    else:
        roses_count, skulls_count = roses, skulls
    later, total = fit.chance[seat, losses + 1], roses_count + skulls_count
    return (
        roses_count / total * later[skulls] if roses else 0.0,
        skulls_count / total * later[skulls - 1] if skulls else 0.0,
    )


@compiled
def invent_loss(
    position: Position, tables: Tables, seat: int, evidence: Record, fit: Record, random: Record
) -> tuple[int, float]:
    losses = tables.roses + tables.skulls - cards_owned(position, seat)
    owned = position.owned[seat]
    rose, skull = loss_weights(evidence, fit, seat, losses, owned[ROSE], owned[SKULL])
    return draw_kind(random, rose, skull)


@compiled
def invent_laid_card(
    position: Position, seat: int, cards: Record, random: Record
) -> tuple[int, float]:
    depth = cards.laid[seat] - 1 - position.pile_size[seat]
    if depth < cards.turned[seat]:
        return cards.from_top[seat, depth], 1.0
    # The cards that were turned lie higher up, so they must stay in the hand for now.
    spare_roses = position.hand[seat, ROSE] - cards.shown[seat, ROSE]
    spare_skulls = position.hand[seat, SKULL] - cards.shown[seat, SKULL]
    return draw_kind(random, float(spare_roses), float(spare_skulls))


@compiled
def draw_kind(random: Record, rose: float, skull: float) -> tuple[int, float]:
    """A kind of card by these weights, and the probability that it had."""
    if uniform(random) < skull / (rose + skull):
        return SKULL, skull / (rose + skull)
    return ROSE, rose / (rose + skull)


def count_worlds(tables: Tables, player: int, words: Array) -> float:
    """No seat's secrets bear on another's."""
    seats = {seat: _Seat(tables) for seat in range(tables.players) if seat != player}
    for word in words.tolist():
        seat, deed = divmod(word, DEEDS)
        if word == NEW_ROUND:
            for each in seats.values():
                each.pick_up()
        elif seat not in seats or deed >= PASSES:
            continue
        elif deed >= SHOWS:
            seats[seat].shown[deed - SHOWS] += 1
        elif deed >= DISCARDS:
            seats[seat].lose(deed - (LOSES if deed >= LOSES else DISCARDS))
        else:
            seats[seat].laid += 1
    return math.prod(each.pick_up() for each in seats.values())


class _Seat:
    def __init__(self, tables: Tables) -> None:
        # By the roses and skulls that it owns, the number of its pasts that end so.
        self._pasts = Counter({(int(tables.roses), int(tables.skulls)): 1})
        self.laid, self.shown = 0, [0, 0]

    def pick_up(self) -> int:
        """Ends the round. Returns the number of pasts."""
        face_down = self.laid - sum(self.shown)
        for roses, skulls in self._pasts:
            most, least = skulls - self.shown[SKULL], face_down - (roses - self.shown[ROSE])
            piles = (math.comb(face_down, count) for count in range(max(least, 0), most + 1))
            self._pasts[roses, skulls] *= sum(piles)
        self.laid, self.shown = 0, [0, 0]
        return self._pasts.total()

    def lose(self, kind: int) -> None:
        self.pick_up()
        before, self._pasts = self._pasts, Counter()
        for (roses, skulls), pasts in before.items():
            if roses and kind in (ROSE, UNSEEN):
                self._pasts[roses - 1, skulls] += pasts
            if skulls and kind in (SKULL, UNSEEN):
                self._pasts[roses, skulls - 1] += pasts
