"""A local best response (Lisý and Bowling, 2017): the best action, if all then follow the policy.

Its games are few, so the *luck* of each is measured, as in AIVAT (Burch and others, 2018).
Play-outs of the true state value every point of a game. A step of chance or of the opponent changes
that value by nothing on average, and the luck is the sum of those changes: the return, less the
start's value and what the response's own choices changed. The response never sees these values.
"""

import functools

import numpy as np

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.batches import NO_MOVE, BatchPlayer, GameBatch
from skull_spiel.algorithms.search.chapter_values import ChapterValues
from skull_spiel.algorithms.search.improvement import improve
from skull_spiel.algorithms.search.lookahead import LookAhead, new_batches, play_out
from skull_spiel.algorithms.search.sensible import sensible_actions
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.system.cores import one_blas_thread

# A search asks the policy about so many times, or this often if the policy answers in Python.
NODES, PYTHON_NODES = 3_000, 400
MOST_SIMULATIONS, TEMPERATURE = 400, 0.001
# Play-outs that stop at the next chapter are short, so it pays to make so many at once.
SHORT_SIMULATIONS = 96
# An action that the policy never takes may still be the best.
LEAST_PRIOR = 1e-3
# The play-outs that value the start of a chapter, and each action at a choice.
START_PLAYOUTS, ACTION_PLAYOUTS = 256, 24
_SEEDS = 2**63


class Searcher:
    """`policy` is the opponent's own, or else a model of it."""

    def __init__(self, policy: BatchedPolicy, is_exact: bool) -> None:
        self.policy, self._engine = policy, engine_of(policy.game)
        # With a model, the opponent's steps would not be worth nothing on average.
        self.measures_luck = is_exact and policy.is_quick
        self._batches, self._game = new_batches(self._engine), GameBatch(self._engine, 1)
        # How often the policy has been asked.
        self.nodes = 0

    @functools.cached_property
    def _guess(self) -> ChapterValues | None:
        if self._engine.definition.secrets_outlive_chapters or not self.measures_luck:
            return None
        return ChapterValues(self._engine, self.policy.for_search())

    @one_blas_thread()
    def play(
        self, seat: int, opponent: BatchPlayer, rng: np.random.Generator
    ) -> tuple[float, float]:
        """One game. Gives the seat's return and its luck."""
        game, row, guess = self._game, self._game.rows, self._guess
        game.set_streams(*rng.integers(_SEEDS, size=(2, 1)))
        game.begin(row)
        earned, action = self._value(seat, rng), NO_MOVE
        while True:
            if len(game.advance(row, np.array([action]), guess is not None)):
                if game.to_act[0] == seat:
                    action = self._search(rng)
                    earned += self._advantage(seat, action, rng)
                else:
                    action = opponent(game, row)[0]
            elif game.to_act[0] == GAME_OVER:
                won = float(game.games.returns[0, seat])
                return won, (won - earned) * self.measures_luck
            elif guess:
                earned, action = (
                    earned + self._value(seat, rng) - guess(game, row)[0, seat],
                    NO_MOVE,
                )

    def _search(self, rng: np.random.Generator) -> int:
        now, definition = self._game.snapshot(0), self._engine.definition
        actions = sensible_actions(now)
        if len(actions) == 1:
            return actions[0]
        seed, nodes = int(rng.integers(_SEEDS)), NODES if self.policy.is_quick else PYTHON_NODES
        ahead = LookAhead(self.policy, now, seed, guess=self._guess, batches=self._batches)
        prior = np.maximum(self._chances()[actions], LEAST_PRIOR)
        half_range = (definition.max_return - definition.min_return) / 2 or 1
        budget = {"simulations": MOST_SIMULATIONS, "nodes": nodes}
        if self._guess:
            budget["first_batch"] = SHORT_SIMULATIONS
        chances = improve(ahead, actions, prior, half_range, TEMPERATURE, **budget)
        self.nodes += ahead.nodes
        return actions[chances.argmax()]

    def _chances(self) -> Array:
        return self.policy.for_search()(self._game, self._game.rows)[0]

    def _value(self, seat: int, rng: np.random.Generator) -> float:
        return (
            self._play_out(seat, np.full((1, START_PLAYOUTS), NO_MOVE), rng).sum() / START_PLAYOUTS
        )

    def _advantage(self, seat: int, action: int, rng: np.random.Generator) -> float:
        """Of this action over the policy's, in the true state."""
        chances = self._chances().astype(float)
        drawn = rng.choice(len(chances), ACTION_PLAYOUTS, p=chances / chances.sum())
        drawn = drawn[drawn != action]
        own, policys = self._play_out(seat, np.array([np.full_like(drawn, action), drawn]), rng)
        return (own - policys).sum() / ACTION_PLAYOUTS

    def _play_out(self, seat: int, actions: Array, rng: np.random.Generator) -> Array:
        """The seat's return after each of these actions. A column shares its random numbers."""
        if not (self.measures_luck and actions.size):
            return np.zeros(actions.shape)
        trials = self._batches[1]
        rows = trials.copy_from(self._game, np.zeros(actions.size, np.int64))
        trials.set_streams(*np.tile(rng.integers(_SEEDS, size=(2, actions.shape[1])), len(actions)))
        returns, nodes = play_out(
            trials, rows, actions.ravel(), self.policy.for_search(), self._guess
        )
        self.nodes += nodes
        return returns[:, seat].reshape(actions.shape)
