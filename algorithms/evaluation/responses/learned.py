"""A response that learns its actions' values from games, off policy.

Values are kept by observation, which generalises, and with a memory besides. In a small game that
is the information state, which can be exact. In a large one it is a belief: see `belief.py`.
The table holds each action's value, then its number of tries.
"""

import math

import numpy as np

from skull_spiel.algorithms.evaluation.responses.belief import update_belief
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND, Table, find, find_or_add, has_room
from skull_spiel.algorithms.runtime.keys import BY_OBSERVATION, Key, extend, seal
from skull_spiel.algorithms.runtime.position_stack import PositionStack, key_at
from skull_spiel.games.core.contract import Array, Record, record_type
from skull_spiel.games.core.randomness import below, uniform
from skull_spiel.games.jit.compiling import compiled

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
    stack: PositionStack,
    table: Table,
    memory: Key,
    belief: Record,
    choice: Record,
    learns: bool,
) -> None:
    """Finds the state's cells. A learner adds the observation, and on its return the memory."""
    actions = choice.actions
    seen = key_at(engine, stack, 0, BY_OBSERVATION, actions) ^ _SALT
    if memory.perfect_recall:
        known = key_at(engine, stack, 0, memory, actions)
    else:
        update_belief(engine, stack, table, belief, learns)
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
