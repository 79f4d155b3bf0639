"""A growing hash table of information states, with two numbers for each of their actions."""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array, record_type
from skull_spiel.games.core.options import MAX_OPTIONS
from skull_spiel.games.jit.compiling import compiled, inlined

NOT_FOUND = -1
SLOT = record_type(key=np.int64, start=np.uint32, actions=np.uint32)
INFOSTATES, CELLS, SHIFT = range(3)
MAX_CELLS = 2**32
_FIRST_SIZE = 1 << 10
_SIGN = np.int64(-(2**63))


class Table(NamedTuple):
    # At most half full. A key's top bits choose its slot, so the slots are nearly in key order.
    slots: Array
    # An infostate's first numbers for all its actions, then its second ones.
    cells: Array
    # The infostates and cells in use, and the shift that turns a key into a slot.
    counts: Array

    @property
    def bytes(self) -> int:
        return self.slots.nbytes + self.cells.nbytes


def new_table(slots: int = _FIRST_SIZE, cells: int = _FIRST_SIZE, slot: np.dtype = SLOT) -> Table:
    """`slots` is a power of two. A table without cells may keep other fields beside each key."""
    counts = np.array([0, 0, 65 - slots.bit_length()], np.int64)
    return Table(np.zeros(slots, slot), np.empty(cells), counts)


def with_room(table: Table, infostates: int, cells: int, most_bytes: float) -> Table | None:
    """A table that can take this much more, or None if that would pass `most_bytes`."""
    wanted = 2 * (int(table.counts[INFOSTATES]) + infostates), int(table.counts[CELLS]) + cells
    slots, cells = (
        max(len(now), 1 << (size - 1).bit_length())
        for now, size in zip(table, wanted, strict=False)
    )
    if (slots, cells) == (len(table.slots), len(table.cells)):
        return table
    if (
        slots * table.slots.itemsize + cells * table.cells.itemsize > most_bytes
        or cells > MAX_CELLS
    ):
        return None
    larger = table
    if slots > len(table.slots):
        larger = new_table(slots, 0, table.slots.dtype)._replace(cells=table.cells)
        larger.counts[:SHIFT] = table.counts[:SHIFT]
        _move(table.slots, larger)
    if cells > len(table.cells):
        larger = larger._replace(cells=np.empty(cells))
        larger.cells[: table.counts[CELLS]] = table.cells[: table.counts[CELLS]]
    return larger


def table_arrays(table: Table, prefix: str = "") -> dict[str, Array]:
    used = table.slots[table.slots["key"] != 0]
    arrays = {name: np.ascontiguousarray(used[name]) for name in ("key", "start", "actions")}
    arrays["cells"] = table.cells[: table.counts[CELLS]]
    return {prefix + name: array for name, array in arrays.items()}


def read_table(saved: files.Saved, prefix: str = "") -> Table:
    keys, cells = saved.array(f"{prefix}key", np.int64), saved.array(f"{prefix}cells", np.float64)
    used = np.zeros(len(keys), SLOT)
    used["key"] = keys
    for name in ("start", "actions"):
        used[name] = saved.array(prefix + name, np.uint32, keys.shape)
    ends = used["start"] + 2 * used["actions"].astype(np.int64)
    saved.require((ends <= len(cells)).all() and (keys & 1).all(), "a state is out of range")
    table = with_room(new_table(), len(keys), len(cells) + 2 * MAX_OPTIONS, np.inf)
    assert table is not None
    _move(used, table)
    table.cells[: len(cells)] = cells
    table.counts[:SHIFT] = len(keys), len(cells)
    return table


@inlined
def slot_for(table: Table, key: int) -> int:
    """Where the key is, or would go."""
    slot = np.int64(np.uint64(key ^ _SIGN) >> np.uint64(table.counts[SHIFT]))
    while table.slots[slot].key != key and table.slots[slot].key != 0:
        slot = (slot + 1) & (len(table.slots) - 1)
    return int(slot)


@inlined
def has_room(table: Table, infostates: int, cells: int) -> bool:
    has_slots = 2 * (table.counts[INFOSTATES] + infostates) <= len(table.slots)
    return has_slots and table.counts[CELLS] + cells <= len(table.cells)


@inlined
def find(table: Table, key: int) -> int:
    """Where the infostate's cells start, or `NOT_FOUND`."""
    slot = table.slots[slot_for(table, key)]
    return int(slot.start) if slot.key else NOT_FOUND


@inlined
def find_or_add(table: Table, key: int, actions: int) -> int:
    """The caller has made sure of room."""
    slot = table.slots[slot_for(table, key)]
    if not slot.key:
        slot.key, slot.start, slot.actions = key, table.counts[CELLS], actions
        table.counts[INFOSTATES] += 1
        for cell in range(2 * actions):
            table.cells[table.counts[CELLS] + cell] = 0
        table.counts[CELLS] += 2 * actions
    return int(slot.start)


@compiled
def _move(slots: Array, table: Table) -> None:
    for index in range(len(slots)):
        if slots[index].key:
            table.slots[slot_for(table, slots[index].key)] = slots[index]
