"""A table of probabilities as plain arrays, and its file."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyspiel
from numpy.typing import ArrayLike

from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.keys import Key
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.system.atomic import PathLike

FORMAT, VERSION = "policy", 1
# How far a policy's probabilities may be from summing to 1.
TOLERANCE = 1e-6
# Each guess at a key's place leaves about the square root of the distance to it.
GUESSES = 3


@pickled_by_name
class Rows(NamedTuple):
    """For each key, ascending, where its probabilities start. They follow the legal actions."""

    keys: Array
    starts: Array
    probabilities: Array

    @staticmethod
    def sorted(keys: Array, starts: Array, probabilities: Array) -> "Rows":
        order = np.argsort(keys)
        return Rows(keys[order], starts[order].astype(np.int64), probabilities)

    @staticmethod
    def joined(keys: ArrayLike, sizes: ArrayLike, probabilities: Iterable[Array]) -> "Rows":
        """From keys in any order, each with so many of the probabilities, which come in parts."""
        starts = np.cumsum(sizes, dtype=np.int64) - np.asarray(sizes, np.int64)
        return Rows.sorted(np.array(keys, np.int64), starts, np.concatenate([[], *probabilities]))

    def lacks(self, keys: Array) -> Array:
        """Whether each of these keys has no row."""
        return self.keys.searchsorted(keys) == self.keys.searchsorted(keys, side="right")

    @staticmethod
    def read(saved: files.Saved) -> "Rows":
        keys, chances = saved.array("keys", np.int64), saved.array("probabilities", np.float64)
        starts = saved.array("starts", np.int64, keys.shape)
        saved.require((keys[1:] >= keys[:-1]).all(), "its keys are out of order")
        saved.require(((starts >= 0) & (starts < len(chances))).all(), "a row is out of range")
        sums = np.add.reduceat(chances, np.sort(starts)) if len(starts) else np.empty(0)
        is_sound = (chances >= 0).all() and (abs(sums - 1) < TOLERANCE).all()
        saved.require(is_sound, "its probabilities do not sum to 1")
        return Rows(keys, starts, chances)

    def save(self, path: PathLike, game: pyspiel.Game, key: Key) -> None:
        files.save(path, FORMAT, VERSION, game, self._asdict(), {"key": key.name})


NO_ROWS = Rows(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


@inlined
def place_of(keys: Array, key: int) -> int:
    """Interpolation search. Keys are hashes, so they lie evenly, and a few guesses come close."""
    last = len(keys) - 1
    if last < 0:
        return NOT_FOUND
    place, density = 0, last / (float(keys[last]) - float(keys[0]) + 1)
    for _ in range(GUESSES):
        place = int(min(max(place + (float(key) - float(keys[place])) * density + 0.5, 0), last))
    while place > 0 and keys[place] > key:
        place -= 1
    while place < last and keys[place] < key:
        place += 1
    return place if keys[place] == key else NOT_FOUND


@compiled
def find_row(rows: Rows, key: int, actions: int) -> int:
    """Where this state's probabilities start, or `NOT_FOUND`."""
    place = place_of(rows.keys, key)
    if place == NOT_FOUND:
        return NOT_FOUND
    start, total = rows.starts[place], 0.0
    for index in range(start, min(start + actions, len(rows.probabilities))):
        total += rows.probabilities[index]
    # A key does not reveal its number of actions, so in a large game a short row shows only here.
    if start + actions > len(rows.probabilities) or abs(total - 1) > TOLERANCE:
        raise ValueError("the policy is damaged: a row does not fit its state's legal actions")
    return start
