"""Determinization: sampling worlds that one player cannot tell from the true one.

With importance weights, what the others did says what they hold.

A world's weight is the probability of the others' moves under a policy, times the chances of its
history, over the probability that the resampler drew it. Chance's steps count only where the
resampler reports a draw: for the rest, those two factors cancel.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.runtime.batch_kernels import (
    Games,
    begin_game,
    begins_chapter,
    make_move,
    mark_legal,
)
from skull_spiel.algorithms.runtime.batches import GameBatch, PolicyFunction
from skull_spiel.algorithms.runtime.position_stack import PositionStack, replay
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import CHANCE, Array, Record
from skull_spiel.games.core.draws import UNREPORTED
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import copy_into, scratch

# No move counts as less likely than this, as people make moves that a policy never would.
LEAST_LIKELIHOOD = 1e-3
_SEEDS = 2**63


class InformationState(NamedTuple):
    """All that a fair search is given."""

    player: int
    words: Array
    # The true history if the game hides nothing, and otherwise room for a sampled one.
    history: Array


def information_state_of(snapshot: Snapshot, player: int) -> InformationState:
    record = snapshot.engine.record
    history = np.empty(record["max_moves"], np.int64) if record["resample"] else snapshot.history
    return InformationState(player, snapshot.words(player), history)


@compiled
def sample_history(
    engine: Record, known: InformationState, position: Array, random: Record, draws: Array
) -> int:
    """Fills the start of `known.history` and of `draws`, and returns the history's length.

    The position is scratch. If nothing is hidden, `draws` is left as it is.
    """
    if not engine.resample:
        return len(known.history)
    player, words, history = known
    return views.resample_with_draws(engine, player, words, random, position, history, draws)


@compiled
def determinize(
    engine: Record, known: InformationState, stack: PositionStack, random: Record
) -> None:
    """Puts a sampled world on level 0."""
    length, position = len(known.history), stack.positions[0]
    if engine.resample:
        length = views.resample(engine, known.player, known.words, random, position, known.history)
    replay(engine, stack, known.history[:length])


def sample_worlds(
    batch: GameBatch,
    count: int,
    known: InformationState,
    ask: PolicyFunction,
    rng: np.random.Generator,
) -> tuple[Array, int]:
    """Puts a world in each of the first rows, with random numbers of its own.

    Returns the logarithms of their weights, and how many times the policy was asked.
    """
    engine, games = batch.engine, batch.games
    for stream in ("chance", "players"):
        games.statuses[stream]["state"][:count] = rng.integers(_SEEDS, size=count)
    log_weights, lengths = np.zeros(count), np.empty(count, np.int64)
    draws = np.full(engine.record.max_moves, UNREPORTED)
    random = new_random(int(rng.integers(_SEEDS)))
    whole_game, saved = engine.definition.secrets_outlive_chapters, engine.new_position()
    _sample(engine.record, known, whole_game, random, draws, saved, games, lengths, log_weights)
    asked = 0
    for rows, likelihoods in choices_made(batch, lengths, ask, known.player):
        log_weights[rows] += np.log(np.maximum(likelihoods, LEAST_LIKELIHOOD))
        asked += len(rows)
    return log_weights, asked


def choices_made(
    batch: GameBatch, lengths: Array, ask: PolicyFunction, but_by: int = CHANCE
) -> Iterator[tuple[Array, Array]]:
    """Plays the first games on, along so much of the history that is written in their rows.

    Before each choice it yields the games that are at one, and how likely their moves were.
    """
    engine, games, rows = batch.engine.record, batch.games, np.arange(len(lengths))
    while left := _skip_to_choices(engine, games, but_by, lengths, rows):
        rows = rows[:left]
        made = games.histories[rows, games.statuses["moves"][rows]]
        yield rows, ask(batch, rows)[np.arange(left), made].astype(float)
        _step(engine, games, rows)


@inlined
def _draw_weight(engine: Record, position: Array, action: int, draw: float) -> float:
    """A step's chance over the probability of its draw. A player's move has no chance to count."""
    if draw == UNREPORTED:
        return 1.0
    if dispatch.to_act(position) != CHANCE:
        return 1 / draw
    options = scratch(OPTIONS)
    dispatch.list_options(engine, position, options)
    for index in range(options.count):
        if options.actions[index] == action:
            return options.chances[index] / draw
    return 0.0


@compiled
def _sample(
    engine: Record,
    known: InformationState,
    whole_game: bool,
    random: Record,
    draws: Array,
    saved: Array,
    games: Games,
    lengths: Array,
    log_weights: Array,
) -> None:
    """Writes each row's whole history, and leaves it before the first move that is evidence."""
    history = known.history
    for row in range(len(lengths)):
        position, status = games.positions[row], games.statuses[row]
        length = sample_history(engine, known, position, random, draws)
        begin_game(engine, games, row)
        copy_into(saved, position)
        lengths[row], rewound = length, (status.moves, status.log_end)
        for step in range(length):
            if draws[step] != UNREPORTED:
                weight = _draw_weight(engine, position, history[step], draws[step])
                log_weights[row] += math.log(weight)
            log_start = status.log_end
            make_move(engine, games, row, history[step])
            if not whole_game and begins_chapter(games, row, log_start):
                copy_into(saved, position)
                rewound = status.moves, status.log_end
        if engine.resample:
            copy_into(position, saved)
            status.moves, status.log_end = rewound


@compiled
def _skip_to_choices(engine: Record, games: Games, player: int, lengths: Array, rows: Array) -> int:
    """Replays each history up to another player's choice.

    Moves the rows that have one to the front, and returns how many they are. The player's own
    moves are as likely in one world as in another.
    """
    options, count = scratch(OPTIONS), 0
    for row in rows:
        status, position = games.statuses[row], games.positions[row]
        while status.moves < lengths[row]:
            if dispatch.to_act(position) not in (CHANCE, player):
                dispatch.list_options(engine, position, options)
                if options.count > 1:
                    mark_legal(games.legal[row], options)
                    rows[count] = row
                    count += 1
                    break
            make_move(engine, games, row, games.histories[row, status.moves])
    return count


@compiled
def _step(engine: Record, games: Games, rows: Array) -> None:
    for row in rows:
        make_move(engine, games, row, games.histories[row, games.statuses[row].moves])
