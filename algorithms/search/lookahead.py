"""Looking one choice ahead: each action is played out by a policy, in the same sampled worlds.

The actions share a world's hidden cards and its random numbers, so their differences are measured
far better than their values.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
import pyspiel

from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.batches import (
    GameBatch,
    PolicyFunction,
    games_a_batch,
    state_after,
)
from skull_spiel.algorithms.runtime.sampled_worlds import information_state_of
from skull_spiel.algorithms.runtime.weighted_worlds import sample_worlds
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.snapshot import Snapshot

# Where weights are uneven, up to so many worlds are weighed for each that is played out.
MAX_OVERSAMPLING = 8
# So many uniform moves in compiled code cost about as much as one question to a policy.
RANDOM_MOVES_A_NODE = 30

# The players' expected returns, in these games, where a chapter has just begun.
Guess: TypeAlias = Callable[[GameBatch, Array], Array]


class Simulations(NamedTuple):
    """A row for each world."""

    log_weights: Array
    # The player's return after each action.
    returns: Array


class Simulator(Protocol):
    # The work so far: how many times the policy was asked.
    nodes: int

    def simulate(self, actions: Sequence[int], count: int) -> Simulations:
        """In from 1 to `count` new worlds."""

    def state(self, world: int) -> pyspiel.State:
        """One of the latest worlds."""


class LookAhead:
    """A `Simulator` for one of our games. It keeps only what the acting player knows."""

    def __init__(
        self,
        policy: BatchedPolicy,
        snapshot: Snapshot,
        seed: int,
        *,
        guess: Guess | None = None,
        batches: tuple[GameBatch, GameBatch] | None = None,
    ) -> None:
        """With `guess`, play stops where a chapter begins, and that gives the players' returns."""
        self._game, self._known = policy.game, information_state_of(snapshot, snapshot.to_act)
        self._ask, self._is_uniform, self._guess = (
            policy.for_search(),
            policy.is_uniform and not guess,
            guess,
        )
        self._worlds, self._trials = batches or new_batches(snapshot.engine)
        self._rng, self._oversampling = np.random.default_rng(seed), 1.0
        self._kept = np.empty(0, np.int64)
        self.nodes = 0

    def simulate(self, actions: Sequence[int], count: int) -> Simulations:
        room = len(self._worlds.rows)
        count = max(1, min(count, room // len(actions), int(room / self._oversampling)))
        drawn = min(round(count * self._oversampling), room)
        log_weights, asked = sample_worlds(self._worlds, drawn, self._known, self._ask, self._rng)
        self.nodes += asked
        self._oversampling = min(drawn / effective_size(log_weights), MAX_OVERSAMPLING)
        self._kept, log_weights = thin(log_weights, count, self._rng)
        returns = self._play_out(self._kept.repeat(len(actions)), np.tile(actions, count))
        return Simulations(log_weights, returns.reshape(count, len(actions)))

    def state(self, world: int) -> pyspiel.State:
        return state_after(self._game, self._worlds.history(self._kept[world]))

    def _play_out(self, worlds: Array, actions: Array) -> Array:
        rows, ask = (
            self._trials.copy_from(self._worlds, worlds),
            None if self._is_uniform else self._ask,
        )
        returns, nodes = play_out(self._trials, rows, actions, ask, self._guess)
        self.nodes += nodes
        return returns[:, self._known.player]


def play_out(
    batch: GameBatch, rows: Array, actions: Array, ask: PolicyFunction | None, guess: Guess | None
) -> tuple[Array, int]:
    """The returns of the first rows after these actions, and the nodes. None plays uniformly."""
    waiting = batch.advance(rows, actions, guess is not None)
    if ask:
        nodes = batch.follow(waiting, ask, guess is not None)
    else:
        nodes = batch.finish_at_random(waiting) // RANDOM_MOVES_A_NODE
    returns = batch.games.returns[rows]
    if guess and len(unfinished := rows[batch.to_act[rows] != GAME_OVER]):
        returns[unfinished] = guess(batch, unfinished)
    return returns, nodes + len(rows)


def new_batches(engine: Engine) -> tuple[GameBatch, GameBatch]:
    """Room for the worlds, and for playing them out."""
    size = games_a_batch(engine)
    return GameBatch(engine, size), GameBatch(engine, size)


def as_weights(log_weights: Array) -> Array:
    """Scaled so that the largest is 1."""
    return np.exp(log_weights - log_weights.max())


def effective_size(log_weights: Array) -> float:
    """How many samples of equal weight would say as much (Kish, 1965)."""
    weights = as_weights(log_weights)
    return float(weights.sum() ** 2 / (weights @ weights))


def thin(log_weights: Array, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Keeps so many samples, without bias (Fearnhead and Clifford, 2003), and weighs them anew.

    Those above a threshold are all kept. A lighter one is kept with the probability of its weight
    over the threshold, and then weighs as much as the threshold.
    """
    if count == len(log_weights):
        return np.arange(count), log_weights
    weights = np.maximum(as_weights(log_weights), np.finfo(float).tiny)
    order = np.argsort(-weights, kind="stable")
    # By the number of samples that are kept for certain.
    thresholds = np.cumsum(weights[order[::-1]])[::-1][:count] / np.arange(count, 0, -1)
    certain = int(np.argmax(weights[order[:count]] <= thresholds))
    others, threshold = np.sort(order[certain:]), thresholds[certain]
    marks = (rng.random() + np.arange(count - certain)) * threshold
    drawn = np.cumsum(weights[others]).searchsorted(marks).clip(max=len(others) - 1)
    kept = np.concatenate([order[:certain], others[drawn]])
    return kept, np.log(np.maximum(weights[kept], threshold)) + log_weights.max()
