"""Monte Carlo CFR (Lanctot, Waugh, Zinkevich and Bowling, 2009) on the compiled rules.

The table holds each action's regret, then its weight in the average strategy. As in OpenSpiel, an
iteration is one pass for each player.

A player's average grows during the previous player's pass, which tries all of that player's
actions. In their own pass it would freeze wherever the opponent had stopped going.
"""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.runtime.abstraction_kernels import View, abstract
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND, Table
from skull_spiel.algorithms.runtime.keys import Key
from skull_spiel.algorithms.runtime.position_stack import PositionStack, key_at
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, Array, Record, record_type
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import RANDOM
from skull_spiel.games.jit.compiling import inlined

# Moves between looks at the clock.
SLICE = 200_000
# No key is 0.
NO_CHOICE = 0

STATUS = record_type(
    iterations=np.int64,
    random=RANDOM,
    # The most chapters that any game has had.
    chapters=np.int64,
    # Where an external-sampling iteration stands, if one is under way.
    is_under_way=np.int64,
    learner=np.int64,
    level=np.int64,
    # Where the cells of the present hand's score start, in the table of values.
    score=np.int64,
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
    # Under an abstraction, this says only whether earlier chapters count in outcome sampling.
    key: Key
    abstraction: View
    # The share of the learner's moves in outcome sampling that are uniform.
    exploration: float
    # The table must have room for this much before each step: a whole game's worth, or one state's.
    spare_states: int
    spare_cells: int
    steps: Array
    forks: Array
    # Outcome sampling has no forks, and keeps a strategy in the first row.
    fork_values: Array
    # Whether external sampling walks one hand at a time.
    by_hand: bool
    # The payoff range.
    span: float


@inlined
def choice(
    engine: Record, stack: PositionStack, level: int, key: Key, view: View, options: Record
) -> int:
    """Lists the options. Returns the state's key, or `NO_CHOICE`."""
    position = stack.positions[level]
    dispatch.list_options(engine, position, options)
    if dispatch.to_act(position) == CHANCE or options.count == 1:
        return NO_CHOICE
    if not view.address:
        return key_at(engine, stack, level, key, options.count)
    found = abstract(engine, view, position, stack.log[: stack.memories[level].log_end], options)
    return found if options.count > 1 else NO_CHOICE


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
def add_to_average(table: Table, start: int, options: Record, weight: float) -> None:
    for index in range(options.count):
        table.cells[start + options.count + index] += weight * options.chances[index]
