"""Whom a response plays against, and a table of how they have been seen to play.

Responses practise and search against that table in compiled code, far faster than against a bot.
They are scored against the opponent itself, so a poor table only weakens the bound.
"""

import functools

import numpy as np

from skull_spiel.algorithms.bots.batched import BatchedEntrant
from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.algorithms.runtime.keys import Key
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import Array

# A state's first guess counts as this many moves: a policy's own answer, or else uniform play.
ANSWER_WEIGHT, UNIFORM_WEIGHT = 20.0, 0.5
MAX_STATES = 500_000
# The table is made again when the moves seen have grown by this factor.
GROWTH = 1.05


class Opponent:
    """A batch player."""

    def __init__(self, entrant: Entrant, seed: int) -> None:
        self.game, self.engine, self._seed = entrant.game, engine_of(entrant.game), seed
        self.entrant, self.policy = entrant, entrant.policy
        # A table plays fastest, and only in a small game do information states come up often.
        self.is_small = histories_within(self.game, limits.SMALL) is not None
        if self.is_small and self.policy:
            self.policy = KeyedPolicy(self.game, self.policy.tabulate(), self.policy.key)
        self.is_quick = self.policy is not None and self.policy.is_quick
        # What a response and the table tell states apart by.
        self.key, self.moves = Key(perfect_recall=self.is_small), 0
        self._starts: dict[int, int] = {}
        self._counts: list[float] = []
        self._table, self._seen, self._seen_in_table = KeyedPolicy(self.game, key=self.key), 0, 0

    @functools.cached_property
    def _bots(self) -> BatchedEntrant:
        return BatchedEntrant(self.entrant, self._seed)

    def __call__(self, batch: AnyBatch, rows: Array) -> Array:
        self.moves += len(rows)
        return self.policy.play(batch, rows) if self.policy else self.watched(batch, rows)

    def watched(self, batch: AnyBatch, rows: Array) -> Array:
        """Its moves, which also go into the table."""
        guesses = UNIFORM_WEIGHT * batch.uniform(rows)
        if self.policy:
            chances = self.policy.probabilities(batch, rows)
            actions, guesses = batch.draw(rows, chances), ANSWER_WEIGHT * chances
        else:
            actions = self._bots(batch, rows)
        seen = zip(
            batch.keys(rows, self.key).tolist(), batch.legal[rows], actions, guesses, strict=True
        )
        for key, legal, action, guess in seen:
            if key not in self._starts and len(self._starts) < MAX_STATES:
                self._starts[key] = len(self._counts)
                self._counts += guess[legal].tolist()
            if key in self._starts:
                self._counts[self._starts[key] + legal[:action].sum()] += 1
        self._seen += len(rows)
        return actions

    def as_table(self) -> KeyedPolicy:
        if isinstance(self.policy, KeyedPolicy):
            return self.policy
        if self._seen > GROWTH * self._seen_in_table:
            counts, starts = np.array(self._counts), np.array(list(self._starts.values()))
            totals = np.add.reduceat(counts, starts).repeat(np.diff(starts, append=len(counts)))
            rows = Rows.sorted(np.array(list(self._starts), np.int64), starts, counts / totals)
            self._table, self._seen_in_table = KeyedPolicy(self.game, rows, self.key), self._seen
        return self._table
