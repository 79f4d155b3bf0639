"""A piškvorky++ position as text and as plain data."""

import functools
import textwrap
from string import ascii_lowercase
from typing import Any

from skull_spiel.games.core.contract import Position, Tables
from skull_spiel.games.piskvorky import words
from skull_spiel.games.piskvorky.board import Board, Join
from skull_spiel.games.piskvorky.position import NO_SET, NOBODY, NOWHERE

_PAGE_WIDTH = 80


def as_dict(board: Board, position: Position, tables: Tables) -> dict[str, Any]:
    mover, aim, winner = (int(position[name]) for name in ("mover", "aim", "winner"))
    line = [] if position["winning_set"] == NO_SET else _winning_line(position, tables)
    return {
        "rows": _rows(board, position),
        "mover": None if mover == NOBODY else mover,
        "aim": None if aim == NOWHERE else str(board.cells[aim]),
        "winner": None if winner == NOBODY else winner,
        "winning_line": [str(board.cells[cell]) for cell in line],
    }


def _winning_line(position: Position, tables: Tables) -> list[int]:
    return tables["set_cells"][: tables["line"], position["winning_set"]].tolist()


def _rows(board: Board, position: Position) -> list[str]:
    grid = [[words.GAP] * board.cols for _ in range(board.rows)]
    for cell, owner in zip(board.cells, position["owner"].tolist(), strict=False):
        grid[cell.row][cell.col] = words.EMPTY if owner == NOBODY else words.STONE + owner
    if position["aim"] != NOWHERE:
        aim = board.cells[position["aim"]]
        grid[aim.row][aim.col] = words.AIM
    return ["".join(words.SQUARES[word] for word in row) for row in grid]


def describe(board: Board, position: Position, tables: Tables) -> str:
    facts = as_dict(board, position, tables)
    labelled = [("", ascii_lowercase[: board.cols]), *enumerate(facts["rows"], start=1)]
    grid = [f"{label:>2} {' '.join(row)}" for label, row in labelled]
    return "\n".join([headline(facts), *grid, *_tunnel_lines(board.tunnels)])


def headline(facts: dict[str, Any]) -> str:
    if facts["winner"] is not None:
        return f"Player {facts['winner']} has won with {' '.join(facts['winning_line'])}"
    if facts["mover"] is None:
        return "Drawn"
    if facts["aim"]:
        return f"Player {facts['mover']} aims at {facts['aim']}"
    return f"Player {facts['mover']} to move"


@functools.lru_cache(maxsize=16)
def _tunnel_lines(tunnels: tuple[Join, ...]) -> list[str]:
    names = " ".join(map(str, tunnels))
    return textwrap.wrap(names, _PAGE_WIDTH, initial_indent="Tunnels: ", break_on_hyphens=False)
