"""The named surfaces: ways to glue the rim of a rectangle to itself."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

from skull_spiel.games.piskvorky.board import EAST, NORTH, SOUTH, WEST, Board, Cell, Edge, Join


class Rim(NamedTuple):
    """A rectangle's border edges. Each side runs left to right or top to bottom."""

    north: list[Edge]
    east: list[Edge]
    south: list[Edge]
    west: list[Edge]

    def clockwise(self) -> list[Edge]:
        return self.north + self.east + self.south[::-1] + self.west[::-1]


def _handles(exits: list[Edge], entries: list[Edge]) -> list[Join]:
    return [Join(*ends) for ends in zip(exits, entries, strict=True)]


def _twisted(exits: list[Edge], entries: list[Edge]) -> list[Join]:
    return [Join(*ends, is_cross_cap=True) for ends in zip(exits, entries[::-1], strict=True)]


def _two_handles(rim: Rim) -> list[Join]:
    """The octagon a b a' b' c d c' d', with each side of the square cut in two."""
    edges, size = rim.clockwise(), len(rim.north)
    return [
        Join(edges[corner + place], edges[corner + size + (size // 2 - 1 - place) % size])
        for corner in (0, 2 * size)
        for place in range(size)
    ]


def _random_tunnels(rim: Rim, seed: int) -> list[Join]:
    """Shuffled by SHA-256, so that a seed means the same board in any language or version."""
    shuffled = sorted(
        (hashlib.sha256(f"{seed}:{number}".encode()).digest(), edge)
        for number, edge in enumerate(rim.clockwise())
    )
    return [
        Join(first, second, is_cross_cap=digest[-1] % 2 == 1)
        for (digest, first), (_, second) in zip(shuffled[::2], shuffled[1::2], strict=True)
    ]


_GLUINGS: dict[str, Callable[[Rim], list[Join]]] = {
    "plane": lambda rim: [],
    "cylinder": lambda rim: _handles(rim.east, rim.west),
    "mobius": lambda rim: _twisted(rim.east, rim.west),
    "torus": lambda rim: _handles(rim.east, rim.west) + _handles(rim.south, rim.north),
    "klein": lambda rim: _twisted(rim.east, rim.west) + _handles(rim.south, rim.north),
    "projective": lambda rim: _twisted(rim.east, rim.west) + _twisted(rim.south, rim.north),
    "sphere": lambda rim: _handles(rim.north, rim.west) + _handles(rim.south, rim.east),
    "genus2": _two_handles,
}
SURFACES = (*_GLUINGS, "random")
# The surfaces that need a square, and its least side.
_SMALLEST_SQUARES = {"sphere": 1, "genus2": 2}


def require_fit(surface: str, rows: int, cols: int) -> None:
    smallest = _SMALLEST_SQUARES.get(surface)
    if smallest and not rows == cols >= smallest:
        raise ValueError(
            f"rows and cols must be equal, from {smallest} up, for surface={surface}, "
            f"not {rows} and {cols}"
        )


def named_board(surface: str, rows: int, cols: int, seed: int) -> Board:
    rim = Rim(
        north=[Edge(Cell(0, col), NORTH) for col in range(cols)],
        east=[Edge(Cell(row, cols - 1), EAST) for row in range(rows)],
        south=[Edge(Cell(rows - 1, col), SOUTH) for col in range(cols)],
        west=[Edge(Cell(row, 0), WEST) for row in range(rows)],
    )
    tunnels = _random_tunnels(rim, seed) if surface == "random" else _GLUINGS[surface](rim)
    cells = tuple(Cell(row, col) for row in range(rows) for col in range(cols))
    return Board(rows, cols, cells, tuple(tunnels))
