"""A table of how an opponent that plays in Python has been seen to play.

The responses practise and search against it in compiled code, far faster than against the
opponent. They are scored against the opponent itself, so a poor model only weakens the bound.
"""

from collections.abc import Callable, Sequence

import numpy as np

from skull_spiel.algorithms.policies.rows import NO_ROWS, Rows
from skull_spiel.algorithms.runtime.keys import Key

# A state's first guess counts as this many moves: a policy's own answer, or else uniform play.
ANSWER_WEIGHT, UNIFORM_WEIGHT = 20.0, 0.5
MAX_STATES = 500_000
# The table is made again when the moves seen have grown by this factor.
GROWTH = 1.05


class OpponentModel:
    def __init__(self, key: Key) -> None:
        """Keyed by information state, which is exact, or by observation, which generalises."""
        self.key = key
        self._starts: dict[int, int] = {}
        self._counts: list[float] = []
        self._rows, self._moves, self._moves_in_rows = NO_ROWS, 0, 0

    def observe(
        self,
        key: int,
        actions: list[int],
        action: int,
        answer: Callable[[], Sequence[float]] | None = None,
    ) -> None:
        if len(actions) < 2:
            return
        if key not in self._starts:
            if len(self._starts) == MAX_STATES:
                return
            guess = [UNIFORM_WEIGHT / len(actions)] * len(actions)
            self._starts[key] = len(self._counts)
            self._counts += [ANSWER_WEIGHT * each for each in answer()] if answer else guess
        self._counts[self._starts[key] + actions.index(action)] += 1
        self._moves += 1

    def rows(self) -> Rows:
        if self._moves > GROWTH * self._moves_in_rows:
            counts, starts = np.array(self._counts), np.array(list(self._starts.values()))
            totals = np.add.reduceat(counts, starts).repeat(np.diff(starts, append=len(counts)))
            self._rows = Rows.sorted(
                np.array(list(self._starts), np.int64), starts, counts / totals
            )
            self._moves_in_rows = self._moves
        return self._rows
