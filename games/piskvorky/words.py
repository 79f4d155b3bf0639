"""What piškvorky++ players learn. `b3 >c3` reads "b3 was chosen, and the stone landed on c3"."""

from skull_spiel.games.core.words import Numbering
from skull_spiel.games.piskvorky.board import MAX_CELLS, Board
from skull_spiel.games.piskvorky.parameters import MAX_PLAYERS, Parameters

_words = Numbering()
CHOOSES = _words.block(MAX_CELLS)
LANDS = _words.block(MAX_CELLS)
TURN = _words.block(MAX_PLAYERS)
NEW_ROW = _words.block()
# What a square of the grid can hold.
STONE = _words.block(MAX_PLAYERS)
EMPTY = _words.block()
AIM = _words.block()
GAP = _words.block()

SQUARES = {
    EMPTY: ".",
    AIM: "?",
    GAP: "#",
    **{STONE + seat: str(seat) for seat in range(MAX_PLAYERS)},
}


def told_words(parameters: Parameters, board: Board) -> dict[int, str]:
    told = {CHOOSES + action: str(cell) for cell, action in board.actions.items()}
    if parameters.slip_percent:
        told |= {LANDS + action: f">{cell}" for cell, action in board.actions.items()}
    return told


def shown_words(parameters: Parameters) -> dict[int, str]:
    turns = {TURN + seat: f"turn={seat}" for seat in range(parameters.players)}
    return {NEW_ROW: "|", **turns, **SQUARES}
