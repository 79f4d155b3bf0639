"""The parameters of Koi-Koi, and their limits."""

from dataclasses import dataclass, field

from skull_spiel.games.cards.flower_cards import (
    MONTH_SIZE,
    MONTHS,
    names_of,
    of_months,
    of_names,
    read_list,
)
from skull_spiel.games.core.contract import ONLY_IF_SET, require_choice, require_range

PLAYERS = 2
# In the full game the table starts with as many cards as a hand, and no game has more.
HAND_SIZE = 8
MAX_ROUNDS = 100
MAX_POINTS = 1000


@dataclass(frozen=True)
class Parameters:
    players: int = PLAYERS
    rounds: int = 8
    points: int = 30
    payoff: str = "win"
    # Results and files name the full game by a string without these.
    months: str = field(default="", metadata=ONLY_IF_SET)
    hand_size: int = field(default=HAND_SIZE, metadata=ONLY_IF_SET)
    table_size: int = field(default=HAND_SIZE, metadata=ONLY_IF_SET)
    table: str = field(default="", metadata=ONLY_IF_SET)

    def __post_init__(self) -> None:
        require_choice("players", self.players, [PLAYERS])
        require_range("rounds", self.rounds, 1, MAX_ROUNDS)
        require_range("points", self.points, 1, MAX_POINTS)
        require_choice("payoff", self.payoff, ["win", "points"])

        require_range("hand_size", self.hand_size, 1, HAND_SIZE)
        # One game gets one game string, however its lists were typed.
        months = read_list("months", self.months, MONTHS)
        object.__setattr__(self, "months", "_".join(months) if len(months) < len(MONTHS) else "")
        table = read_list("table", self.table, names_of(self.deck))
        object.__setattr__(self, "table", "_".join(table))
        object.__setattr__(self, "table_size", len(table) or self.table_size)
        require_range("table_size", self.table_size, 0, HAND_SIZE)
        for month in MONTHS:
            if (self.fixed_table & of_months([month])).bit_count() == MONTH_SIZE:
                raise ValueError(f"table must not hold all of {month}")
        # Each card in a hand brings a draw from the stock.
        if (needed := 2 * PLAYERS * self.hand_size + self.table_size) > self.deck.bit_count():
            raise ValueError(
                f"hand_size={self.hand_size} and table_size={self.table_size} need {needed} cards "
                f"(4 * hand_size + table_size), but the months hold {self.deck.bit_count()}"
            )

    @property
    def deck(self) -> int:
        return of_months(self.months.split("_") if self.months else MONTHS)

    @property
    def fixed_table(self) -> int:
        return of_names(self.table.split("_"))
