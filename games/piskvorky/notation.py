"""Custom boards as text: rows of cells and gaps, and tunnels, as in `ooo_o.o_ooo_b1S-c3E`."""

import re
from string import ascii_lowercase

from skull_spiel.games.piskvorky.board import (
    CROSS_CAP,
    HANDLE,
    MAX_SIDE,
    SIDE_NAMES,
    Board,
    Cell,
    Edge,
    Join,
)

CELL, GAP, SEPARATOR = "o", ".", "_"

_EDGE = rf"[a-z][0-9]{{1,9}}[{SIDE_NAMES}]"
_GLUE = f"[{HANDLE}{CROSS_CAP}]"
_SQUARE = f"[{CELL}{GAP}]"
_ANY_CASE = re.IGNORECASE | re.ASCII
_ROW = re.compile(f"{_SQUARE}+", _ANY_CASE)
_TUNNEL = re.compile(f"({_EDGE})({_GLUE})({_EDGE})", _ANY_CASE)
_SPACED_TUNNEL = re.compile(rf"({_EDGE})\s*({_GLUE})\s*({_EDGE})", re.IGNORECASE)
_SPACED_ROW = re.compile(rf"{_SQUARE}(\s+{_SQUARE})+", re.IGNORECASE)
# Windows editors put this at the start of a file.
_BYTE_ORDER_MARK = "\ufeff"


def read_board(text: str) -> Board:
    """Forgives letter case and spacing. Raises ValueError, naming the token, for a bad board."""
    text = text.removeprefix(_BYTE_ORDER_MARK)
    _refuse_spaced_rows(text)
    tokens = _SPACED_TUNNEL.sub(r"\1\2\3", text).replace(SEPARATOR, " ").split()
    rows = [token for token in tokens if _ROW.fullmatch(token)]
    tunnels = [(token, _read_tunnel(token)) for token in tokens if not _ROW.fullmatch(token)]
    cells = _read_cells(rows)
    if not cells:
        raise ValueError(f"board {text!r} has no cells: write {CELL} for each")
    _check_ends(tunnels, set(cells))
    return Board(len(rows), max(map(len, rows)), cells, tuple(tunnel for _, tunnel in tunnels))


def write_board(board: Board) -> str:
    """The board's one spelling: whole rows, then tunnels in the order of their cells."""
    tunnels = sorted(min(tunnel, tunnel.backwards()) for tunnel in board.tunnels)
    rows = [
        "".join(CELL if Cell(row, col) in board.actions else GAP for col in range(board.cols))
        for row in range(board.rows)
    ]
    return SEPARATOR.join([*rows, *map(str, tunnels)])


def _bad_token(token: str, fault: str) -> ValueError:
    return ValueError(f"board token {token!r} {fault}")


def _refuse_spaced_rows(text: str) -> None:
    """A grid typed as rows like `o . o` would otherwise be read as one long column."""
    parts = re.split(f"[{SEPARATOR}\r\n]", _SPACED_TUNNEL.sub("", text))
    lines = [line.strip() for line in parts if any(map(_ROW.fullmatch, line.split()))]
    spaced = [line for line in lines if _SPACED_ROW.fullmatch(line)]
    if len(lines) > 1 and spaced:
        row = "".join(spaced[0].split())
        raise _bad_token(
            spaced[0],
            f"has spaces, and a space starts a new row, as {SEPARATOR} does: write {row!r}",
        )


def _read_cells(rows: list[str]) -> tuple[Cell, ...]:
    if len(rows) > MAX_SIDE:
        raise _bad_token(rows[MAX_SIDE], f"is row {MAX_SIDE + 1}, and the most is {MAX_SIDE}")
    for token in rows:
        if len(token) > MAX_SIDE:
            raise _bad_token(token, f"has {len(token)} columns, and the most is {MAX_SIDE}")
    return tuple(
        Cell(row, col)
        for row, token in enumerate(rows)
        for col, square in enumerate(token)
        if square != GAP
    )


def _read_tunnel(token: str) -> Join:
    parts = _TUNNEL.fullmatch(token)
    if not parts:
        raise _bad_token(
            token, f"is neither a row of {CELL} and {GAP} nor a tunnel like a1N-c2E or a1N~c2E"
        )
    first, glue, second = parts.groups()
    return Join(_read_edge(first), _read_edge(second), is_cross_cap=glue == CROSS_CAP)


def _read_edge(name: str) -> Edge:
    cell = Cell(row=int(name[1:-1]) - 1, col=ascii_lowercase.index(name[0].lower()))
    return Edge(cell, SIDE_NAMES.index(name[-1].upper()))


def _check_ends(tunnels: list[tuple[str, Join]], cells: set[Cell]) -> None:
    used = set()
    for token, tunnel in tunnels:
        for edge in (tunnel.exit, tunnel.entry):
            if edge.cell not in cells:
                raise _bad_token(token, f"names {edge.cell}, which is not a cell of the board")
            if (beyond := edge.facing().cell) in cells:
                raise _bad_token(token, f"names {edge}, which is no border edge: {beyond} is there")
            if edge in used:
                raise _bad_token(token, f"uses the edge {edge} a second time")
            used.add(edge)
