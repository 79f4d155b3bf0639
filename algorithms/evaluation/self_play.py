"""Playing a policy against itself, for its value where the tree cannot be walked."""

import random

import numpy as np

from skull_spiel.algorithms.game_access.compiled_game import engine_of, is_ours
from skull_spiel.algorithms.game_access.traversal import sample_chance
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.statistics.estimates import Estimate, RatioTally, Tally
from skull_spiel.games.core.contract import Array

# Batches are played until there are so many choices, or so many games.
GAMES_A_BATCH, BATCHED_CHOICES, MAX_GAMES = 2_000, 500_000, 50_000
PYTHON_MOVES = 100_000


def sample_self_play(
    policy: BatchedPolicy, seed: int
) -> tuple[tuple[Estimate, ...], Estimate | None]:
    """Each player's return and, for one of our tables, the share of choices that it lacks."""
    game, unvisited = policy.game, RatioTally()
    if policy.is_quick and is_ours(game):
        payoffs = _play_in_batches(policy, seed, unvisited)
    else:
        payoffs = _play_in_python(policy, random.Random(seed))
    tallies = [Tally() for _ in range(game.num_players())]
    for tally, column in zip(tallies, payoffs.T, strict=True):
        tally.add_many(column)
    values = tuple(each.estimate_within(game.min_utility(), game.max_utility()) for each in tallies)
    is_table = type(policy).lacks is not BatchedPolicy.lacks and unvisited.bottoms.total
    return values, unvisited.proportion() if is_table else None


def _play_in_batches(policy: BatchedPolicy, seed: int, unvisited: RatioTally) -> Array:
    batch, payoffs = GameBatch(engine_of(policy.game), GAMES_A_BATCH, skips_forced=True), []
    batch.seed(seed, GAMES_A_BATCH)
    lacking, choices = counts = np.zeros((2, GAMES_A_BATCH))

    def play(batch: GameBatch, rows: Array) -> Array:
        choices[rows] += 1
        if (is_lacking := policy.lacks(batch, rows)) is not None:
            lacking[rows] += is_lacking
        return policy.play(batch, rows)

    while unvisited.bottoms.total < BATCHED_CHOICES and unvisited.bottoms.count < MAX_GAMES:
        counts[:] = 0
        batch.start(batch.rows)
        batch.play_out(batch.rows, play)
        unvisited.add_many(lacking, choices)
        payoffs.append(batch.games.returns.copy())
    return np.concatenate(payoffs)


def _play_in_python(policy: BatchedPolicy, rng: random.Random) -> Array:
    payoffs, moves = [], 0
    while moves < PYTHON_MOVES:
        state = policy.game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(sample_chance(state, rng))
            else:
                chances = policy.action_probabilities(state)
                state.apply_action(rng.choices(list(chances), list(chances.values()))[0])
        moves += state.move_number()
        payoffs.append(state.returns())
    return np.array(payoffs)
