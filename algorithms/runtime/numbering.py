"""Numbers a batch's keys as they are first met, so that a table can be a plain array."""

import math

import numpy as np

from skull_spiel.algorithms.runtime.hash_table import (
    INFOSTATES,
    Table,
    new_table,
    slot_for,
    with_room,
)
from skull_spiel.games.core.contract import Array, record_type
from skull_spiel.games.jit.compiling import compiled

NUMBERED = record_type(key=np.int64, number=np.int64)


class Numbering:
    def __init__(self, actions: int) -> None:
        self._table = new_table(cells=0, slot=NUMBERED)
        # By number, with room to spare.
        self._keys, self._legal = np.empty(0, np.int64), np.empty((0, actions), bool)

    def __len__(self) -> int:
        return int(self._table.counts[INFOSTATES])

    def numbers_of(self, keys: Array, legal: Array) -> Array:
        self._table = with_room(self._table, len(keys), 0, math.inf) or self._table
        if (room := len(self) + len(keys)) > len(self._keys):
            self._keys, self._legal = (
                np.concatenate([each, np.empty((room, *each.shape[1:]), each.dtype)])
                for each in (self._keys, self._legal)
            )
        numbers = np.empty(len(keys), np.int64)
        _number(self._table, keys, legal, numbers, self._keys, self._legal)
        return numbers

    def first(self, count: int) -> tuple[Array, Array]:
        """So many keys, and the mask of each one's actions."""
        return self._keys[:count], self._legal[:count]


@compiled
def _number(
    table: Table, keys: Array, legal: Array, numbers: Array, known: Array, known_legal: Array
) -> None:
    for row in range(len(keys)):
        slot = table.slots[slot_for(table, keys[row])]
        if not slot.key:
            slot.key, slot.number = keys[row], table.counts[INFOSTATES]
            table.counts[INFOSTATES] += 1
            known[slot.number] = keys[row]
            for action in range(legal.shape[1]):
                known_legal[slot.number, action] = legal[row, action]
        numbers[row] = slot.number
