"""A response that learns its actions' values from games, off policy.

Values are kept by observation, which generalises, and with a memory besides. In a small game that
is the information state, which can be exact. In a large one it is a belief: see `belief.py`.
The table holds each action's value, then its number of tries.
"""

import math
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.policies.rows import Rows, find_row
from skull_spiel.algorithms.responses.belief import update_belief
from skull_spiel.algorithms.runtime.batch_kernels import Games
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND, Table, find, find_or_add, has_room
from skull_spiel.algorithms.runtime.keys import BY_OBSERVATION, Key, extend, key_in, seal
from skull_spiel.algorithms.runtime.playouts import draw_outcome
from skull_spiel.algorithms.runtime.position_stack import (
    PAYOFFS,
    PositionStack,
    begin,
    key_at,
    play,
)
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import below, uniform
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch

# A state that was met n times is explored with this chance, times n to this power.
EXPLORATION, FADING = 1.0, -0.25
# A choice learns from the later returns with this weight, and otherwise from the next one's value.
LAMBDA = 0.8
# An observation's value counts as this many tries with a memory.
PRIOR_TRIES = 30.0
# When it is scored, the response trusts no action that it has tried less often.
TRUSTED_TRIES = 4
# Keeps an observation's key apart from an information state with the same words.
_SALT = 2

# One of the learner's choices. The first two say where its cells start.
CHOICE = record_type(
    by_observation=np.int64,
    with_memory=np.int64,
    actions=np.int64,
    chosen=np.int64,
    # The best action known there and its value, or `NOT_FOUND`.
    best=np.int64,
    value=np.float64,
)


@compiled
def locate(
    engine: Record,
    position: Array,
    log: Array,
    by_word: Array,
    table: Table,
    memory: Key,
    belief: Record,
    choice: Record,
    learns: bool,
) -> None:
    """Finds the state's cells. A learner adds the observation, and on its return the memory."""
    actions, recent = choice.actions, log[views.memory_start(engine, log, False) :]
    seen = key_in(engine, BY_OBSERVATION, position, recent, by_word, actions) ^ _SALT
    if memory.perfect_recall:
        known = key_in(engine, memory, position, log, by_word, actions)
    else:
        update_belief(engine, position, log, table, belief, learns)
        known = seal(extend(seen, belief.key), actions)
    adds = learns and has_room(table, 2, 4 * actions)
    choice.by_observation, choice.with_memory = find(table, seen), find(table, known)
    if adds and choice.by_observation == NOT_FOUND:
        choice.by_observation = find_or_add(table, seen, actions)
    elif adds and choice.with_memory == NOT_FOUND:
        choice.with_memory = find_or_add(table, known, actions)


@compiled
def best_known(table: Table, choice: Record, least_tries: int) -> tuple[int, float]:
    """The best action among those tried often enough, and its value; or `NOT_FOUND`."""
    best, best_value = NOT_FOUND, -math.inf
    if choice.by_observation == NOT_FOUND:
        return best, best_value
    for action in range(choice.actions):
        cell = choice.by_observation + action
        if table.cells[cell + choice.actions] < least_tries:
            continue
        value = table.cells[cell]
        if choice.with_memory != NOT_FOUND:
            cell = choice.with_memory + action
            tries = table.cells[cell + choice.actions]
            value += (table.cells[cell] - value) * tries / (tries + PRIOR_TRIES)
        if value > best_value:
            best, best_value = action, value
    return best, best_value


@compiled
def explore(table: Table, choice: Record, random: Record) -> None:
    """Picks at random now and then, and whenever that finds an untried action."""
    choice.best, choice.value = best_known(table, choice, 1)
    choice.chosen = below(random, choice.actions)
    if choice.best != NOT_FOUND:
        tries, visits = table.cells[choice.by_observation + choice.actions :], 0.0
        for action in range(choice.actions):
            visits += tries[action]
        if tries[choice.chosen] and uniform(random) > EXPLORATION * visits**FADING:
            choice.chosen = choice.best


@compiled
def learn(table: Table, choices: Array, count: int, value: float) -> None:
    """Watkins's Q(lambda) (1989): earlier choices are not blamed for later exploring."""
    for index in range(count - 1, -1, -1):
        choice = choices[index]
        for start in (choice.by_observation, choice.with_memory):
            if start != NOT_FOUND:
                cell = start + choice.chosen
                table.cells[cell + choice.actions] += 1
                # Later games count for more, as the play that followed was better.
                rate = 2 / (table.cells[cell + choice.actions] + 1)
                table.cells[cell] += rate * (value - table.cells[cell])
        if choice.best != NOT_FOUND:
            value = choice.value + LAMBDA * (value - choice.value) * (choice.chosen == choice.best)


class Practice(NamedTuple):
    """Games in which one side learns, and the other seats play a table."""

    random: Array
    stack: PositionStack
    # The learner's in the present game, and by seat its beliefs.
    choices: Array
    beliefs: Array
    rows: Rows
    key: Key
    # Whether the learner remembers all, or little more than it sees.
    memory: Key


@compiled
def practise(engine: Record, practice: Practice, side: Array, table: Table, moves: int) -> None:
    """Whole games, of at least so many moves in all."""
    stack, options, payoffs = practice.stack, scratch(OPTIONS), scratch(PAYOFFS)
    position, random = stack.positions[0], practice.random[0]
    while moves > 0:
        begin(engine, stack)
        for belief in practice.beliefs:
            belief.key = belief.log_end = 0
        count = learner = 0
        while dispatch.to_act(position) != GAME_OVER:
            mover = dispatch.to_act(position)
            dispatch.list_options(engine, position, options)
            if mover != CHANCE and side[mover] and options.count > 1:
                choice, log = practice.choices[count], stack.log[: stack.memories[0].log_end]
                choice.actions, count, learner = options.count, count + 1, mover
                belief = practice.beliefs[mover]
                locate(
                    engine,
                    position,
                    log,
                    stack.word_keys,
                    table,
                    practice.memory,
                    belief,
                    choice,
                    True,
                )
                explore(table, choice, random)
                index = choice.chosen
            else:
                if mover != CHANCE:
                    _weigh_options(engine, practice, options)
                index = draw_outcome(options, random)
            play(engine, stack, 0, options.actions[index])
            moves -= 1
        dispatch.returns(engine, position, payoffs.of)
        learn(table, practice.choices, count, payoffs.of[learner])


@compiled
def _weigh_options(engine: Record, practice: Practice, options: Record) -> None:
    rows, row, count = practice.rows, NOT_FOUND, options.count
    if count > 1 and len(rows.keys):
        row = find_row(rows, key_at(engine, practice.stack, 0, practice.key, count), count)
    for index in range(count):
        options.chances[index] = 1 / count if row == NOT_FOUND else rows.probabilities[row + index]


@compiled
def choose(
    engine: Record,
    practice: Practice,
    table: Table,
    games: Games,
    rows: Array,
    beliefs: Array,
    actions: Array,
) -> None:
    """Overwrites the actions where it knows a best one. `beliefs` go by game and seat."""
    choice, options, by_word = scratch(CHOICE), scratch(OPTIONS), practice.stack.word_keys
    for number, row in enumerate(rows):
        position, log = games.positions[row], games.logs[row][: games.statuses[row].log_end]
        dispatch.list_options(engine, position, options)
        choice.actions, belief = options.count, beliefs[row, dispatch.to_act(position)]
        locate(engine, position, log, by_word, table, practice.memory, belief, choice, False)
        best = best_known(table, choice, TRUSTED_TRIES)[0]
        if best != NOT_FOUND:
            actions[number] = options.actions[best]
