"""A response that learns its actions' values from games: Monte Carlo control, off policy.

Values are kept by observation, which generalises, and by information state, which can be exact.
The table holds each action's value, then its number of tries.
"""

import math

import numpy as np

from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND, Table, find, find_or_add, has_room
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, BY_OBSERVATION
from skull_spiel.algorithms.runtime.position_stack import PositionStack, key_at
from skull_spiel.games.core.contract import Array, Record, record_type
from skull_spiel.games.core.randomness import below, uniform
from skull_spiel.games.jit.compiling import compiled

EXPLORATION = 0.25
# An observation's value counts as this many tries in the information state.
PRIOR_TRIES = 5.0
# When it is scored, the response trusts no action that it has tried less often.
TRUSTED_TRIES = 4
# Keeps an observation's key apart from an information state with the same words.
_SALT = 2

# One of the learner's choices. The first two say where its cells start.
CHOICE = record_type(
    by_observation=np.int64,
    by_history=np.int64,
    actions=np.int64,
    chosen=np.int64,
    # The best value known there, if the learner explored instead; otherwise NaN.
    forgone=np.float64,
)


@compiled
def locate(
    engine: Record,
    stack: PositionStack,
    table: Table,
    choice: Record,
    learns: bool,
    may_remember: bool,
) -> None:
    """Finds the state's cells. A learner adds the observation, and the history if it may."""
    actions = choice.actions
    seen = key_at(engine, stack, 0, BY_OBSERVATION, actions) ^ _SALT
    known = key_at(engine, stack, 0, BY_INFORMATION_STATE, actions)
    adds = learns and has_room(table, 2, 4 * actions)
    choice.by_observation = find_or_add(table, seen, actions) if adds else find(table, seen)
    adds &= may_remember
    choice.by_history = find_or_add(table, known, actions) if adds else find(table, known)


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
        if choice.by_history != NOT_FOUND:
            cell = choice.by_history + action
            tries = table.cells[cell + choice.actions]
            value += (table.cells[cell] - value) * tries / (tries + PRIOR_TRIES)
        if value > best_value:
            best, best_value = action, value
    return best, best_value


@compiled
def explore(table: Table, choice: Record, random: Record) -> None:
    """Picks at random now and then, and whenever that finds an untried action."""
    best, value = best_known(table, choice, 1)
    chosen = below(random, choice.actions)
    is_new = best == NOT_FOUND or not table.cells[choice.by_observation + choice.actions + chosen]
    choice.chosen = chosen if is_new or uniform(random) < EXPLORATION else best
    choice.forgone = math.nan if best in (NOT_FOUND, choice.chosen) else value


@compiled
def learn(table: Table, choices: Array, count: int, value: float) -> None:
    """Earlier choices are not blamed for later exploring (Watkins, 1989)."""
    for index in range(count - 1, -1, -1):
        choice = choices[index]
        for start in (choice.by_observation, choice.by_history):
            if start != NOT_FOUND:
                cell = start + choice.chosen
                table.cells[cell + choice.actions] += 1
                # Later games count for more, as the play that followed was better.
                rate = 2 / (table.cells[cell + choice.actions] + 1)
                table.cells[cell] += rate * (value - table.cells[cell])
        if not math.isnan(choice.forgone):
            value = choice.forgone
