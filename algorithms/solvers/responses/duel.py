"""Games in which one seat responds and all the others follow a policy or a bot."""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.analysis.playouts import draw_outcome
from skull_spiel.algorithms.search.worlds import Knowledge
from skull_spiel.algorithms.solvers.line import PAYOFFS, Line, begin, play
from skull_spiel.algorithms.solvers.policies import NOT_FOUND, Rows
from skull_spiel.algorithms.solvers.responses import learned, searched
from skull_spiel.algorithms.solvers.self_play import weigh_options
from skull_spiel.algorithms.solvers.table import Table
from skull_spiel.games import engine as rules
from skull_spiel.games import views
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.machine import scratch
from skull_spiel.games.options import OPTIONS
from skull_spiel.games.randomness import RANDOM

# The two responses that are scored, and the practice of the first.
LEARNED, SEARCHED, PRACTICE = range(3)

STATUS = record_type(
    random=RANDOM,
    seat=np.int64,
    mode=np.int64,
    length=np.int64,
    choices=np.int64,
    # Moves made, imagined ones too: a clock that repeats.
    work=np.int64,
    # Over finished games: their number, and the responder's returns and squared returns.
    tally=(np.float64, 3),
)


class Duel(NamedTuple):
    status: Array
    line: Line
    history: Array
    choices: Array
    # The others' policy. If Python moves for them, it is only the responder's picture of them.
    rows: Rows
    perfect_recall: bool
    waits_for_python: bool
    # Scratch for the search.
    imagined: Line
    imagined_history: Array
    words: Array


@compiled
def play_games(engine: Record, duel: Duel, table: Table, work: int) -> None:
    """Whole games until the work reaches this much."""
    while duel.status[0].work < work:
        start_game(engine, duel)
        play_on(engine, duel, table, NOT_FOUND)


@compiled
def start_game(engine: Record, duel: Duel) -> None:
    duel.status[0].length = duel.status[0].choices = 0
    begin(engine, duel.line)


@compiled
def play_on(engine: Record, duel: Duel, table: Table, action: int) -> None:
    """Makes Python's move, if one is given, and plays until Python's turn or the end."""
    status, position = duel.status[0], duel.line.positions[0]
    options, payoffs = scratch(OPTIONS), scratch(PAYOFFS)
    while rules.to_act(position) != GAME_OVER:
        if action == NOT_FOUND:
            mover = rules.to_act(position)
            if duel.waits_for_python and mover not in (CHANCE, status.seat):
                return
            weigh_options(engine, duel.line, 0, duel.rows, duel.perfect_recall, options)
            index = NOT_FOUND
            if mover == status.seat and options.count > 1:
                index = _respond(engine, duel, table, options)
            if index == NOT_FOUND:
                index = draw_outcome(options, status.random)
            action = options.actions[index]
        play(engine, duel.line, 0, action)
        duel.history[status.length], action = action, NOT_FOUND
        status.length += 1
        status.work += 1
    rules.returns(engine, position, payoffs.of)
    payoff = payoffs.of[status.seat]
    learned.learn(table, duel.choices, status.choices, payoff)
    for power in range(len(status.tally)):
        status.tally[power] += payoff**power


@compiled
def _respond(engine: Record, duel: Duel, table: Table, options: Record) -> int:
    """The index of the responder's action, or `NOT_FOUND` to follow the policy."""
    status, line = duel.status[0], duel.line
    if status.mode == SEARCHED:
        words = duel.words[
            : views.recall(line.log[: line.memories[0].log_end], status.seat, duel.words)
        ]
        # Only where nothing is hidden does the search get the true history.
        history = duel.imagined_history if engine.resample else duel.history[: status.length]
        known = Knowledge(status.seat, words, history[:0], history)
        best, moves = searched.search(
            engine, known, options, duel.imagined, duel.rows, duel.perfect_recall, status.random
        )
        status.work += moves
        return best
    choice, learns = duel.choices[status.choices], status.mode == PRACTICE
    choice.actions = options.count
    # As in MCTS, histories are remembered one step beyond those tried before.
    before = duel.choices[max(status.choices - 1, 0)]
    is_near = status.choices == 0 or (
        before.by_history != NOT_FOUND
        and table.cells[before.by_history + before.actions + before.chosen] > 0
    )
    learned.locate(engine, line, table, choice, learns, is_near)
    if not learns:
        return learned.best_known(table, choice, learned.TRUSTED_TRIES)[0]
    learned.explore(table, choice, status.random)
    status.choices += 1
    return choice.chosen
