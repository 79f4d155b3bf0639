"""Playing a policy against itself, for its value where the tree cannot be walked."""

import random as python_random
from typing import Any

import numpy as np
import pyspiel

from skull_spiel.algorithms.policies.batched import player_of
from skull_spiel.algorithms.policies.tabular import KeyedPolicy, Rows, find_row, probabilities_at
from skull_spiel.algorithms.policies.tensor import TensorPolicy, is_batched
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.playouts import draw_outcome
from skull_spiel.algorithms.runtime.position_stack import (
    PositionStack,
    begin,
    key_at,
    new_stack,
    play,
)
from skull_spiel.algorithms.support.compiled_game import engine_of, is_ours
from skull_spiel.algorithms.support.estimates import Estimate, RatioTally, Tally
from skull_spiel.algorithms.support.random_moves import sample_chance
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import scratch

COMPILED_MOVES, MAX_GAMES = 1_000_000, 50_000
PYTHON_MOVES, BATCHED_GAMES = 100_000, 2_000
# The columns of the results, which have a row a game. Each player's return follows them.
CHOICES, UNVISITED, RETURNS = range(3)


def sample_self_play(
    game: pyspiel.Game, policy: Any, seed: int
) -> tuple[tuple[Estimate, ...], Estimate | None]:
    """Each player's return and, for one of our tables, the share of choices that it lacks."""
    unvisited = RatioTally()
    if isinstance(policy, KeyedPolicy) and is_ours(game):
        engine, results = engine_of(game), np.zeros((MAX_GAMES, RETURNS + game.num_players()))
        table, random = (policy.rows, policy.perfect_recall), new_random(seed, COMPILED_MOVES)
        results = results[: _play_games(engine.record, new_stack(engine), *table, random, results)]
        unvisited.add_many(results[:, UNVISITED], results[:, CHOICES])
        payoffs = results[:, RETURNS:]
    elif is_batched(policy) and is_ours(game):
        payoffs = _play_in_a_batch(game, policy, seed)
    else:
        payoffs = _play_in_python(game, policy, python_random.Random(seed))
    tallies = [Tally() for _ in range(game.num_players())]
    for tally, column in zip(tallies, payoffs.T, strict=True):
        tally.add_many(column)
    values = tuple(each.estimate_within(game.min_utility(), game.max_utility()) for each in tallies)
    return values, unvisited.proportion() if unvisited.bottoms.total else None


def _play_in_a_batch(game: pyspiel.Game, policy: TensorPolicy, seed: int) -> Array:
    batch = GameBatch(engine_of(game), BATCHED_GAMES, skips_forced=True)
    batch.seed(seed, BATCHED_GAMES)
    batch.start(batch.rows)
    batch.play_out(batch.rows, player_of(game, policy))
    return batch.games.returns


def _play_in_python(game: pyspiel.Game, policy: Any, rng: python_random.Random) -> Array:
    payoffs, moves = [], 0
    while moves < PYTHON_MOVES:
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(sample_chance(state, rng))
            else:
                chances = probabilities_at(policy, state)
                state.apply_action(rng.choices(state.legal_actions(), chances)[0])
        moves += state.move_number()
        payoffs.append(state.returns())
    return np.array(payoffs)


@inlined
def weigh_options(
    engine: Record,
    stack: PositionStack,
    level: int,
    rows: Rows,
    perfect_recall: bool,
    options: Record,
) -> bool:
    """Lists the options with their chances under a policy. False if it lacks this choice."""
    dispatch.list_options(engine, stack.positions[level], options)
    if dispatch.to_act(stack.positions[level]) == CHANCE:
        return True
    row = NOT_FOUND
    if options.count > 1 and len(rows.keys):
        row = find_row(
            rows, key_at(engine, stack, level, perfect_recall, options.count), options.count
        )
    even = 1 / options.count
    for index in range(options.count):
        options.chances[index] = even if row == NOT_FOUND else rows.probabilities[row + index]
    return row != NOT_FOUND or options.count == 1


@compiled
def _play_games(
    engine: Record,
    stack: PositionStack,
    rows: Rows,
    perfect_recall: bool,
    random: Record,
    results: Array,
) -> int:
    options, position = scratch(OPTIONS), stack.positions[0]
    games = moves = 0
    while games < len(results) and moves < COMPILED_MOVES:
        begin(engine, stack)
        while dispatch.to_act(position) != GAME_OVER:
            is_known = weigh_options(engine, stack, 0, rows, perfect_recall, options)
            results[games, CHOICES] += dispatch.to_act(position) != CHANCE and options.count > 1
            results[games, UNVISITED] += not is_known
            play(engine, stack, 0, options.actions[draw_outcome(options, random)])
            moves += 1
        dispatch.returns(engine, position, results[games][RETURNS:])
        games += 1
    return games
