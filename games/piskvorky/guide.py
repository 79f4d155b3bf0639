"""Piškvorky++ in words."""

from collections.abc import Iterator, Sequence
from functools import partial

from skull_spiel.games.core.contract import CHANCE
from skull_spiel.games.core.guide import SCALES, Guide, Move, Result, Step, listed
from skull_spiel.games.piskvorky import text
from skull_spiel.games.piskvorky.board import Board
from skull_spiel.games.piskvorky.parameters import Parameters


def guide(parameters: Parameters, board: Board) -> Guide:
    cells = [str(cell) for cell in board.cells]
    return Guide(
        rules=list(_rules(parameters, board)),
        sentences=partial(_sentences, cells),
        result=partial(_result, board),
        move=lambda position, tables, action: Move(cells[action], [cells[action]]),
        marks=lambda step: [cells[step.action]],
        scale=SCALES["win"],
    )


def _rules(parameters: Parameters, board: Board) -> Iterator[str]:
    yield (
        f"Take turns to put a stone on an empty cell. The first with {parameters.line} in a line, "
        "across, down or diagonally, wins. A full board is a draw."
    )
    if board.tunnels:
        yield (
            "Two edges with the same number are joined: a line that leaves through one goes on "
            "from the other. Any other edge is a wall."
        )
    if any(tunnel.is_cross_cap for tunnel in board.tunnels):
        yield "A square number marks a cross-cap, which swaps left and right for a diagonal."
    if parameters.slip_percent:
        yield f"A stone slips to an empty neighbour {parameters.slip_percent}% of the time."


def _sentences(cells: Sequence[str], step: Step) -> Iterator[str]:
    cell = cells[step.action]
    if step.player == CHANCE:
        yield f"the stone {'stayed on' if step.action == step.before.aim else 'slipped to'} {cell}."
    else:
        deed = "aimed at" if step.after.to_act == CHANCE else "put a stone on"
        yield f"{step.name(step.player)} {deed} {cell}."


def _result(board: Board, steps: Sequence[Step]) -> Result:
    step = steps[-1]
    facts = text.as_dict(board, step.after, step.tables)
    if facts["winner"] is None:
        return Result("the game was drawn: the board is full, and nobody has a line.")
    return Result(
        f"{step.name(facts['winner'])} won, with a line through {listed(facts['winning_line'])}."
    )
