"""The stones on a board, and the board as tables. Here a cell is the id of its action."""

import numpy as np

from skull_spiel.games.core.contract import Tables, new_record, position_type, record_type
from skull_spiel.games.piskvorky.board import MAX_CELLS, MAX_SIDE, SIDES, Board
from skull_spiel.games.piskvorky.lines import FRAMES, winning_walks
from skull_spiel.games.piskvorky.parameters import MAX_LINE, PERCENT, Parameters

NOBODY = NOWHERE = NO_SET = -1

# A line is walked from both ends, so a cell has a given place in at most this many.
_AXES = len(FRAMES) // 2

TABLES = record_type(
    players=np.int64,
    rows=np.int64,
    cols=np.int64,
    cells=np.int64,
    line=np.int64,
    sets=np.int64,
    slip_chance=np.float64,
    cell_at=(np.int16, (MAX_SIDE, MAX_SIDE)),  # by row and column; `NOWHERE` in a gap
    # For each cell, itself and its neighbours, ascending: where a stone aimed at it may land.
    landing_count=(np.int16, MAX_CELLS),
    landings=(np.int16, (MAX_CELLS, 1 + len(SIDES))),
    # For each cell, the winning sets that hold it. Unsigned indexes need no test of their sign.
    set_count=(np.int16, MAX_CELLS),
    sets_through=(np.uint16, (MAX_CELLS, _AXES * MAX_LINE)),
    # At [place along the line, winning set]: the cell. In this order, short lines lie close.
    set_cells=(np.uint16, (MAX_LINE, _AXES * MAX_CELLS)),
)

POSITION = position_type(
    mover=np.int8,  # whose stone is next, also while chance places it
    winner=np.int8,
    stones=np.int16,
    aim=np.int16,  # the chosen cell, while chance places the stone
    winning_set=np.int16,
    owner=(np.int8, MAX_CELLS),
)


def make_tables(parameters: Parameters, board: Board) -> Tables:
    walks = winning_walks(board, parameters.line)
    tables = new_record(
        TABLES,
        players=parameters.players,
        rows=board.rows,
        cols=board.cols,
        cells=len(board.cells),
        line=parameters.line,
        sets=len(walks),
        slip_chance=parameters.slip_percent / PERCENT,
        cell_at=NOWHERE,
    )
    sets_through: list[list[int]] = [[] for _ in board.cells]
    for number, walk in enumerate(walks):
        members = [board.actions[cell] for cell in walk.cells]
        tables["set_cells"][: len(members), number] = members
        for action in members:
            sets_through[action].append(number)
    for action, (cell, sets) in enumerate(zip(board.cells, sets_through, strict=True)):
        landings = sorted(board.actions[near] for near in board.neighbours(cell) | {cell})
        tables["cell_at"][cell] = action
        tables["landing_count"][action] = len(landings)
        tables["landings"][action, : len(landings)] = landings
        tables["set_count"][action] = len(sets)
        tables["sets_through"][action, : len(sets)] = sets
    return tables
