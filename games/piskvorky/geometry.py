"""The public facts about a game's board."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from skull_spiel.games.piskvorky import topology
from skull_spiel.games.piskvorky.lines import winning_walks
from skull_spiel.games.piskvorky.notation import write_board
from skull_spiel.games.piskvorky.parameters import Parameters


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
            euler_characteristic=topology.euler_characteristic(board),
            orientable=topology.is_orientable(board),
        )
