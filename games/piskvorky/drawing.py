"""Draws piškvorky++. The two ends of a tunnel carry the same number."""

import functools
from string import ascii_lowercase
from typing import Any

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.drawing import svg
from skull_spiel.games.piskvorky import text
from skull_spiel.games.piskvorky.board import Board, Cell, Edge, Join
from skull_spiel.games.piskvorky.lines import Walk, winning_walks
from skull_spiel.games.piskvorky.parameters import Parameters
from skull_spiel.games.piskvorky.position import NO_SET, NOBODY, NOWHERE

STONES = ("#22252b", "#c2303c", "#2f5fb3", "#2e7d3a", "#8c2a8c", "#b36b00", "#0f7a80", "#8a5a2b")
HANDLE_COLOUR, CROSS_CAP_COLOUR, TRACE = "#a9d6ff", "#ffb3c7", "#f0a500"
CELL = 34
# Round the grid: tunnels' marks, then the coordinates.
RIM, HEADING, LEGEND = 44, 28, 24
LEAST_WIDTH = 330
# A mark's distance from its cell's centre, in cells: far enough in for four to fit in a gap.
MARK_OUT, MARK_IN_GAP = 0.8, 0.68

Point = tuple[float, float]


def draw(
    parameters: Parameters, position: Position, tables: Tables, viewer: int | None
) -> svg.Drawing:
    board, walks = _geometry(parameters)
    facts = text.as_dict(board, position, tables)
    headline = text.headline(facts).partition(" with ")[0]
    parts = [*_grid(board), *_tunnel_marks(board)]
    if position.winning_set != NO_SET:
        parts += _trace(board, walks[position.winning_set])
    for action, cell in enumerate(board.cells):
        if (owner := position.owner[action]) != NOBODY:
            letter = svg.centred(owner, 0, 4.5, 14, "#fff", font_weight="bold")
            parts.append(svg.at(*_centre(cell), svg.disc(0, 0, 11, STONES[owner]), letter))
    if position.aim != NOWHERE:
        ring: dict[str, Any] = {
            "stroke": STONES[position.mover],
            "stroke_width": 2,
            "stroke_dasharray": "3 3",
        }
        parts.append(svg.disc(*_centre(board.cells[position.aim]), 11, "none", **ring))
    parts += [
        svg.at(cell.col * CELL, cell.row * CELL, svg.spot(str(cell), CELL, CELL, rx=0))
        for cell in board.cells
    ]
    width = max(LEAST_WIDTH, board.cols * CELL + 2 * RIM)
    height = HEADING + board.rows * CELL + 2 * RIM
    picture = svg.document(
        width,
        height + LEGEND * bool(board.tunnels) - 12,
        headline,
        svg.label(headline, svg.MARGIN, 24, 15, font_weight="bold"),
        svg.at((width - board.cols * CELL) / 2, HEADING + RIM, *parts),
        *([svg.at(svg.MARGIN + 8, height - 6, *_legend())] if board.tunnels else []),
    )
    return svg.Drawing(picture, text.describe(board, position, tables))


@functools.lru_cache(maxsize=4)
def _geometry(parameters: Parameters) -> tuple[Board, list[Walk]]:
    board = parameters.make_board()
    return board, winning_walks(board, parameters.line)


def _centre(cell: Cell) -> Point:
    return (cell.col + 0.5) * CELL, (cell.row + 0.5) * CELL


def _beyond(edge: Edge, cells: float) -> Point:
    """This far from the cell's centre, towards the edge."""
    (x, y), (next_x, next_y) = _centre(edge.cell), _centre(edge.facing().cell)
    return x + cells * (next_x - x), y + cells * (next_y - y)


def _grid(board: Board) -> list[str]:
    square = svg.box(CELL, CELL, svg.CHALK, rx=0, stroke="#b5b0a0")
    away = 8 - RIM if board.tunnels else -14
    return [
        *(svg.at(cell.col * CELL, cell.row * CELL, square) for cell in board.cells),
        *(
            svg.centred(ascii_lowercase[col], (col + 0.5) * CELL, away + 8, 13, svg.FAINT)
            for col in range(board.cols)
        ),
        *(
            svg.centred(row + 1, away + 2, (row + 0.5) * CELL + 4, 13, svg.FAINT)
            for row in range(board.rows)
        ),
    ]


def _badge(is_cross_cap: bool, number: object, radius: float = 9) -> str:
    """A handle is round and a cross-cap square, so colour is not all that tells them apart."""
    if is_cross_cap:
        outline = svg.at(-radius, -radius, svg.box(2 * radius, 2 * radius, CROSS_CAP_COLOUR, rx=1))
    else:
        outline = svg.disc(0, 0, radius, HANDLE_COLOUR)
    return outline + svg.centred(number, 0, 0.4 * radius, 1.15 * radius, svg.INK)


def _mark_place(board: Board, edge: Edge) -> tuple[Point, float]:
    """Where an edge's badge goes, and its radius."""
    row, col = edge.facing().cell
    is_in_gap = 0 <= row < board.rows and 0 <= col < board.cols
    return (_beyond(edge, MARK_IN_GAP), 6) if is_in_gap else (_beyond(edge, MARK_OUT), 9)


def _tunnel_marks(board: Board) -> list[str]:
    marks = []
    for number, tunnel in enumerate(board.tunnels, start=1):
        for edge in (tunnel.exit, tunnel.entry):
            place, radius = _mark_place(board, edge)
            marks.append(svg.at(*place, _badge(tunnel.is_cross_cap, number, radius)))
    return marks


def _legend() -> list[str]:
    return [
        _badge(False, "", 7),
        svg.label("handle", 12, 4, 11),
        svg.at(70, 0, _badge(True, "", 7), svg.label("cross-cap", 12, 4, 11)),
        svg.label("equal numbers are joined", 148, 4, 11, svg.FAINT),
    ]


def _trace(board: Board, walk: Walk) -> list[str]:
    """The line runs out of the board at one mouth of a tunnel, and in again at the other."""
    per_advance = len(walk.steps) // (len(walk.cells) - 1)
    outline, rings = "M{:g} {:g}".format(*_centre(walk.cells[0])), []
    for index, cell in enumerate(walk.cells[1:]):
        steps = walk.steps[index * per_advance : (index + 1) * per_advance]
        for step in filter(_is_tunnel, steps):
            points = _centre(step.exit.cell), _beyond(step.exit, 0.5), _beyond(step.entry, 0.5)
            outline += "L{:g} {:g}L{:g} {:g}M{:g} {:g}".format(
                *(n for point in points for n in point)
            )
            outline += "L{:g} {:g}".format(*_centre(step.entry.cell))
            for place, radius in (_mark_place(board, edge) for edge in (step.exit, step.entry)):
                rings.append(svg.disc(*place, radius + 3, "none", stroke=TRACE, stroke_width=3))
        outline += "L{:g} {:g}".format(*_centre(cell))
    line = svg.shape(outline, "none", stroke=TRACE, stroke_width=5, stroke_linejoin="round")
    return [line, *rings, *(svg.disc(*_centre(cell), 15, TRACE) for cell in walk.cells)]


def _is_tunnel(step: Join) -> bool:
    return step.exit.facing() != step.entry
