"""A tensor as the rules write it: the places of its ones, marked piece after piece."""

import numpy as np

from skull_spiel.games.core.contract import Record, record_type
from skull_spiel.games.jit.compiling import compiled

MAX_MARKS = 4096

TENSOR = record_type(offset=np.int64, count=np.int64, marks=(np.int32, MAX_MARKS))


@compiled
def mark(tensor: Record, index: int) -> None:
    """Sets one entry of the current row."""
    tensor.marks[tensor.count] = tensor.offset + index
    tensor.count += 1


@compiled
def end_row(tensor: Record, size: int) -> None:
    tensor.offset += size


@compiled
def one_hot(tensor: Record, index: int, size: int) -> None:
    """A whole row with one entry set, or none if the index is negative."""
    if index >= 0:
        mark(tensor, index)
    end_row(tensor, size)


@compiled
def many_hot(tensor: Record, members: int, size: int) -> None:
    """A whole row that shows a set held as a bit mask."""
    for index in range(size):
        if members >> index & 1:
            mark(tensor, index)
    end_row(tensor, size)


@compiled
def flag(tensor: Record, is_set: bool) -> None:
    """A row of one entry."""
    one_hot(tensor, 0 if is_set else -1, 1)
