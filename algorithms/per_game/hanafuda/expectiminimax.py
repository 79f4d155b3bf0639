"""Expectiminimax as the Amê slides draw it: a chance node at every draw from the stock."""

import math

import numpy as np

from skull_spiel.algorithms.per_game.hanafuda.lookahead import (
    hand_step_lines,
    lead_of,
    unseen_at_start,
)
from skull_spiel.algorithms.runtime.position_stack import new_stack
from skull_spiel.algorithms.runtime.sampled_worlds import determinize, information_state_of
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Position, Record, Tables
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.hanafuda import rules
from skull_spiel.games.hanafuda.parameters import PLAYERS, Parameters
from skull_spiel.games.hanafuda.position import HAND_STEP, POSITION
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import copy_into, scratch
from skull_spiel.games.jit.signals import hear_signals

# A smaller search ends too soon to need Ctrl-C.
DEPTH_TO_LISTEN = 2


def expected_leaves(parameters: Parameters, depth: int, samples: int) -> float:
    stock = unseen_at_start(parameters) - parameters.hand_size
    draws = math.perm(stock, min(depth, PLAYERS * parameters.hand_size))
    return samples * draws * hand_step_lines(parameters, depth, parameters.hand_size)


def expected_values(snapshot: Snapshot, depth: int, samples: int, random: Record) -> Array:
    """For each legal action, the mean over `samples` hands that the opponent might hold."""
    engine, seat, actions = snapshot.engine, snapshot.to_act, snapshot.legal_actions()
    known, stack, totals = (
        information_state_of(snapshot, seat),
        new_stack(engine),
        np.zeros(len(actions)),
    )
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
