"""Lines on a board: the walks that go straight on or diagonally, and the sets of cells that win."""

from collections.abc import Iterator
from typing import NamedTuple

from skull_spiel.games.piskvorky.board import SIDES, Board, Cell, Edge, Join, turned

# The steps that make one advance. North then west and west then north are the two diagonal rules,
# which part company beside a hole and at a corner where other than four cells meet.
Frame = tuple[int, ...]
FRAMES: tuple[Frame, ...] = (
    *((heading,) for heading in SIDES),
    *((heading, turned(heading, turn)) for heading in SIDES for turn in (-1, 1)),
)


class Walk(NamedTuple):
    # The cells of the line, in order.
    cells: tuple[Cell, ...]
    # Every edge crossed: one between two cells of a straight line, and two on a diagonal.
    steps: tuple[Join, ...]


class _Advance(NamedTuple):
    cell: Cell
    frame: Frame
    steps: tuple[Join, ...]


def _advance(board: Board, cell: Cell, frame: Frame) -> _Advance | None:
    """The next cell of a line and its frame there, or None at a wall."""
    steps = []
    for leg in range(len(frame)):
        join = board.joins.get(Edge(cell, frame[leg]))
        if join is None:
            return None
        cell, frame = join.entry.cell, tuple(map(join.carry, frame))
        steps.append(join)
    return _Advance(cell, frame, tuple(steps))


def walks(board: Board, line: int) -> Iterator[Walk]:
    """Every walk over `line` different cells. Each line comes up once from either end."""
    advances = {
        (cell, frame): _advance(board, cell, frame) for cell in board.cells for frame in FRAMES
    }
    for cell, frame in advances:
        cells, steps = [cell], list[Join]()
        while len(cells) < line and (ahead := advances[cell, frame]):
            cell, frame = ahead.cell, ahead.frame
            cells.append(cell)
            steps += ahead.steps
        if len(set(cells)) == line:
            yield Walk(tuple(cells), tuple(steps))


def winning_walks(board: Board, line: int) -> list[Walk]:
    """One walk for each winning set. A set's number, everywhere, is its index here."""
    first_found: dict[frozenset[Cell], Walk] = {}
    for walk in walks(board, line):
        first_found.setdefault(frozenset(walk.cells), walk)
    return list(first_found.values())
