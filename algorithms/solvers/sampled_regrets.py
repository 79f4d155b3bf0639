"""A sampling solver whose regrets and current strategy can be read."""

import numpy as np

from skull_spiel.algorithms.policies.tabular import KeyedPolicy, Rows
from skull_spiel.algorithms.solvers.mccfr import Mccfr
from skull_spiel.games.core.contract import Array


class ReadableMccfr(Mccfr):
    def _regrets(self) -> tuple[Array, Array, Array]:
        """Each state's key and number of actions, and all their regrets, end to end."""
        table = self.arrays()
        sizes = table["actions"].astype(np.int64)
        shifts = np.repeat(table["start"] - (np.cumsum(sizes) - sizes), sizes)
        return table["key"], sizes, table["cells"][shifts + np.arange(len(shifts))]

    def regret_rows(self) -> Rows:
        keys, sizes, regrets = self._regrets()
        return Rows.joined(keys, sizes, [regrets])

    def current_policy(self) -> KeyedPolicy:
        keys, sizes, regrets = self._regrets()
        states, weights = np.repeat(np.arange(len(keys)), sizes), regrets.clip(min=0)
        weights += np.bincount(states, weights)[states] == 0
        rows = Rows.joined(keys, sizes, [weights / np.bincount(states, weights)[states]])
        return KeyedPolicy(self._game, rows, self._key)
