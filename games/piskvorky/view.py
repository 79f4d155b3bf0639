"""What a piškvorky++ player sees now, in words and as planes: everything."""

from skull_spiel.games.core.contract import Position, Record, Tables
from skull_spiel.games.core.tensors import end_row, mark
from skull_spiel.games.core.words import ONLOOKER, show
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.piskvorky import words
from skull_spiel.games.piskvorky.board import Board
from skull_spiel.games.piskvorky.parameters import Parameters
from skull_spiel.games.piskvorky.position import NOBODY, NOWHERE

# After the plane of empty cells come these groups, each with a plane a seat.
EMPTY_PLANE = 0
STONES, MOVER, VIEWER, GROUPS = range(4)


@compiled
def summarise(position: Position, tables: Tables, player: int, summary: Record) -> None:
    if position.mover != NOBODY:
        show(summary, words.TURN + position.mover)
    for row in range(tables.rows):
        show(summary, words.NEW_ROW)
        for col in range(tables.cols):
            show(summary, square_word(position, tables.cell_at[row, col]))


@compiled
def square_word(position: Position, cell: int) -> int:
    if cell == NOWHERE:
        return words.GAP
    if cell == position.aim:
        return words.AIM
    return words.EMPTY if position.owner[cell] == NOBODY else words.STONE + position.owner[cell]


def pieces(parameters: Parameters, board: Board) -> dict[str, tuple[int, ...]]:
    """A lone piece, so that the observation tensor keeps its shape."""
    planes = 1 + GROUPS * parameters.players + (parameters.slip_percent > 0)
    return {"planes": (planes, board.rows, board.cols)}


@compiled
def seat_plane(tables: Tables, group: int, seat: int) -> int:
    return EMPTY_PLANE + 1 + group * tables.players + seat


@compiled
def write_tensor(position: Position, tables: Tables, player: int, tensor: Record) -> None:
    """Gaps are 0 in every plane. With slips, a last plane shows the aim."""
    area, aim_plane = tables.rows * tables.cols, seat_plane(tables, GROUPS, 0)
    for row in range(tables.rows):
        for col in range(tables.cols):
            cell, square = tables.cell_at[row, col], row * tables.cols + col
            if cell == NOWHERE:
                continue
            owner = position.owner[cell]
            plane = EMPTY_PLANE if owner == NOBODY else seat_plane(tables, STONES, owner)
            mark(tensor, plane * area + square)
            if position.mover != NOBODY:
                mark(tensor, seat_plane(tables, MOVER, position.mover) * area + square)
            if player != ONLOOKER:
                mark(tensor, seat_plane(tables, VIEWER, player) * area + square)
            if cell == position.aim:
                mark(tensor, aim_plane * area + square)
    end_row(tensor, (aim_plane + (tables.slip_chance > 0)) * area)
