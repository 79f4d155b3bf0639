"""The parameters of Truco, and their limits."""

from dataclasses import dataclass

from skull_spiel.games.core.contract import require_choice, require_range
from skull_spiel.games.truco.deck import CARD_NAMES

MAX_PLAYERS = 4
MAX_CARDS = 3
MAX_TARGET = 100
MAX_HANDS = 1000
MAX_HAND_VALUE = 4


@dataclass(frozen=True)
class Parameters:
    players: int = 2
    target: int = 24
    score0: int = 0
    score1: int = 0
    max_hands: int = 0
    deck: str = ""
    cards: int = 3
    envido: bool = True
    flor: bool = True
    fold: bool = True
    top_value: int = 4
    payoff: str = "win"

    def __post_init__(self) -> None:
        require_choice("players", self.players, (2, MAX_PLAYERS))
        require_range("target", self.target, 1, MAX_TARGET)
        require_range("score0", self.score0, 0, self.target - 1)
        require_range("score1", self.score1, 0, self.target - 1)
        require_range("max_hands", self.max_hands, 0, MAX_HANDS)
        require_choice("cards", self.cards, (1, MAX_CARDS))
        require_range("top_value", self.top_value, 1, MAX_HAND_VALUE)
        require_choice("payoff", self.payoff, ("win", "points"))
        object.__setattr__(self, "deck", _tidy_deck(self.deck))
        if len(self.card_ids) < self.players * self.cards:
            raise ValueError(
                f"deck must hold at least {self.players * self.cards} cards for "
                f"players={self.players} and cards={self.cards}, not {len(self.card_ids)}"
            )

    @property
    def card_ids(self) -> list[int]:
        """The cards in play, ascending."""
        return sorted(map(CARD_NAMES.index, self.deck.split("_") if self.deck else CARD_NAMES))

    @property
    def flor_is_possible(self) -> bool:
        return self.flor and self.cards == MAX_CARDS

    @property
    def most_hands(self) -> int:
        """Every hand pays at least a point."""
        uncapped = 2 * self.target - self.score0 - self.score1 - 1
        return min(uncapped, self.max_hands or uncapped)


def _tidy_deck(deck: str) -> str:
    names = [name.strip() for name in deck.lower().split("_")] if deck.strip() else []
    for name in names:
        if name not in CARD_NAMES:
            raise ValueError(
                "deck must be cards joined by _, each a rank (1 to 7, 10 to 12) and a suit "
                f"(e, b, o, c) as in 7o_12c; {name!r} is not a card"
            )
        if names.count(name) > 1:
            raise ValueError(f"deck must name each card once, but repeats {name}")
    return "_".join(names)
