"""The luck of a finished game, as in AIVAT (Burch and others, 2018).

Play-outs of the true state value every point of a game. A step of chance or of the opponent changes
that value by nothing on average, and the luck is the sum of those changes: the return, less the
start's value and what the response's own choices changed.
"""

import threading
from collections.abc import Sequence

import numpy as np

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.batch_kernels import NO_MOVE
from skull_spiel.algorithms.search.chapter_values import values_under
from skull_spiel.algorithms.search.lookahead import play_out, shared_batches
from skull_spiel.games.core.contract import CHANCE, Array
from skull_spiel.games.core.words import CHAPTER_MARK

# The play-outs that value the start of a chapter, and each action at a choice.
START_PLAYOUTS, ACTION_PLAYOUTS = 256, 24
_SEEDS = 2**63


class Luck:
    """`policy` is the opponent's own, and `side` marks the seats that respond."""

    def __init__(self, policy: BatchedPolicy, side: Array, seeds: Sequence[int]) -> None:
        self._ask, self._guess, self._side = policy.for_search(), values_under(policy), side
        self._game, self._trials = shared_batches(engine_of(policy.game), threading.get_ident())
        self._rng, self.nodes = np.random.default_rng(seeds), 0

    def of(self, history: Array, won: float) -> float:
        game, row, earned, chapters = self._game, self._game.rows[:1], 0.0, 0
        for step, action in enumerate(history):
            game.replay(0, history[:step])
            chapters, before = game.snapshot(0).log.tolist().count(CHAPTER_MARK), chapters
            if not step or (self._guess and chapters > before):
                earned += self._play_out(np.full((1, START_PLAYOUTS), NO_MOVE)).mean()
                earned -= (
                    self._guess(game, row)[0, self._side].mean() if step and self._guess else 0
                )
            if game.to_act[0] != CHANCE and self._side[game.to_act[0]]:
                earned += self._advantage(action)
        return won - earned

    def _advantage(self, action: int) -> float:
        """Of this action over the policy's, in the true state."""
        game, row = self._game, self._game.rows[:1]
        game.play(row, np.array([NO_MOVE]))  # which lists the legal actions
        if game.legal[0].sum() == 1:
            return 0.0
        chances = self._ask(game, row)[0].astype(float)
        drawn = self._rng.choice(len(chances), ACTION_PLAYOUTS, p=chances / chances.sum())
        if not len(drawn := drawn[drawn != action]):
            return 0.0
        own, policys = self._play_out(np.array([np.full_like(drawn, action), drawn]))
        return (own - policys).sum() / ACTION_PLAYOUTS

    def _play_out(self, actions: Array) -> Array:
        """The side's return after each of these actions. A column shares its random numbers."""
        trials, streams = self._trials, self._rng.integers(_SEEDS, size=(2, actions.shape[1]))
        rows = trials.copy_from(self._game, np.zeros(actions.size, np.int64))
        trials.set_streams(*np.tile(streams, len(actions)))
        returns, nodes = play_out(trials, rows, actions.ravel(), self._ask, self._guess)
        self.nodes += nodes
        return returns[:, self._side].mean(axis=1).reshape(actions.shape)
