"""Playing a policy against itself, for its value where the tree cannot be walked."""

import numpy as np

from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.algorithms.runtime.state_batch import new_batch
from skull_spiel.algorithms.statistics.estimates import Estimate, RatioTally, Tally
from skull_spiel.games.core.contract import Array

# Batches are played until there are so many choices, or so many games. Python makes fewer.
COMPILED_CHOICES, PYTHON_CHOICES, MAX_GAMES = 500_000, 100_000, 50_000
GAMES_A_BATCH, PYTHON_GAMES_A_BATCH = 2_000, 100


def sample_self_play(
    policy: BatchedPolicy, seed: int
) -> tuple[tuple[Estimate, ...], Estimate | None]:
    """Each player's return and, for one of our tables, the share of choices that it lacks."""
    game, unvisited, is_table = policy.game, RatioTally(), False
    size, most = (
        (GAMES_A_BATCH, COMPILED_CHOICES)
        if policy.is_compiled
        else (PYTHON_GAMES_A_BATCH, PYTHON_CHOICES)
    )
    batch, tallies = new_batch(game, size, skips_forced=True), [Tally() for _ in policy.player_ids]
    batch.seed(seed, size)
    lacking, choices = counts = np.zeros((2, size))

    def play(batch: AnyBatch, rows: Array) -> Array:
        nonlocal is_table
        choices[rows] += 1
        if is_table := (is_lacking := policy.lacks(batch, rows)) is not None:
            lacking[rows] += is_lacking
        return policy.play(batch, rows)

    while unvisited.bottoms.total < most and unvisited.bottoms.count < MAX_GAMES:
        counts[:] = 0
        batch.start(batch.rows)
        batch.play_out(batch.rows, play)
        unvisited.add_many(lacking, choices)
        for tally, column in zip(tallies, batch.returns.T, strict=True):
            tally.add_many(column)
    values = tuple(each.estimate_within(game.min_utility(), game.max_utility()) for each in tallies)
    return values, unvisited.proportion() if is_table else None
