"""A table by action id. Unlike `Rows`, it can be made without knowing the legal actions."""

import functools
import itertools
from collections.abc import Collection, Sequence

import numpy as np
import pyspiel
from scipy.sparse import csr_array

from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.policies import listing
from skull_spiel.algorithms.policies.base import QuickPolicy
from skull_spiel.algorithms.policies.rows import TOLERANCE, Rows
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.algorithms.runtime.keys import KEYS, Key, seal_all
from skull_spiel.algorithms.storage import files
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import Array
from skull_spiel.system.atomic import PathLike


@pickled_by_name
class ListedPolicy(QuickPolicy):
    """By unsealed key: where its actions and their probabilities start. The rest is uniform."""

    FORMAT, VERSION = "policy by action", 1

    def __init__(
        self, game: pyspiel.Game, key: str, arrays: dict[str, Array], strings: Sequence[str] = ()
    ) -> None:
        """`strings` are the states as they were typed, until a walk has found them all."""
        super().__init__(game)
        self._strings = strings
        self.key, self._arrays = KEYS[key], arrays
        parts = arrays["probabilities"], arrays["actions"], arrays["starts"]
        self._table = csr_array(parts, (len(arrays["keys"]), game.num_distinct_actions()))
        self._sealed = functools.cache(self._seal)

    def _seal(self, actions: int) -> tuple[Array, Array]:
        """The keys as they would be with so many legal actions, ascending, and their rows."""
        keys = seal_all(self._arrays["keys"], actions)
        return np.sort(keys), np.argsort(keys)

    def in_batch(self, batch: AnyBatch, rows: Array) -> Array:
        keys, legal = batch.keys(rows, self.key), batch.legal[rows]
        counts = legal.sum(axis=1)
        chances = legal / counts[:, None]
        for count in np.unique(counts).tolist() if self._table.shape[0] else ():
            (known, rows), asked = self._sealed(count), np.flatnonzero(counts == count)
            places = known.searchsorted(keys[asked]).clip(max=len(known) - 1)
            is_found = known[places] == keys[asked]
            chances[asked[is_found]] = self._table[rows[places[is_found]]].toarray()
        for place, action in np.argwhere((chances > 0) & ~legal)[:1].tolist():
            state = batch.text(rows[place], self.key.name)
            raise ValueError(
                f"the table plays the action {action} at {state!r}, where the legal "
                f"actions are {np.flatnonzero(legal[place]).tolist()}"
            )
        return chances

    def tabulate(self, players: Collection[int] | None = None) -> Rows:
        # Our games' strings have been read already, so only a short walk is worth its time.
        if self._strings and histories_within(
            self.game, limits.QUICK if self.is_compiled else limits.LISTED
        ):
            known = set(map(self.key.string, listing.decisions(self.game)))
            for string in itertools.filterfalse(known.__contains__, self._strings):
                raise no_such_state(self.game, self.key, string)
            self._strings = ()
        return super().tabulate(players)

    def write(self, path: PathLike) -> None:
        files.save(path, self.FORMAT, self.VERSION, self.game, self._arrays, {"key": self.key.name})

    @staticmethod
    def read(saved: files.Saved) -> "ListedPolicy":
        arrays = {name: saved.array(name, np.int64) for name in ("keys", "starts", "actions")}
        keys, starts, actions = arrays.values()
        chances = arrays["probabilities"] = saved.array("probabilities", np.float64, actions.shape)
        saved.require(str(saved.facts.get("key")) in KEYS, "its key is unknown")
        is_whole = len(starts) == len(keys) + 1 and (starts[0], starts[-1]) == (0, len(actions))
        saved.require(is_whole and (np.diff(starts) > 0).all(), "a row is out of range")
        is_known = (actions >= 0) & (actions < saved.game.num_distinct_actions())
        saved.require(is_known.all(), "an action is out of range")
        sums = np.add.reduceat(chances, starts[:-1])
        is_sound = (chances >= 0).all() and (abs(sums - 1) < TOLERANCE).all()
        saved.require(is_sound, "its probabilities do not sum to 1")
        return ListedPolicy(saved.game, saved.facts["key"], arrays)

    def __reduce__(self) -> tuple[object, ...]:
        return ListedPolicy, (self.game, self.key.name, self._arrays, self._strings)

    def __repr__(self) -> str:
        game, states = short_name(self.game), self._table.shape[0]
        return f"<policy for {game}: {states:,} states, keyed by {self.key.name}>"


def no_such_state(game: pyspiel.Game, key: Key, typed: object) -> ValueError:
    return ValueError(
        f"{typed!r} is not the {key.name} of a player who is to act in {short_name(game)}. Write "
        f"it as state.{key.name}_string() does; `key` says which kind the strings are"
    )
