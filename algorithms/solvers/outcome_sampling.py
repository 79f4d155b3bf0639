"""Outcome sampling: one game for each player. `sampling_kernels.py` describes the table."""

from skull_spiel.algorithms.runtime.hash_table import Table, find, find_or_add, has_room
from skull_spiel.algorithms.runtime.playouts import draw_outcome
from skull_spiel.algorithms.runtime.position_stack import (
    PAYOFFS,
    PositionStack,
    begin,
    play,
    play_drawn,
)
from skull_spiel.algorithms.solvers.sampling_kernels import (
    NO_CHOICE,
    SLICE,
    Sampler,
    add_to_average,
    choice,
    match_regrets,
)
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import below, uniform
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import scratch

# Keyed by observation, the share of games in which it explores the earlier chapters too.
STRAYING_GAMES = 0.5
# In very long games a path's probability would underflow, and its inverse overflow.
LEAST_REACH = 1e-200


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
        key = choice(engine, stack, 0, sampler.key, sampler.abstraction, options)
        if key != NO_CHOICE:
            counts = sampler.key.perfect_recall or memory.chapter == chapter
            start = find_or_add(table, key, options.count) if counts else find(table, key)
            match_regrets(table, start, options)
            if counts and mover == follower:
                add_to_average(table, start, options, 1 / reach)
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
