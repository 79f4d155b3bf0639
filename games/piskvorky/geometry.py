"""The public facts about a game's board: its lines, and what surface it is."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from skull_spiel.games.piskvorky.board import SIDES, Board, Cell, Edge, turned
from skull_spiel.games.piskvorky.lines import winning_walks
from skull_spiel.games.piskvorky.notation import write_board
from skull_spiel.games.piskvorky.parameters import Parameters

# A cell and one of its corners, or one of its two faces.
_Part = tuple[Cell, int]
_FRONT, _BACK = _FACES = range(2)


@dataclass(frozen=True)
class Geometry:
    """A board's lines and topology: `Geometry.of(game.get_parameters())`."""

    # Text for the `board` parameter, also of a named surface.
    board: str
    # The cells' names, by action id.
    cells: tuple[str, ...] = field(repr=False)
    # Like `a1N-c2E` for a handle, and `a1N~c2E` for a cross-cap.
    tunnels: tuple[str, ...] = field(repr=False)
    # Each set once, as action ids in their order along the line.
    winning_sets: tuple[tuple[int, ...], ...] = field(repr=False)
    euler_characteristic: int
    orientable: bool

    @staticmethod
    def of(parameters: Mapping[str, Any]) -> "Geometry":
        """Parameters that are left out take the defaults of `piskvorky`."""
        checked = Parameters(**parameters)
        board = checked.make_board()
        return Geometry(
            board=write_board(board),
            cells=tuple(map(str, board.cells)),
            tunnels=tuple(map(str, board.tunnels)),
            winning_sets=tuple(
                tuple(board.actions[cell] for cell in walk.cells)
                for walk in winning_walks(board, checked.line)
            ),
            euler_characteristic=_euler_characteristic(board),
            orientable=_is_orientable(board),
        )


def _euler_characteristic(board: Board) -> int:
    """Corners, less edges, plus cells. Corners are one only where a join makes them so."""
    links: list[tuple[_Part, _Part]] = []
    for join in board.joins.values():
        ends = _corners(join.entry)
        links += zip(_corners(join.exit), ends if join.is_cross_cap else ends[::-1], strict=True)
    corners = _count_groups([(cell, corner) for cell in board.cells for corner in SIDES], links)
    # Each join is listed from both ends, and makes one edge of two.
    edges = len(SIDES) * len(board.cells) - len(board.joins) // 2
    return corners - edges + len(board.cells)


def _is_orientable(board: Board) -> bool:
    """Whether no walk leads from a cell's front to its back. A cross-cap swaps the two."""
    faces = [(cell, face) for cell in board.cells for face in _FACES]
    links = [
        ((join.exit.cell, face), (join.entry.cell, face ^ join.is_cross_cap))
        for join in board.joins.values()
        for face in _FACES
    ]
    through_cells = [((cell, _FRONT), (cell, _BACK)) for cell in board.cells]
    return _count_groups(faces, links) == len(_FACES) * _count_groups(faces, links + through_cells)


def _corners(edge: Edge) -> tuple[_Part, _Part]:
    """Where an edge starts and ends, going clockwise round its cell."""
    return (edge.cell, edge.side), (edge.cell, turned(edge.side, 1))


def _count_groups(parts: Iterable[_Part], links: Iterable[tuple[_Part, _Part]]) -> int:
    leaders = {part: part for part in parts}

    def leader_of(part: _Part) -> _Part:
        while leaders[part] != part:
            leaders[part] = leaders[leaders[part]]
            part = leaders[part]
        return part

    for first, second in links:
        leaders[leader_of(first)] = leader_of(second)
    return sum(part == leader for part, leader in leaders.items())
