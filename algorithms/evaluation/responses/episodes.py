"""Games in which one seat responds and all the others follow a policy or a bot."""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.evaluation.responses import learned, searched
from skull_spiel.algorithms.evaluation.self_play import weigh_options
from skull_spiel.algorithms.policies.tabular import Rows
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND, Table
from skull_spiel.algorithms.runtime.playouts import draw_outcome
from skull_spiel.algorithms.runtime.position_stack import PAYOFFS, PositionStack, begin, play
from skull_spiel.algorithms.runtime.sampled_worlds import Knowledge
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import RANDOM
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch

# The two responses that are scored, and the practice of the first.
LEARNED, SEARCHED, PRACTICE = range(3)

STATUS = record_type(
    random=RANDOM,
    seat=np.int64,
    mode=np.int64,
    length=np.int64,
    choices=np.int64,
    # Moves made, simulated ones too: a clock that repeats.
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
    perfect_recall: bool
    waits_for_python: bool
    # Scratch for the search.
    sampled: PositionStack
    sampled_history: Array
    draws: Array
    words: Array


@compiled
def play_games(engine: Record, episode: Episode, table: Table, work: int) -> None:
    """Whole games until the work reaches this much."""
    while episode.status[0].work < work:
        start_game(engine, episode)
        play_on(engine, episode, table, NOT_FOUND)


@compiled
def start_game(engine: Record, episode: Episode) -> None:
    episode.status[0].length = episode.status[0].choices = 0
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
            weigh_options(engine, episode.stack, 0, episode.rows, episode.perfect_recall, options)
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
def _respond(engine: Record, episode: Episode, table: Table, options: Record) -> int:
    """The index of the responder's action, or `NOT_FOUND` to follow the policy."""
    status, stack = episode.status[0], episode.stack
    if status.mode == SEARCHED:
        words = episode.words[
            : views.recall(stack.log[: stack.memories[0].log_end], status.seat, episode.words)
        ]
        # Only where nothing is hidden does the search get the true history.
        history = episode.sampled_history if engine.resample else episode.history[: status.length]
        known = Knowledge(status.seat, words, history)
        best, moves = searched.search(
            engine,
            known,
            options,
            episode.sampled,
            episode.draws,
            episode.rows,
            episode.perfect_recall,
            status.random,
        )
        status.work += moves
        return best
    choice, learns = episode.choices[status.choices], status.mode == PRACTICE
    choice.actions = options.count
    # As in MCTS, histories are remembered one step beyond those tried before.
    before = episode.choices[max(status.choices - 1, 0)]
    is_near = status.choices == 0 or (
        before.by_history != NOT_FOUND
        and table.cells[before.by_history + before.actions + before.chosen] > 0
    )
    learned.locate(engine, stack, table, choice, learns, is_near)
    if not learns:
        return learned.best_known(table, choice, learned.TRUSTED_TRIES)[0]
    learned.explore(table, choice, status.random)
    status.choices += 1
    return choice.chosen
