"""The parameters of piškvorky++, and their limits."""

from dataclasses import dataclass

from skull_spiel.games.core.contract import require_choice, require_range
from skull_spiel.games.piskvorky.board import MAX_SIDE, Board
from skull_spiel.games.piskvorky.notation import read_board, write_board
from skull_spiel.games.piskvorky.surfaces import SURFACES, named_board, require_fit

MAX_PLAYERS = 8
MAX_LINE = MAX_SIDE
PERCENT = 100
# OpenSpiel keeps a parameter in a C++ `int`.
SEED_LIMIT = 2**31


@dataclass(frozen=True)
class Parameters:
    players: int = 2
    surface: str = "genus2"
    rows: int = 9
    cols: int = 9
    line: int = 5
    seed: int = 0
    board: str = ""
    slip_percent: int = 0

    def __post_init__(self) -> None:
        require_range("players", self.players, 2, MAX_PLAYERS)
        require_choice("surface", self.surface, SURFACES)
        require_range("rows", self.rows, 1, MAX_SIDE)
        require_range("cols", self.cols, 1, MAX_SIDE)
        require_range("line", self.line, 2, MAX_LINE)
        require_range("seed", self.seed, -SEED_LIMIT, SEED_LIMIT - 1)
        require_range("slip_percent", self.slip_percent, 0, PERCENT - 1)
        if self.board:
            # The game string is made from this, so a board gets one spelling, without white space.
            object.__setattr__(self, "board", write_board(read_board(self.board)))
        else:
            require_fit(self.surface, self.rows, self.cols)

    def make_board(self) -> Board:
        """A custom board replaces `surface`, `rows`, `cols` and `seed`."""
        if self.board:
            return read_board(self.board)
        return named_board(self.surface, self.rows, self.cols, self.seed)
