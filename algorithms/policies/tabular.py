"""A policy that is a table."""

from collections.abc import Collection, Sequence

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.rows import FORMAT, NO_ROWS, VERSION, Rows, find_row
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, KEYS, Key
from skull_spiel.algorithms.storage import files
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.foreign_walk import ImperfectRecallError
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled


@pickled_by_name
class KeyedPolicy(BatchedPolicy):
    """A table of probabilities by information state or by observation. The rest is uniform."""

    FORMAT, VERSION = FORMAT, VERSION
    is_quick, gains_from_batches = True, False

    def __init__(
        self, game: pyspiel.Game, rows: Rows = NO_ROWS, key: Key = BY_INFORMATION_STATE
    ) -> None:
        super().__init__(game)
        self.rows, self.key = rows, key

    @property
    def is_uniform(self) -> bool:
        return not len(self.rows.keys)

    def at_state(self, state: pyspiel.State) -> Sequence[float]:
        return self.row(self.key.of(state), len(state.legal_actions()))

    def row(self, key: int, actions: int) -> list[float]:
        if (start := find_row(self.rows, key, actions)) == NOT_FOUND:
            return [1 / actions] * actions
        return self.rows.probabilities[start : start + actions].tolist()

    def lacks(self, batch: AnyBatch, rows: Array) -> Array:
        return self.rows.lacks(batch.keys(rows, self.key))

    def in_batch(self, batch: AnyBatch, rows: Array) -> Array:
        chances = batch.uniform(rows)
        if not self.is_uniform:
            look_up(batch.keys(rows, self.key), batch.legal[rows], self.rows, chances)
        return chances

    def tabulate(self, players: Collection[int] | None = None) -> Rows:
        return self.rows

    def __repr__(self) -> str:
        game = short_name(self.game)
        return f"<policy for {game}: {len(self.rows.keys):,} states, keyed by {self.key.name}>"

    def _repr_html_(self) -> str | None:
        return self.table()._repr_html_() if histories_within(self.game, limits.QUICK) else None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "key": self.key.name}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, key=KEYS[str(state["key"])])

    @staticmethod
    def read(saved: files.Saved) -> "KeyedPolicy":
        saved.require(str(saved.facts.get("key")) in KEYS, "its key is unknown")
        policy = KeyedPolicy(saved.game, Rows.read(saved), KEYS[saved.facts["key"]])
        saved.require(_rows_fit(policy), "a row does not fit its state's legal actions")
        return policy


def _rows_fit(policy: KeyedPolicy) -> bool:
    keys, starts, chances = policy.rows
    if not len(keys):
        return True
    order, lengths = np.argsort(starts), np.empty_like(starts)
    lengths[order] = np.diff(starts[order], append=len(chances))
    if lengths.min() < 2:  # a state without a choice has no row
        return False
    limit = limits.SMALL if policy.is_compiled else limits.INSTANT
    try:
        tree = building.tree_within(policy.game, limit, policy.key)
    except ImperfectRecallError:
        tree = None
    if tree is None:
        return True
    places = np.searchsorted(keys, tree.keys).clip(max=len(keys) - 1)
    return bool((lengths[places] == np.diff(tree.starts))[keys[places] == tree.keys].all())


@compiled
def look_up(keys: Array, legal: Array, table: Rows, chances: Array) -> None:
    """Overwrites the chances of the states that have a row."""
    for number in range(len(keys)):
        actions = 0
        for is_legal in legal[number]:
            actions += is_legal
        place = find_row(table, keys[number], actions)
        if place != NOT_FOUND:
            for action in range(legal.shape[1]):
                if legal[number, action]:
                    chances[number, action] = table.probabilities[place]
                    place += 1
