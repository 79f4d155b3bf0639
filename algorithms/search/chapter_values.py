"""What the start of a chapter is worth under a policy: in Truco, what each score is worth.

A search that stops there sees a few points change hands, which the result of the whole match would
bury in noise. The values are a logistic function of the onlooker's tensor, fitted to self-play by
temporal differences (Sutton, 1988). That suits a game where no secret outlives its chapter.
"""

import functools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import sparse

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.batches import (
    NO_MOVE,
    POSITION,
    AnyBatch,
    GameBatch,
    PolicyFunction,
)
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.words import ONLOOKER
from skull_spiel.system.cores import one_blas_thread

GAMES, SWEEPS = 2000, 300
# Holds the weights of entries that self-play seldom sets near 0.
RIDGE = 1.0


# The players' expected returns, in these games of a batch, where a chapter has just begun.
ChapterValues: TypeAlias = Callable[[AnyBatch, Array], Array]


@functools.lru_cache(maxsize=4)
def values_under(policy: BatchedPolicy) -> ChapterValues | None:
    """None where secrets outlive a chapter, so that the score is not all that counts."""
    engine = compiled_game.engine_of(policy.game)
    return (
        None
        if engine.definition.secrets_outlive_chapters
        else FittedValues(engine, policy.for_search())
    )


class FittedValues:
    """The same for every bot and seed."""

    def __init__(self, engine: Engine, ask: PolicyFunction, games: int = GAMES) -> None:
        least, most = engine.definition.min_return, engine.definition.max_return
        self._middle, self._radius = (most + least) / 2, (most - least) / 2
        tensors, following, returns = _self_play(engine, ask, games)
        outcomes, by_entry = (returns - self._middle) / self._radius, tensors.T.tocsr()
        # The curve is never steeper than a line, so a line's step cannot overshoot.
        self._weights = np.zeros((tensors.shape[1], returns.shape[1]))
        with one_blas_thread():
            step = np.linalg.inv((by_entry @ tensors).toarray() + RIDGE * np.eye(tensors.shape[1]))
            for _ in range(SWEEPS):
                values = np.tanh(tensors @ self._weights)
                errors = np.concatenate([outcomes, values])[following] - values
                self._weights += step @ (by_entry @ errors - RIDGE * self._weights)

    def __call__(self, batch: AnyBatch, rows: Array) -> Array:
        return self._middle + self._radius * np.tanh(_in_sight(batch, rows) @ self._weights)


def _in_sight(batch: AnyBatch, rows: Array) -> sparse.csr_array:
    assert isinstance(batch, GameBatch)
    return batch.observe(rows, POSITION, np.full(len(rows), ONLOOKER))


def _self_play(
    engine: Engine, ask: PolicyFunction, games: int
) -> tuple[sparse.csr_array, Array, Array]:
    """The tensor at each chapter's start, what followed it, and each game's returns.

    What followed is a game's number if it ended, and otherwise `games` plus a tensor's number.
    """
    batch = GameBatch(engine, games, skips_forced=True)
    batch.seed(games)
    batch.start(batch.rows)
    rows, count, tensors, chapters = batch.rows, games, [], []
    while len(rows := rows[batch.to_act[rows] != GAME_OVER]):
        tensors.append(_in_sight(batch, rows))
        chapters.append((rows, count + np.arange(len(rows))))
        count += len(rows)
        batch.follow(batch.advance(rows, np.full(len(rows), NO_MOVE), True), ask, True)
    latest, following = np.arange(games), np.empty(count, np.int64)
    for rows, numbers in reversed(chapters):
        following[numbers], latest[rows] = latest[rows], numbers
    return sparse.vstack(tensors, "csr").astype(float), following[games:], batch.returns
