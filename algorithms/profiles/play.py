"""Games in which everyone follows one policy, as fast as that policy and that game allow."""

import random
from collections.abc import Sequence

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import engine_of, is_ours
from skull_spiel.algorithms.game_access.traversal import random_action, random_playouts
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.batches import NO_MOVE, GameBatch, games_a_batch, state_after
from skull_spiel.games.core.contract import Array

_SEED_BITS = 64


class Play:
    def __init__(self, policy: BatchedPolicy, seed: int) -> None:
        self.game, self.policy, self._rng = policy.game, policy, random.Random(seed)

    def games(self, count: int) -> list[pyspiel.State]:
        """Finished ones."""
        return [self._finished(self.game.new_initial_state()) for _ in range(count)]

    def returns_after(self, histories: Sequence[Sequence[int]], copies: int) -> Array:
        """Player 0's return in so many independent continuations of each history."""
        at_random = random_playouts(self.game, self._rng)
        returns = np.empty((len(histories), copies))
        for row, history in zip(returns, histories, strict=True):
            state = self.game.new_initial_state()
            for action in history:
                state.apply_action(action)
            if self.policy.is_uniform:
                row[:] = [at_random(state)[0] for _ in row]
            else:
                row[:] = [self._finished(state.clone()).returns()[0] for _ in row]
        return returns

    def _finished(self, state: pyspiel.State) -> pyspiel.State:
        while not state.is_terminal():
            if state.is_chance_node() or self.policy.is_uniform:
                state.apply_action(random_action(state, self._rng))
            else:
                chances = self.policy.action_probabilities(state)
                state.apply_action(self._rng.choices(list(chances), list(chances.values()))[0])
        return state


class BatchedPlay(Play):
    def __init__(self, policy: BatchedPolicy, seed: int) -> None:
        super().__init__(policy, seed)
        engine = engine_of(self.game)
        self._starts, self._batch = (GameBatch(engine, games_a_batch(engine)) for _ in range(2))

    def games(self, count: int) -> list[pyspiel.State]:
        batch, states = self._batch, list[pyspiel.State]()
        while len(rows := batch.rows[: count - len(states)]):
            batch.begin(rows)
            batch.follow(self._shuffled(rows), self.policy.in_batch)
            states += [state_after(self.game, batch.history(row)) for row in rows]
        return states

    def returns_after(self, histories: Sequence[Sequence[int]], copies: int) -> Array:
        batch, returns, size = self._batch, [np.empty(0)], len(self._batch.rows) // copies
        for first in range(0, len(histories), size):
            for row, history in enumerate(part := histories[first : first + size]):
                self._starts.replay(row, history)
            rows = batch.copy_from(self._starts, np.arange(len(part)).repeat(copies))
            waiting = self._shuffled(rows)
            if self.policy.is_uniform:
                batch.finish_at_random(waiting)
            else:
                batch.follow(waiting, self.policy.in_batch)
            returns.append(batch.games.returns[rows, 0])
        return np.concatenate(returns).reshape(-1, copies)

    def _shuffled(self, rows: Array) -> Array:
        """Gives the games new random numbers, and plays on to their first choices."""
        self._batch.seed(self._rng.getrandbits(_SEED_BITS))
        return self._batch.advance(rows, np.full(len(rows), NO_MOVE))


def play_by(policy: BatchedPolicy, seed: int) -> Play:
    return (BatchedPlay if is_ours(policy.game) and policy.is_quick else Play)(policy, seed)
