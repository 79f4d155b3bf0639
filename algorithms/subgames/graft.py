"""A policy with one subgame's part replaced."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyspiel

from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.rows import Rows, find_row
from skull_spiel.algorithms.policies.tabular import look_up
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array
from skull_spiel.system.atomic import PathLike


@pickled_by_name
class GraftedPolicy(BatchedPolicy):
    FORMAT, VERSION = "grafted policy", 1

    def __init__(self, stock: BatchedPolicy, rows: Rows) -> None:
        super().__init__(stock.game)
        self._stock, self._rows, self.is_quick = stock, rows, stock.is_quick

    def at_state(self, state: pyspiel.State) -> Sequence[float]:
        actions = len(state.legal_actions())
        if (start := find_row(self._rows, self.key.of(state), actions)) == NOT_FOUND:
            return self._stock.checked_at(state)
        return self._rows.probabilities[start : start + actions].tolist()

    def in_batch(self, batch: AnyBatch, rows: Array) -> Array:
        chances = self._stock.in_batch(batch, rows).astype(float)
        look_up(batch.keys(rows), batch.legal[rows], self._rows, chances)
        return chances

    def write(self, path: PathLike) -> None:
        """The stock's own file goes inside."""
        with tempfile.TemporaryDirectory() as folder:
            self._stock.save(inner := Path(folder, "stock.npz"))
            arrays = {"stock": np.fromfile(inner, np.uint8), **self._rows._asdict()}
        files.save(path, self.FORMAT, self.VERSION, self.game, arrays)

    def __repr__(self) -> str:
        return f"<{len(self._rows.keys):,} states of a subgame, grafted on {self._stock!r}>"
