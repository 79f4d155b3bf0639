"""A local best response (Lisý and Bowling, 2017): the best action, if all then play as usual."""

import threading

import numpy as np

from skull_spiel.algorithms.bots.entrants import SEED_BITS
from skull_spiel.algorithms.responses.opponent import Opponent
from skull_spiel.algorithms.responses.response import Response
from skull_spiel.algorithms.runtime.batches import AnyBatch, GameBatch
from skull_spiel.algorithms.search.chapter_values import values_under
from skull_spiel.algorithms.search.improvement import FIRST_BATCH, improve
from skull_spiel.algorithms.search.lookahead import ResampledWorlds, shared_batches
from skull_spiel.algorithms.search.sensible import sensible_actions
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.randomness import below

# A search asks the policy about so many times, or this often if the policy answers in Python.
NODES, PYTHON_NODES = 3_000, 400
# The work of a question in Python; and in a small game, whose searches are short.
PYTHON_WORK, SMALL_GAME_WORK = 30, 10
MOST_SIMULATIONS, TEMPERATURE = 400, 0.001
# Play-outs that stop at the next chapter are short, so it pays to make so many at once.
SHORT_SIMULATIONS = 96
# An action that the policy never takes may still be the best.
LEAST_PRIOR = 1e-3


class SearchResponse(Response):
    spec, name, training_share, is_slow = "search", "searched", 0.15, True

    @staticmethod
    def suits(opponent: Opponent) -> bool:
        return not opponent.is_small

    def __call__(self, batch: AnyBatch, rows: Array) -> Array:
        assert isinstance(batch, GameBatch)
        return np.array([self._search(batch, row) for row in rows.tolist()])

    def _search(self, batch: GameBatch, row: int) -> int:
        opponent, now = self.opponent, batch.snapshot(row)
        if len(actions := sensible_actions(now)) == 1:
            return actions[0]
        policy, definition = opponent.policy or opponent.as_table(), opponent.engine.definition
        # The players' random numbers say nothing of the cards.
        seed = below(batch.statuses[row]["players"], 2**SEED_BITS)
        guess = values_under(policy) if opponent.is_quick else None
        batches = shared_batches(opponent.engine, threading.get_ident())
        ahead = ResampledWorlds(policy, now, seed, guess=guess, batches=batches)
        chances = improve(
            ahead,
            actions,
            np.maximum(policy.for_search()(batch, np.array([row]))[0, actions], LEAST_PRIOR),
            (definition.max_return - definition.min_return) / 2 or 1,
            TEMPERATURE,
            simulations=MOST_SIMULATIONS,
            nodes=NODES if policy.is_quick else PYTHON_NODES,
            first_batch=SHORT_SIMULATIONS if guess else FIRST_BATCH,
        )
        self.work += ahead.nodes * (
            SMALL_GAME_WORK if opponent.is_small else 1 if policy.is_quick else PYTHON_WORK
        )
        return actions[chances.argmax()]
