"""The parameters of Mini-Tichu, and their limits."""

from dataclasses import dataclass

from skull_spiel.games.core.contract import require_choice, require_range

MAX_PLAYERS = 4
RANKS = 13
SUITS = 4
MAX_HAND_SIZE = 13
MAX_BONUS = 10_000
SHORTEST_STRAIGHT = 5


@dataclass(frozen=True)
class Parameters:
    players: int = MAX_PLAYERS
    ranks: int = RANKS
    suits: int = SUITS
    hand_size: int = MAX_HAND_SIZE
    first_bonus: int = 100
    double_victory: int = 200

    def __post_init__(self) -> None:
        require_choice("players", self.players, (2, MAX_PLAYERS))
        require_range("ranks", self.ranks, 1, RANKS)
        require_range("suits", self.suits, 1, SUITS)
        require_range("hand_size", self.hand_size, 1, MAX_HAND_SIZE)
        require_range("first_bonus", self.first_bonus, 0, MAX_BONUS)
        require_range("double_victory", self.double_victory, 0, MAX_BONUS)
        if self.cards_in_hands > self.deck_size:
            raise ValueError(
                f"players * hand_size must be at most ranks * suits, the {self.deck_size} cards "
                f"of the deck, not {self.players} * {self.hand_size} = {self.cards_in_hands}"
            )

    @property
    def deck_size(self) -> int:
        return self.ranks * self.suits

    @property
    def cards_in_hands(self) -> int:
        return self.players * self.hand_size

    @property
    def kept_ranks(self) -> range:
        """A smaller deck keeps the highest ranks. Rank 0 is the two, and rank 12 the ace."""
        return range(RANKS - self.ranks, RANKS)

    @property
    def suits_matter(self) -> bool:
        """Only a straight flush cares about suits. Without one, nobody picks or sees them."""
        return min(self.ranks, self.hand_size) >= SHORTEST_STRAIGHT
