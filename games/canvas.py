"""The canvas on which the rules mark a tensor's ones, piece after piece."""

import numpy as np

from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import Record, record_type

MAX_MARKS = 4096

CANVAS = record_type(offset=np.int64, count=np.int64, marks=(np.int32, MAX_MARKS))


@compiled
def mark(canvas: Record, index: int) -> None:
    """Sets one entry of the current row."""
    canvas.marks[canvas.count] = canvas.offset + index
    canvas.count += 1


@compiled
def end_row(canvas: Record, size: int) -> None:
    canvas.offset += size


@compiled
def one_hot(canvas: Record, index: int, size: int) -> None:
    """A whole row with one entry set, or none if the index is negative."""
    if index >= 0:
        mark(canvas, index)
    end_row(canvas, size)


@compiled
def many_hot(canvas: Record, members: int, size: int) -> None:
    """A whole row that shows a set held as a bit mask."""
    for index in range(size):
        if members >> index & 1:
            mark(canvas, index)
    end_row(canvas, size)


@compiled
def flag(canvas: Record, is_set: bool) -> None:
    """A row of one entry."""
    one_hot(canvas, 0 if is_set else -1, 1)
