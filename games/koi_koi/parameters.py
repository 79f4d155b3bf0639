"""The parameters of Koi-Koi, and their limits."""

from dataclasses import dataclass

from skull_spiel.games.core.contract import require_choice, require_range

PLAYERS = 2
# The table starts with as many cards as a hand.
HAND_SIZE = 8
MAX_ROUNDS = 100
MAX_POINTS = 1000


@dataclass(frozen=True)
class Parameters:
    players: int = PLAYERS
    rounds: int = 8
    points: int = 30
    payoff: str = "win"

    def __post_init__(self) -> None:
        require_choice("players", self.players, [PLAYERS])
        require_range("rounds", self.rounds, 1, MAX_ROUNDS)
        require_range("points", self.points, 1, MAX_POINTS)
        require_choice("payoff", self.payoff, ["win", "points"])
