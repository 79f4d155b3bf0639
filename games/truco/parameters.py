"""The parameters of Truco, and their limits."""

from dataclasses import dataclass
from typing import ClassVar

from skull_spiel.games.core.contract import require_choice, require_range
from skull_spiel.games.truco.deck import CARD_NAMES

MAX_PLAYERS = 4
MAX_CARDS = 3
MAX_TARGET = 100
MAX_HANDS = 1000
MAX_HAND_VALUE = 4


@dataclass(frozen=True)
class Match:
    """The parameters that both Trucos have."""

    card_names: ClassVar[tuple[str, ...]]
    # How a card is written, for the message that refuses one.
    card_spelling: ClassVar[str]

    players: int = 2
    target: int = 24
    score0: int = 0
    score1: int = 0
    max_hands: int = 0
    deck: str = ""
    payoff: str = "win"

    def __post_init__(self) -> None:
        require_range("target", self.target, 1, MAX_TARGET)
        require_range("score0", self.score0, 0, self.target - 1)
        require_range("score1", self.score1, 0, self.target - 1)
        require_range("max_hands", self.max_hands, 0, MAX_HANDS)
        require_choice("payoff", self.payoff, ("win", "points"))
        object.__setattr__(self, "deck", self._tidy_deck())

    @property
    def card_ids(self) -> list[int]:
        """The cards in play, ascending."""
        names = self.deck.split("_") if self.deck else self.card_names
        return sorted(map(self.card_names.index, names))

    @property
    def most_hands(self) -> int:
        """Every hand pays at least a point."""
        uncapped = 2 * self.target - self.score0 - self.score1 - 1
        return min(uncapped, self.max_hands or uncapped)

    def max_return(self, most_a_hand: int) -> int:
        if self.payoff == "win":
            return 1
        return min(self.target - min(self.score0, self.score1), self.most_hands * most_a_hand)

    def _tidy_deck(self) -> str:
        typed = [name.strip() for name in self.deck.lower().split("_")] if self.deck.strip() else []
        cards = {name.lower(): name for name in self.card_names}
        for name in typed:
            if name not in cards:
                raise ValueError(
                    f"deck must be cards joined by _, each {self.card_spelling}; "
                    f"{name!r} is not a card"
                )
            if typed.count(name) > 1:
                raise ValueError(f"deck must name each card once, but repeats {cards[name]}")
        return "_".join(cards[name] for name in typed)


@dataclass(frozen=True)
class Parameters(Match):
    card_names = CARD_NAMES
    card_spelling = "a rank (1 to 7, 10 to 12) and a suit (e, b, o, c) as in 7o_12c"

    cards: int = 3
    envido: bool = True
    flor: bool = True
    fold: bool = True
    top_value: int = 4

    def __post_init__(self) -> None:
        require_choice("players", self.players, (2, MAX_PLAYERS))
        super().__post_init__()
        require_choice("cards", self.cards, (1, MAX_CARDS))
        require_range("top_value", self.top_value, 1, MAX_HAND_VALUE)
        if len(self.card_ids) < self.players * self.cards:
            raise ValueError(
                f"deck must hold at least {self.players * self.cards} cards for "
                f"players={self.players} and cards={self.cards}, not {len(self.card_ids)}"
            )

    @property
    def flor_is_possible(self) -> bool:
        return self.flor and self.cards == MAX_CARDS
