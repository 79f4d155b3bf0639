"""Monte Carlo CFR (Lanctot, Waugh, Zinkevich and Bowling, 2009) on the compiled rules.

The table holds each action's regret, then its weight in the average strategy. As in OpenSpiel, an
iteration is one pass for each player.

A player's average grows during the previous player's pass, which tries all of that player's
actions. In their own pass it would freeze wherever the opponent had stopped going.
"""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND, Table, find, find_or_add, has_room
from skull_spiel.algorithms.runtime.keys import Key
from skull_spiel.algorithms.runtime.playouts import draw_outcome
from skull_spiel.algorithms.runtime.position_stack import (
    PAYOFFS,
    PositionStack,
    begin,
    branch,
    key_at,
    play,
    play_drawn,
)
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import RANDOM, below, uniform
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import scratch

# Keyed by observation, the share of games in which it explores the earlier chapters too.
STRAYING_GAMES = 0.5
# In very long games a path's probability would underflow, and its inverse overflow.
LEAST_REACH = 1e-200
# Moves between looks at the clock.
SLICE = 200_000

STATUS = record_type(
    iterations=np.int64,
    random=RANDOM,
    # The most chapters that any game has had.
    chapters=np.int64,
    # Where an external-sampling iteration stands, if one is under way.
    is_under_way=np.int64,
    learner=np.int64,
    level=np.int64,
)
# One of the learner's choices in outcome sampling.
STEP = record_type(
    start=np.int64,
    actions=np.int64,
    chosen=np.int64,
    played=np.float64,  # its probability under the strategy
    sampled=np.float64,  # and under the exploring one
    reach=np.float64,  # of the learner's sampling before it
)
# And one in external sampling. The options' chances hold the strategy.
FORK = record_type(start=np.int64, tried=np.int64, options=OPTIONS)


class Sampler(NamedTuple):
    status: Array
    key: Key
    # The share of the learner's moves in outcome sampling that are uniform.
    exploration: float
    # The table must have room for this much before each step: a whole game's worth, or one state's.
    spare_states: int
    spare_cells: int
    steps: Array
    forks: Array
    # Outcome sampling has no forks, and keeps a strategy in the first row.
    fork_values: Array


@inlined
def match_regrets(table: Table, start: int, options: Record) -> None:
    """Sets the options' chances in proportion to positive regret."""
    total = 0.0
    if start != NOT_FOUND:
        for index in range(options.count):
            options.chances[index] = max(table.cells[start + index], 0.0)
            total += options.chances[index]
    scale = 1 / (total if total > 0 else options.count)
    for index in range(options.count):
        options.chances[index] = options.chances[index] * scale if total > 0 else scale


@inlined
def _add_to_average(table: Table, start: int, options: Record, weight: float) -> None:
    for index in range(options.count):
        table.cells[start + options.count + index] += weight * options.chances[index]


@compiled
def sample_outcomes(
    engine: Record, stack: PositionStack, table: Table, sampler: Sampler, most: int
) -> None:
    status, moves = sampler.status[0], 0
    goal = status.iterations + most
    while status.iterations < goal and moves < SLICE:
        if not has_room(table, sampler.spare_states, sampler.spare_cells):
            return
        for learner in range(engine.players):
            moves += _sample_outcome(engine, stack, table, sampler, learner)
        status.iterations += 1


@inlined
def _sample_outcome(
    engine: Record, stack: PositionStack, table: Table, sampler: Sampler, learner: int
) -> int:
    """One game. Returns its length.

    Keyed by observation, the learner learns in one chapter. It cannot remember earlier ones, so
    weighting by them would only add noise. In some games it strays there, to learn at rare scores.
    """
    status, options, payoffs = sampler.status[0], scratch(OPTIONS), scratch(PAYOFFS)
    position, memory, random = stack.positions[0], stack.memories[0], status.random
    chapter = 0 if sampler.key.perfect_recall else below(random, status.chapters + 1)
    strays = chapter > 0 and uniform(random) < STRAYING_GAMES
    follower, reach = (learner + 1) % engine.players, 1.0
    steps = moves = 0
    begin(engine, stack)
    while dispatch.to_act(position) != GAME_OVER:
        mover, chosen = dispatch.to_act(position), 0
        if mover == CHANCE and dispatch.draw_outcomes(engine, position, random, options):
            play_drawn(engine, stack, 0, options)
            moves += options.count
            continue
        dispatch.list_options(engine, position, options)
        if mover != CHANCE and options.count > 1:
            counts = sampler.key.perfect_recall or memory.chapter == chapter
            key = key_at(engine, stack, 0, sampler.key, options.count)
            start = find_or_add(table, key, options.count) if counts else find(table, key)
            match_regrets(table, start, options)
            if counts and mover == follower:
                _add_to_average(table, start, options, 1 / reach)
            if mover == learner and (counts or (strays and memory.chapter < chapter)):
                step = sampler.steps[steps]
                chosen = _explore(sampler, start, options, reach, step)
                if counts:
                    reach, steps = max(reach * step.sampled, LEAST_REACH), steps + 1
            else:
                chosen = draw_outcome(options, random)
        elif options.count > 1:
            chosen = draw_outcome(options, random)
        play(engine, stack, 0, options.actions[chosen])
        moves += 1
    status.chapters = max(status.chapters, memory.chapter)
    dispatch.returns(engine, position, payoffs.of)
    _learn_from_outcome(table, sampler.steps, steps, payoffs.of[learner])
    return moves


@inlined
def _explore(sampler: Sampler, start: int, options: Record, reach: float, step: Record) -> int:
    """Mixes uniform play into the strategy, and draws an action from that."""
    strategy, even = sampler.fork_values[0], sampler.exploration / options.count
    for index in range(options.count):
        strategy[index] = options.chances[index]
        options.chances[index] = even + (1 - sampler.exploration) * strategy[index]
    step.start, step.actions, step.reach = start, options.count, reach
    step.chosen = draw_outcome(options, sampler.status[0].random)
    step.sampled, step.played = options.chances[step.chosen], strategy[step.chosen]
    return step.chosen


@inlined
def _learn_from_outcome(table: Table, steps: Array, count: int, value: float) -> None:
    for index in range(count - 1, -1, -1):
        step = steps[index]
        chosen_value = value / step.sampled
        value, weight = step.played * chosen_value, 1 / step.reach
        for action in range(step.actions):
            table.cells[step.start + action] -= weight * value
        table.cells[step.start + step.chosen] += weight * chosen_value


@compiled
def sample_externally(
    engine: Record, stack: PositionStack, table: Table, sampler: Sampler, most: int
) -> None:
    """The learner tries every action, and everyone else one. It can pause at any history."""
    status, payoffs = sampler.status[0], scratch(PAYOFFS)
    goal = status.iterations + most
    for _ in range(SLICE):
        is_done = status.iterations == goal
        if is_done or not has_room(table, sampler.spare_states, sampler.spare_cells):
            return
        if not status.is_under_way:
            status.is_under_way = True
            begin(engine, stack)
        level = status.level
        position, fork = stack.positions[level], sampler.forks[level]
        mover, options = dispatch.to_act(position), fork.options
        if mover == GAME_OVER:
            dispatch.returns(engine, position, payoffs.of)
            if _back_up(engine, stack, table, sampler, payoffs.of[status.learner]):
                continue
            status.learner = (status.learner + 1) % engine.players
            if status.learner:
                begin(engine, stack)
            else:
                status.iterations += 1
                status.is_under_way = False
            continue
        if mover == CHANCE and dispatch.draw_outcomes(engine, position, status.random, options):
            play_drawn(engine, stack, level, options)
            continue
        dispatch.list_options(engine, position, options)
        if mover != CHANCE and options.count > 1:
            key = key_at(engine, stack, level, sampler.key, options.count)
            start = find_or_add(table, key, options.count)
            match_regrets(table, start, options)
            if mover == status.learner:
                fork.start, fork.tried, status.level = start, 0, level + 1
                branch(engine, stack, level, options.actions[0])
                continue
            if mover == (status.learner + 1) % engine.players:
                _add_to_average(table, start, options, 1.0)
        chosen = draw_outcome(options, status.random) if options.count > 1 else 0
        play(engine, stack, level, options.actions[chosen])


@inlined
def _back_up(
    engine: Record, stack: PositionStack, table: Table, sampler: Sampler, value: float
) -> bool:
    """Hands a value to the last fork, and goes down its next branch. False if the pass is over."""
    status = sampler.status[0]
    while status.level > 0:
        level = status.level - 1
        fork, values = sampler.forks[level], sampler.fork_values[level]
        values[fork.tried] = value
        fork.tried += 1
        if fork.tried < fork.options.count:
            branch(engine, stack, level, fork.options.actions[fork.tried])
            return True
        value = 0.0
        for index in range(fork.tried):
            value += fork.options.chances[index] * values[index]
        for index in range(fork.tried):
            table.cells[fork.start + index] += values[index] - value
        status.level = level
    return False
