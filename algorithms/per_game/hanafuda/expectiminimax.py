"""Expectiminimax as the Amê slides draw it, and as its authors coded it (Cruz et al., 2015).

The slides have a chance node at every draw from the stock. The authors' Cut-Expectiminimax has none
and draws no stock card. It plays hand steps against an imagined hand, and weighs each of the
opponent's options by how many unseen cards could make it.
"""

import math

import numpy as np

from skull_spiel.algorithms.runtime.position_stack import new_stack
from skull_spiel.algorithms.runtime.worlds import determinize, information_state_of
from skull_spiel.games.cards.flower_cards import NO_CARD, SAME_MONTH
from skull_spiel.games.cards.sets import holds
from skull_spiel.games.core.contract import (
    CHANCE,
    GAME_OVER,
    Array,
    Position,
    Record,
    Tables,
    record_type,
)
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.hanafuda import rules
from skull_spiel.games.hanafuda.matching import PLAYED, TAKEN, WILD_CARD, matches_of
from skull_spiel.games.hanafuda.parameters import PLAYERS
from skull_spiel.games.hanafuda.position import HAND_STEP, POSITION, playable
from skull_spiel.games.hanafuda.scoring import lead_of
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import blank, copy_into, count_bits, scratch
from skull_spiel.games.jit.signals import hear_signals

# A smaller search ends too soon to need Ctrl-C.
DEPTH_TO_LISTEN = 2
CUT_PLIES_TO_LISTEN = 4

# What is fixed at the root of a cut search.
ROOT = record_type(seat=np.int64, unseen=np.int64, is_open=np.int64)


def expected_values(snapshot: Snapshot, depth: int, samples: int, random: Record) -> Array:
    """For each legal action, the mean over `samples` hands that the opponent might hold."""
    engine, seat, actions = snapshot.engine, snapshot.to_act, snapshot.legal_actions()
    known = information_state_of(snapshot, seat)
    stack = new_stack(engine)
    totals = np.zeros(len(actions))
    fields, tables = engine.fields(stack.positions[0]), engine.definition.tables
    for _ in range(samples):
        determinize(engine.record, known, stack, random)
        totals += [value_after(fields, tables, action, depth, seat) for action in actions]
    return totals / samples


@compiled
def value_after(before: Position, tables: Tables, action: int, depth: int, seat: int) -> float:
    """The seat's expected lead once `depth` more hand steps, and their stock steps, are played."""
    position, news = scratch(POSITION), scratch(NEWS)
    copy_into(position, before)
    news.count = 0
    rules.apply(position, tables, action, news)
    depth -= before.phase == HAND_STEP
    if position.to_act == GAME_OVER or (position.phase == HAND_STEP and depth == 0):
        return float(lead_of(position, seat))
    if position.phase == HAND_STEP and depth >= DEPTH_TO_LISTEN:
        hear_signals()

    options = scratch(OPTIONS)
    options.count = 0
    if position.to_act == CHANCE:
        rules.chance_outcomes(position, tables, options)
    else:
        rules.legal_actions(position, tables, options)
    mean, highest, lowest = 0.0, -math.inf, math.inf
    for index in range(options.count):
        value = value_after(position, tables, options.actions[index], depth, seat)
        if position.to_act == CHANCE:
            mean += options.chances[index] * value
        highest, lowest = max(highest, value), min(lowest, value)
    if position.to_act == CHANCE:
        return mean
    return highest if position.to_act == seat else lowest


@compiled
def cut_value(position: Position, tables: Tables, action: int, depth: int, is_open: int) -> float:
    seat, opponent = position.to_act, 1 - position.to_act
    root, imagined = blank(ROOT), blank(POSITION)
    # As in the authors' code, a card just drawn counts as unseen.
    seen = position.hand[seat] | position.table | position.pile[seat] | position.pile[opponent]
    root.seat, root.unseen, root.is_open = seat, tables.deck & ~seen, is_open

    imagined.to_act, imagined.phase, imagined.table = seat, HAND_STEP, position.table
    copy_into(imagined.pile, position.pile)
    imagined.hand[seat] = playable(position)
    if is_open:
        imagined.hand[opponent] = position.hand[opponent]
    else:
        imagined.hand[opponent] = root.unseen & matches_of(position.table)
    # After a discard the search always ends with the opponent's reply.
    plies = depth + depth % PLAYERS if TAKEN[action] == NO_CARD else depth
    return _cut_after(imagined, tables, action, plies, root)


@compiled
def _cut_after(before: Position, tables: Tables, action: int, plies: int, root: Record) -> float:
    """`plies` counts this action too."""
    position, news = scratch(POSITION), scratch(NEWS)
    copy_into(position, before)
    news.count = 0
    rules.play(position, PLAYED[action], TAKEN[action], news)
    position.to_act = 1 - position.to_act
    if plies == 1 or not position.hand[position.to_act]:
        return float(lead_of(position, root.seat))
    if plies > CUT_PLIES_TO_LISTEN:
        hear_signals()

    options = scratch(OPTIONS)
    options.count = 0
    rules.legal_actions(position, tables, options)
    is_mine = position.to_act == root.seat
    best = -math.inf if is_mine else math.inf
    for index in range(options.count):
        reply = options.actions[index]
        value = _cut_after(position, tables, reply, plies - 1, root)
        best = max(best, value) if is_mine else min(best, _weight(root, reply) * value)
    return best


@compiled
def _weight(root: Record, action: int) -> float:
    if root.is_open:
        return 1.0
    card = PLAYED[action] if TAKEN[action] == NO_CARD else TAKEN[action]
    makers = count_bits(root.unseen & SAME_MONTH[card]) + holds(root.unseen, WILD_CARD)
    return makers / count_bits(root.unseen)
