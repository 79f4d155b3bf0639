"""The parameters of Skull & Roses, and their limits."""

from dataclasses import dataclass

from skull_spiel.games.core.contract import require_range

MAX_PLAYERS = 12
MAX_OF_A_KIND = 12
MAX_CARDS = 2 * MAX_OF_A_KIND
MAX_WINS = 12
MAX_ROUNDS = 1000


@dataclass(frozen=True)
class Parameters:
    players: int = 2
    skulls: int = 1
    roses: int = 3
    wins: int = 2
    max_rounds: int = 0

    def __post_init__(self) -> None:
        require_range("players", self.players, 2, MAX_PLAYERS)
        require_range("skulls", self.skulls, 1, MAX_OF_A_KIND)
        require_range("roses", self.roses, 1, MAX_OF_A_KIND)
        require_range("wins", self.wins, 1, MAX_WINS)
        require_range("max_rounds", self.max_rounds, 0, MAX_ROUNDS)

    @property
    def cards(self) -> int:
        """How many cards each player starts with."""
        return self.skulls + self.roses

    @property
    def most_rounds(self) -> int:
        """Every round but the last costs a card or gives a win that does not end the game."""
        uncapped = self.players * (self.cards + self.wins - 1) - 1
        return min(uncapped, self.max_rounds or uncapped)
