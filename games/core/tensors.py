"""A tensor as the rules write it: the places of its ones, marked piece after piece."""

import numpy as np

from skull_spiel.games.core.contract import Record, record_type
from skull_spiel.games.core.words import ONLOOKER
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import lowest_bit

MAX_ONES = 4096
_TOO_MANY = f"a tensor may have at most {MAX_ONES} marks"

TENSOR = record_type(offset=np.int64, count=np.int64, ones=(np.int32, MAX_ONES))


@compiled
def mark(tensor: Record, index: int) -> None:
    """Sets one entry of the current row."""
    if tensor.count >= MAX_ONES:
        raise IndexError(_TOO_MANY)
    tensor.ones[tensor.count] = tensor.offset + index
    tensor.count += 1


@compiled
def end_row(tensor: Record, size: int) -> None:
    """Moves on to the next row."""
    tensor.offset += size


@compiled
def one_hot(tensor: Record, index: int, size: int) -> None:
    """A whole row with one entry set, or none if the index is negative."""
    if index >= size:
        raise IndexError("one_hot was given an index past the end of its row")
    if index >= 0:
        mark(tensor, index)
    end_row(tensor, size)


@compiled
def one_hot_viewer(tensor: Record, player: int, players: int) -> None:
    """A whole row that says whose view this is. It is empty for the onlooker."""
    one_hot(tensor, -1 if player == ONLOOKER else player, players)


@compiled
def many_hot(tensor: Record, members: int, size: int) -> None:
    """A whole row that shows a set held as a bit mask."""
    unmarked = np.int64(members)
    while unmarked and lowest_bit(unmarked) < size:
        mark(tensor, lowest_bit(unmarked))
        unmarked ^= 1 << lowest_bit(unmarked)
    end_row(tensor, size)


@compiled
def flag(tensor: Record, is_set: bool) -> None:
    """A row of one entry."""
    one_hot(tensor, 0 if is_set else -1, 1)
