"""Looking one choice ahead: each action is played out by a policy, in the same sampled worlds.

The actions share a world's hidden cards and its random numbers, so their differences are measured
far better than their values.
"""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.game_access.compiled_game import hides_nothing
from skull_spiel.algorithms.game_access.traversal import line_of
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.batches import (
    AnyBatch,
    GameBatch,
    PolicyFunction,
    games_a_batch,
)
from skull_spiel.algorithms.runtime.state_batch import batch_of, new_batch
from skull_spiel.algorithms.runtime.worlds import (
    LEAST_LIKELIHOOD,
    information_state_of,
    sample_worlds,
)
from skull_spiel.algorithms.search.chapter_values import ChapterValues
from skull_spiel.algorithms.statistics.estimates import Estimate, RatioTally
from skull_spiel.algorithms.trees.enumerator import StateEnumerator, every_branch, joined
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.snapshot import Snapshot

# Where weights are uneven, up to so many worlds are weighed for each that is played out.
MAX_OVERSAMPLING = 8
# So many uniform moves in compiled code cost about as much as one question to a policy.
RANDOM_MOVES_A_NODE = 30


class Simulations(NamedTuple):
    """A row for each world."""

    log_weights: Array
    # The player's return after each action.
    returns: Array


class LookAhead(ABC):
    """It keeps only what the acting player knows. A subclass draws the worlds that fit that."""

    def __init__(
        self,
        policy: BatchedPolicy,
        player: int,
        seed: int,
        batches: tuple[AnyBatch, AnyBatch],
        guess: ChapterValues | None,
    ) -> None:
        """With `guess`, play stops where a chapter begins, and that gives the players' returns."""
        self._policy = policy
        self._player = player
        self._ask = policy.for_search()
        self._guess = guess
        (self._worlds, self._trials), self._rng = batches, np.random.default_rng(seed)
        self._kept = np.empty(0, np.int64)
        # The work so far: how many times the policy was asked.
        self.nodes = 0

    @abstractmethod
    def _draw(self, count: int) -> tuple[Array, Array]:
        """The rows of from 1 to `count` new worlds, and the logarithms of their weights."""

    def simulate(self, actions: Sequence[int], count: int) -> Simulations:
        """In from 1 to `count` new worlds."""
        self._kept, log_weights = self._draw(
            max(1, min(count, len(self._trials.rows) // len(actions)))
        )
        rows = self._trials.copy_from(self._worlds, self._kept.repeat(len(actions)))
        ask = None if self._policy.is_uniform and not self._guess else self._ask
        returns, nodes = play_out(
            self._trials, rows, np.tile(actions, len(self._kept)), ask, self._guess
        )
        self.nodes += nodes
        return Simulations(log_weights, returns[:, self._player].reshape(-1, len(actions)))

    def state(self, world: int) -> pyspiel.State:
        """One of the latest worlds."""
        return self._worlds.state(self._policy.game, self._kept[world])


def look_ahead(policy: BatchedPolicy, state: pyspiel.State, seed: int) -> LookAhead:
    if engine := compiled_game.engine_if_ours(state.get_game()):
        return ResampledWorlds(policy, compiled_game.snapshot_of(state, engine), seed)
    return ListedWorlds(policy, state, seed)


class ResampledWorlds(LookAhead):
    """In our games."""

    def __init__(
        self,
        policy: BatchedPolicy,
        snapshot: Snapshot,
        seed: int,
        *,
        guess: ChapterValues | None = None,
        batches: tuple[GameBatch, GameBatch] | None = None,
    ) -> None:
        batches = batches or new_batches(snapshot.engine)
        super().__init__(policy, snapshot.to_act, seed, batches, guess)
        self._known, self._oversampling = information_state_of(snapshot, snapshot.to_act), 1.0
        self._sampled = batches[0]

    def _draw(self, count: int) -> tuple[Array, Array]:
        room = len(self._sampled.rows)
        count = max(1, min(count, int(room / self._oversampling)))
        drawn = min(round(count * self._oversampling), room)
        log_weights, asked = sample_worlds(self._sampled, drawn, self._known, self._ask, self._rng)
        self.nodes += asked
        self._oversampling = min(drawn / effective_size(log_weights), MAX_OVERSAMPLING)
        return thin(log_weights, count, self._rng)


class ListedWorlds(LookAhead):
    """Few other games have a resampler, and none says how it draws. So all worlds are listed."""

    def __init__(self, policy: BatchedPolicy, state: pyspiel.State, seed: int) -> None:
        game = state.get_game()
        states, weights = (
            ([state], np.ones(1)) if hides_nothing(game) else _lookalikes(state, policy)
        )
        self._all, self._chances = batch_of(game, states), weights / weights.sum()
        super().__init__(
            policy, state.current_player(), seed, (new_batch(game), new_batch(game)), None
        )

    def _draw(self, count: int) -> tuple[Array, Array]:
        rows = self._worlds.copy_from(
            self._all, self._rng.choice(self._all.rows, count, p=self._chances)
        )
        self._worlds.set_streams(*self._rng.integers(2**63, size=(2, count)))
        return rows, np.zeros(count)


def _lookalikes(state: pyspiel.State, policy: BatchedPolicy) -> tuple[list[pyspiel.State], Array]:
    """The histories in which the player saw the same at each of their turns, and did the same."""
    game, player, history = state.get_game(), state.current_player(), state.history()
    if not game.get_type().provides_information_state_string:
        raise ValueError(f"{game} hides something, and has no information states to say what")
    line = zip(line_of(game, history), history, strict=False)
    done = {
        each.information_state_string(): action
        for each, action in line
        if each.current_player() == player
    }

    def branches(each: pyspiel.State) -> Sequence[tuple[int, float]]:
        if each.current_player() == player:
            action = done.get(each.information_state_string())
            return [(own, 1.0) for own in each.legal_actions() if own == action]
        if not each.is_player_node():
            return every_branch(each)
        return [
            (action, max(chance, LEAST_LIKELIHOOD))
            for action, chance in policy.action_probabilities(each).items()
        ]

    def is_sought(each: pyspiel.State) -> bool:
        return (
            each.current_player() == player
            and each.information_state_string() == state.information_state_string()
        )

    found, visited = [], 0
    for count, worlds in StateEnumerator(game.new_initial_state(), branches, is_sought).walk():
        found.append(worlds)
        if (visited := visited + count) > limits.QUICK:
            raise ValueError(
                f"{game} is not one of skull_spiel's games, so what it hides can be guessed only "
                f"by listing every history that fits. Here that takes over {limits.QUICK:,} steps"
            )
    worlds = joined(found)
    return list(worlds.positions), worlds.chances


def play_out(
    batch: AnyBatch,
    rows: Array,
    actions: Array,
    ask: PolicyFunction | None,
    guess: ChapterValues | None,
) -> tuple[Array, int]:
    """The returns of the first rows after these actions, and the nodes. None plays uniformly."""
    waiting = batch.advance(rows, actions, guess is not None)
    if ask:
        nodes = batch.follow(waiting, ask, guess is not None)
    else:
        nodes = batch.finish_at_random(waiting) // RANDOM_MOVES_A_NODE
    returns = batch.returns[rows]
    if guess and len(unfinished := rows[batch.to_act[rows] != GAME_OVER]):
        returns[unfinished] = guess(batch, unfinished)
    return returns, nodes + len(rows)


def new_batches(engine: Engine) -> tuple[GameBatch, GameBatch]:
    """Room for the worlds, and for playing them out."""
    size = games_a_batch(engine)
    return GameBatch(engine, size), GameBatch(engine, size)


@functools.lru_cache(maxsize=4)
def shared_batches(engine: Engine, thread: int) -> tuple[GameBatch, GameBatch]:
    """Kept for speed. Each thread has its own, so threads can share a bot."""
    return new_batches(engine)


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


class ActionValues:
    def __init__(self) -> None:
        self.simulations = 0
        # Weights are kept as shares of the largest so far, as their squares could underflow.
        self._tally, self._log_unit = RatioTally(), -math.inf

    def add(self, batch: Simulations) -> None:
        log_unit = max(self._log_unit, batch.log_weights.max())
        self._shrink(math.exp(self._log_unit - log_unit))
        weights = np.exp(batch.log_weights - log_unit)[:, None]
        self._tally.add_many(weights * batch.returns, weights)
        self._log_unit = log_unit
        self.simulations += len(weights)

    @property
    def effective_simulations(self) -> float:
        """How many of equal weight would say as much."""
        weights = self._tally.bottoms
        return float(np.sum(weights.total**2 / weights.squares))

    def estimate(self, least: float, most: float) -> Estimate:
        """Each of its figures is an array by action. The returns lie in this range."""
        return self._tally.estimate_within(least, most)

    def _shrink(self, factor: float) -> None:
        self._tally.products *= factor**2
        for sums in (self._tally.tops, self._tally.bottoms):
            sums.total, sums.largest = sums.total * factor, sums.largest * factor
            sums.squares *= factor**2
