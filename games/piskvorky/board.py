"""A board: cells on a grid, and the tunnels that join their border edges."""

from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import NamedTuple

# Columns are named by letters.
MAX_SIDE = len(ascii_lowercase)
MAX_CELLS = MAX_SIDE**2

# A cell's sides, clockwise. They are also the directions in which one can head.
NORTH, EAST, SOUTH, WEST = SIDES = range(4)
SIDE_NAMES = "NESW"
_OFFSETS = (-1, 0), (0, 1), (1, 0), (0, -1)

HANDLE, CROSS_CAP = "-", "~"


def turned(direction: int, quarters: int) -> int:
    """The direction after this many quarter turns clockwise."""
    return (direction + quarters) % len(SIDES)


def opposite(direction: int) -> int:
    return turned(direction, 2)


class Cell(NamedTuple):
    """Counted from 0 at the top left, so cells sort in the order of their actions."""

    row: int
    col: int

    def __str__(self) -> str:
        return f"{ascii_lowercase[self.col]}{self.row + 1}"


class Edge(NamedTuple):
    cell: Cell
    side: int

    def __str__(self) -> str:
        return f"{self.cell}{SIDE_NAMES[self.side]}"

    def facing(self) -> "Edge":
        """The same edge as a side of the next square of the grid, which need not be a cell."""
        down, right = _OFFSETS[self.side]
        return Edge(Cell(self.cell.row + down, self.cell.col + right), opposite(self.side))


class Join(NamedTuple):
    """Two edges glued together: a tunnel, or the line between two neighbours on the grid."""

    exit: Edge
    entry: Edge
    is_cross_cap: bool = False

    def __str__(self) -> str:
        return f"{self.exit}{CROSS_CAP if self.is_cross_cap else HANDLE}{self.entry}"

    def backwards(self) -> "Join":
        return Join(self.entry, self.exit, self.is_cross_cap)

    def carry(self, direction: int) -> int:
        """What a direction becomes on the far side. A cross-cap swaps left and right."""
        turn = direction - self.exit.side
        return turned(opposite(self.entry.side), -turn if self.is_cross_cap else turn)


@dataclass(frozen=True)
class Board:
    rows: int
    cols: int
    # In row-major order: a cell's index here is its action.
    cells: tuple[Cell, ...]
    tunnels: tuple[Join, ...]

    @cached_property
    def actions(self) -> dict[Cell, int]:
        return {cell: action for action, cell in enumerate(self.cells)}

    @cached_property
    def joins(self) -> dict[Edge, Join]:
        """The way out through each edge. A wall has none."""
        edges = (Edge(cell, side) for cell in self.cells for side in SIDES)
        joins = [Join(edge, edge.facing()) for edge in edges if edge.facing().cell in self.actions]
        joins += [*self.tunnels, *(tunnel.backwards() for tunnel in self.tunnels)]
        return {join.exit: join for join in joins}

    def neighbours(self, cell: Cell) -> set[Cell]:
        """The cells one step away. A tunnel can make a cell its own neighbour."""
        joins = (self.joins.get(Edge(cell, side)) for side in SIDES)
        return {join.entry.cell for join in joins if join}
