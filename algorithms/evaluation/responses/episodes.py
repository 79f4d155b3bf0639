"""Games in which one seat plays the learned response, and the others a policy or a bot."""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.evaluation.responses import learned
from skull_spiel.algorithms.evaluation.responses.belief import BELIEF
from skull_spiel.algorithms.policies.rows import Rows, find_row
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND, Table
from skull_spiel.algorithms.runtime.keys import Key
from skull_spiel.algorithms.runtime.playouts import draw_outcome
from skull_spiel.algorithms.runtime.position_stack import (
    PAYOFFS,
    PositionStack,
    begin,
    key_at,
    play,
)
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import RANDOM
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch

STATUS = record_type(
    random=RANDOM,
    seat=np.int64,
    is_practice=np.int64,
    length=np.int64,
    choices=np.int64,
    belief=BELIEF,
    # Moves made: a clock that repeats.
    work=np.int64,
    # Over finished games: their number, and the responder's returns and squared returns.
    tally=(np.float64, 3),
)


class Episode(NamedTuple):
    status: Array
    stack: PositionStack
    history: Array
    choices: Array
    # The others' policy. If Python moves for them, it is only the responder's picture of them.
    rows: Rows
    key: Key
    waits_for_python: bool
    # Whether the responder remembers all, or little more than it sees.
    memory: Key


@compiled
def play_games(engine: Record, episode: Episode, table: Table, work: int) -> None:
    """Whole games until the work reaches this much."""
    while episode.status[0].work < work:
        start_game(engine, episode)
        play_on(engine, episode, table, NOT_FOUND)


@compiled
def start_game(engine: Record, episode: Episode) -> None:
    status = episode.status[0]
    status.length = status.choices = 0
    status.belief.key = status.belief.chapter = status.belief.log_end = 0
    begin(engine, episode.stack)


@compiled
def play_on(engine: Record, episode: Episode, table: Table, action: int) -> None:
    """Makes Python's move, if one is given, and plays until Python's turn or the end."""
    status, position = episode.status[0], episode.stack.positions[0]
    options, payoffs = scratch(OPTIONS), scratch(PAYOFFS)
    while dispatch.to_act(position) != GAME_OVER:
        if action == NOT_FOUND:
            mover = dispatch.to_act(position)
            if episode.waits_for_python and mover not in (CHANCE, status.seat):
                return
            _weigh_options(engine, episode, options)
            index = NOT_FOUND
            if mover == status.seat and options.count > 1:
                index = _respond(engine, episode, table, options)
            if index == NOT_FOUND:
                index = draw_outcome(options, status.random)
            action = options.actions[index]
        play(engine, episode.stack, 0, action)
        episode.history[status.length], action = action, NOT_FOUND
        status.length += 1
        status.work += 1
    dispatch.returns(engine, position, payoffs.of)
    payoff = payoffs.of[status.seat]
    learned.learn(table, episode.choices, status.choices, payoff)
    for power in range(len(status.tally)):
        status.tally[power] += payoff**power


@compiled
def _weigh_options(engine: Record, episode: Episode, options: Record) -> None:
    """Lists the options, with their chances under the policy."""
    position, rows, row = episode.stack.positions[0], episode.rows, NOT_FOUND
    dispatch.list_options(engine, position, options)
    if dispatch.to_act(position) != CHANCE:
        count = options.count
        if count > 1 and len(rows.keys):
            row = find_row(rows, key_at(engine, episode.stack, 0, episode.key, count), count)
        for index in range(count):
            options.chances[index] = (
                1 / count if row == NOT_FOUND else rows.probabilities[row + index]
            )


@compiled
def _respond(engine: Record, episode: Episode, table: Table, options: Record) -> int:
    """The index of the responder's action, or `NOT_FOUND` to follow the policy."""
    status, stack = episode.status[0], episode.stack
    choice, learns = episode.choices[status.choices], status.is_practice != 0
    choice.actions = options.count
    learned.locate(engine, stack, table, episode.memory, status.belief, choice, learns)
    if not learns:
        return learned.best_known(table, choice, learned.TRUSTED_TRIES)[0]
    learned.explore(table, choice, status.random)
    status.choices += 1
    return choice.chosen
