"""The response that learns a table, by practice against the opponent's."""

import numpy as np

from skull_spiel.algorithms.responses import q_learning
from skull_spiel.algorithms.responses.belief import BELIEF
from skull_spiel.algorithms.responses.opponent import Opponent
from skull_spiel.algorithms.responses.q_learning import CHOICE, Practice
from skull_spiel.algorithms.responses.response import Response
from skull_spiel.algorithms.runtime import hash_table as tables
from skull_spiel.algorithms.runtime.batches import AnyBatch, GameBatch, in_seats
from skull_spiel.algorithms.runtime.position_stack import new_stack
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.randomness import new_random

# The moves of an iteration's practice: against a table in a large game, or else.
LONG_PRACTICE, PRACTICE = 800_000, 50_000
# Before that, it watches so many moves of an opponent that is no table.
WATCHED_MOVES = 125
# Fixed, so that a run repeats on any machine. Past it the learner adds no more states.
TABLE_BYTES = 600_000_000


class TabularResponse(Response):
    spec, name = "tabular", "learned"

    def __init__(self, opponent: Opponent, sides: Array, seed: int) -> None:
        super().__init__(opponent, sides, seed)
        definition, known = opponent.engine.definition, opponent.as_table()
        self._table, self._is_watching = tables.new_table(), known is not opponent.policy
        self._practice = Practice(
            np.array([new_random(seed)]),
            new_stack(opponent.engine),
            np.zeros(definition.max_decisions + 1, CHOICE),
            np.zeros(definition.players, BELIEF),
            known.rows,
            known.key,
            opponent.key,
        )
        self._watched = GameBatch(opponent.engine, len(sides), skips_forced=True)
        self._watched.seed(seed)
        # For each batch that it plays in: which deal each game's beliefs are of, and those.
        self._beliefs: dict[AnyBatch, tuple[Array, Array]] = {}

    @staticmethod
    def suits(opponent: Opponent) -> bool:
        """It cannot practise against a large game's network in compiled code."""
        return not (opponent.policy and opponent.policy.gains_from_batches)

    def train(self) -> None:
        opponent, batch, watched = self.opponent, self._watched, 0
        while self._is_watching and watched < WATCHED_MOVES:
            batch.start(batch.rows)
            batch.play_out(batch.rows, in_seats(self.sides, self, opponent.watched))
            watched += batch.statuses["moves"].sum()
        practice = self._practice._replace(rows=opponent.as_table().rows)
        moves = PRACTICE if opponent.is_small or self._is_watching else LONG_PRACTICE
        for side in self.sides:
            room = tables.with_room(self._table, PRACTICE, 8 * PRACTICE, TABLE_BYTES)
            self._table = room or self._table
            q_learning.practise(
                opponent.engine.record, practice, side, self._table, moves // len(self.sides)
            )

    def __call__(self, batch: AnyBatch, rows: Array) -> Array:
        """Where it knows no better, it plays as the opponent would."""
        assert isinstance(batch, GameBatch)
        if batch not in self._beliefs:
            self._beliefs[batch] = np.zeros(len(batch.rows)), np.zeros(batch.returns.shape, BELIEF)
        (deals, beliefs), actions = self._beliefs[batch], self.opponent.as_table().play(batch, rows)
        beliefs[deals != batch.statuses["deals"]], deals[:] = 0, batch.statuses["deals"]
        q_learning.choose(
            batch.engine.record, self._practice, self._table, batch.games, rows, beliefs, actions
        )
        return actions
