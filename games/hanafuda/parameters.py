"""The parameters of Amê Hanafuda, and their limits."""

from collections.abc import Sequence
from dataclasses import dataclass

from skull_spiel.games.cards.flower_cards import (
    DECK_SIZE,
    MONTH_SIZE,
    MONTHS,
    names_of,
    of_months,
    of_names,
    read_list,
)
from skull_spiel.games.core.contract import require_choice, require_range

PLAYERS = 2
# Each card in a hand brings a turn: a hand step, and a stock step that uses one more card.
STEPS_A_TURN = 2
MAX_HAND_SIZE = DECK_SIZE // (PLAYERS * STEPS_A_TURN)
# An opening table with more cards of one month is dealt again.
MOST_OF_A_MONTH = 2
MAX_TABLE_SIZE = MOST_OF_A_MONTH * len(MONTHS)


@dataclass(frozen=True)
class Parameters:
    players: int = PLAYERS
    months: str = ""
    hand_size: int = 8
    table_size: int = 8
    table: str = ""
    instant_win: bool = True
    ending: str = "full"
    payoff: str = "win"

    def __post_init__(self) -> None:
        require_choice("players", self.players, [PLAYERS])
        require_range("hand_size", self.hand_size, 1, MAX_HAND_SIZE)
        require_choice("ending", self.ending, ["full", "benchmark"])
        require_choice("payoff", self.payoff, ["win", "points"])
        # One game gets one game string, however its lists were typed.
        months = read_list("months", self.months, MONTHS)
        object.__setattr__(self, "months", "_".join(months) if len(months) < len(MONTHS) else "")
        table = read_list("table", self.table, names_of(self.deck))
        object.__setattr__(self, "table", "_".join(table))
        object.__setattr__(self, "table_size", len(table) or self.table_size)
        self._check_table()
        self._check_deck_is_enough()

    @property
    def month_names(self) -> Sequence[str]:
        return self.months.split("_") if self.months else MONTHS

    @property
    def deck(self) -> int:
        return of_months(self.month_names)

    @property
    def fixed_table(self) -> int:
        return of_names(self.table.split("_"))

    @property
    def steps(self) -> int:
        """The steps of a game that is played out. The benchmark ending lacks the last one."""
        return PLAYERS * self.hand_size * STEPS_A_TURN - (self.ending == "benchmark")

    def _check_table(self) -> None:
        for month in self.month_names:
            if (count := (self.fixed_table & of_months([month])).bit_count()) > MOST_OF_A_MONTH:
                raise ValueError(
                    f"table must hold at most {MOST_OF_A_MONTH} cards of a month, "
                    f"not {count} of {month}"
                )
        require_range("table_size", self.table_size, 0, MOST_OF_A_MONTH * len(self.month_names))

    def _check_deck_is_enough(self) -> None:
        needed = PLAYERS * self.hand_size * STEPS_A_TURN + self.table_size
        cards = MONTH_SIZE * len(self.month_names)
        if needed > cards:
            raise ValueError(
                f"hand_size={self.hand_size} and table_size={self.table_size} need {needed} cards "
                f"(4 * hand_size + table_size), but the months hold {cards}"
            )
