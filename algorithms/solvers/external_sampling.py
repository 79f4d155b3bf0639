"""External sampling: the learner tries every action, and everyone else one.

A match whose hands are dealt afresh is walked a hand at a time. An iteration plays one match, and
makes its passes from the start of each hand. A pass ends with the hand, and is paid the value of
the score that follows: the mean of what passes from that score have been worth. Those values start
out wrong, so later iterations count for more, as in Linear CFR (Brown and Sandholm, 2019).
Hopeless actions are mostly skipped, as in their Pluribus.
"""

import math

from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND, Table, find, find_or_add, has_room
from skull_spiel.algorithms.runtime.keys import extend, seal
from skull_spiel.algorithms.runtime.playouts import draw_outcome
from skull_spiel.algorithms.runtime.position_stack import (
    PAYOFFS,
    PositionStack,
    begin,
    branch,
    play,
    play_drawn,
    public_key,
)
from skull_spiel.algorithms.solvers.sampling_kernels import (
    NO_CHOICE,
    SLICE,
    Sampler,
    add_to_average,
    choice,
    match_regrets,
)
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import uniform
from skull_spiel.games.core.words import NEWS, ONLOOKER
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import copy_into, scratch

# The share of uniform moves on the way from one hand to the next, so that every score comes up.
STRAYING_MOVES = 0.1
# Level 0 holds the start of the game or of the hand, and each pass starts on a copy of it.
ROOT, PASS = 0, 1
# Iteration t has the weight t in regrets and values, and this power of t in the average strategy.
AVERAGE_POWER = 3
# An action is pruned once its regret is below minus this share of the payoff range, at the latest
# weight; but not in one iteration of so many.
HOPELESS, FULL_WALKS = 1.0, 10
# In place of a pruned action's value.
PRUNED = -math.inf


@compiled
def sample_externally(
    engine: Record, stack: PositionStack, table: Table, values: Table, sampler: Sampler, most: int
) -> None:
    """It can pause at any history. `values` has a score's mean for each player, then its weight."""
    status, payoffs = sampler.status[0], scratch(PAYOFFS)
    goal = status.iterations + most
    for _ in range(SLICE):
        is_full = not has_room(table, sampler.spare_states, sampler.spare_cells)
        if status.iterations == goal or is_full or not has_room(values, 1, 2 * engine.players):
            return
        if not status.is_under_way:
            status.is_under_way = True
            begin(engine, stack)
            _start_pass(engine, stack, values, sampler)
        level, weight = status.level, status.iterations + 1.0 if sampler.by_hand else 1.0
        position, fork = stack.positions[level], sampler.forks[level]
        mover, options = dispatch.to_act(position), fork.options
        if mover == GAME_OVER or (sampler.by_hand and _is_later_hand(stack, level)):
            if mover == GAME_OVER:
                dispatch.returns(engine, position, payoffs.of)
                value = payoffs.of[status.learner]
            else:
                start = find(values, _score_key(engine, stack, level))
                value = values.cells[
                    (status.score if start == NOT_FOUND else start) + status.learner
                ]
            if not _back_up(engine, stack, table, values, sampler, value, weight):
                _end_pass(engine, stack, table, values, sampler)
            continue
        if mover == CHANCE and dispatch.draw_outcomes(engine, position, status.random, options):
            play_drawn(engine, stack, level, options)
            continue
        key = choice(engine, stack, level, sampler.key, sampler.abstraction, options)
        if key != NO_CHOICE:
            start = find_or_add(table, key, options.count)
            match_regrets(table, start, options)
            if mover == status.learner:
                fork.start, fork.tried, status.level = start, 0, level + 1
                _branch_on(engine, stack, table, sampler, level, weight)
                continue
            if mover == (status.learner + 1) % engine.players:
                add_to_average(table, start, options, weight**AVERAGE_POWER)
        chosen = draw_outcome(options, status.random) if options.count > 1 else 0
        play(engine, stack, level, options.actions[chosen])


@inlined
def _is_later_hand(stack: PositionStack, level: int) -> bool:
    return stack.memories[level].chapter > stack.memories[ROOT].chapter


@compiled
def _score_key(engine: Record, stack: PositionStack, level: int) -> int:
    """Of all that is in sight as a hand begins."""
    key, summary = public_key(stack, level, stack.memories[level].chapter_start), scratch(NEWS)
    views.summarise(engine, stack.positions[level], ONLOOKER, summary)
    for index in range(summary.count):
        key = extend(key, stack.word_keys[summary.entries[index]])
    return seal(key, engine.players)


@compiled
def _start_pass(engine: Record, stack: PositionStack, values: Table, sampler: Sampler) -> None:
    status = sampler.status[0]
    status.level = PASS
    copy_into(stack.positions[PASS], stack.positions[ROOT])
    copy_into(stack.memories[PASS], stack.memories[ROOT])
    if sampler.by_hand:
        status.score = find_or_add(values, _score_key(engine, stack, ROOT), engine.players)


@inlined
def _branch_on(
    engine: Record, stack: PositionStack, table: Table, sampler: Sampler, level: int, weight: float
) -> bool:
    """Goes down the fork's next branch that is not pruned. False if there is none."""
    fork, prunes = sampler.forks[level], sampler.status[0].iterations % FULL_WALKS != 0
    least = -HOPELESS * sampler.span * weight if sampler.by_hand and prunes else -math.inf
    while fork.tried < fork.options.count:
        if fork.options.chances[fork.tried] or table.cells[fork.start + fork.tried] >= least:
            branch(engine, stack, level, fork.options.actions[fork.tried])
            return True
        sampler.fork_values[level, fork.tried] = PRUNED
        fork.tried += 1
    return False


@inlined
def _back_up(
    engine: Record,
    stack: PositionStack,
    table: Table,
    values: Table,
    sampler: Sampler,
    value: float,
    weight: float,
) -> bool:
    """Hands a value to the last fork, and goes down its next branch. False if the pass is over."""
    status = sampler.status[0]
    while status.level > PASS:
        level = status.level - 1
        fork, tried = sampler.forks[level], sampler.fork_values[level]
        tried[fork.tried] = value
        fork.tried += 1
        if _branch_on(engine, stack, table, sampler, level, weight):
            return True
        value = 0.0
        for index in range(fork.tried):
            if tried[index] != PRUNED:
                value += fork.options.chances[index] * tried[index]
        for index in range(fork.tried):
            if tried[index] != PRUNED:
                table.cells[fork.start + index] += weight * (tried[index] - value)
        status.level = level
    if sampler.by_hand:
        mean, total = status.score + status.learner, status.score + engine.players + status.learner
        values.cells[total] += weight
        values.cells[mean] += (value - values.cells[mean]) * weight / values.cells[total]
    return False


@compiled
def _end_pass(
    engine: Record, stack: PositionStack, table: Table, values: Table, sampler: Sampler
) -> None:
    status = sampler.status[0]
    status.learner = (status.learner + 1) % engine.players
    if status.learner or (sampler.by_hand and _play_hand(engine, stack, table, sampler)):
        _start_pass(engine, stack, values, sampler)
    else:
        status.iterations += 1
        status.is_under_way = False


@inlined
def _play_hand(engine: Record, stack: PositionStack, table: Table, sampler: Sampler) -> bool:
    """Moves the root on to the next hand. False if the match ends first."""
    position, memory, options = stack.positions[ROOT], stack.memories[ROOT], scratch(OPTIONS)
    hand, random = memory.chapter, sampler.status[0].random
    while dispatch.to_act(position) != GAME_OVER and memory.chapter == hand:
        key = choice(engine, stack, ROOT, sampler.key, sampler.abstraction, options)
        if key != NO_CHOICE:
            strays = uniform(random) < STRAYING_MOVES
            match_regrets(table, NOT_FOUND if strays else find(table, key), options)
        chosen = draw_outcome(options, random) if options.count > 1 else 0
        play(engine, stack, ROOT, options.actions[chosen])
    return dispatch.to_act(position) != GAME_OVER
