"""The parameters of Truco Paulista, and their limits."""

from dataclasses import dataclass

from skull_spiel.games.core.contract import require_choice
from skull_spiel.games.truco.parameters import MAX_CARDS, Match
from skull_spiel.games.truco.paulista.deck import CARD_NAMES

PLAYERS = 2
# What a hand is worth at first, and after each call.
HAND_VALUES = (1, 3, 6, 9, 12)
ONZE_VALUE = 3
# Both hands, and the vira.
CARDS_DEALT = PLAYERS * MAX_CARDS + 1


@dataclass(frozen=True)
class Parameters(Match):
    card_names = CARD_NAMES
    card_spelling = "a rank (4 to 7, Q, J, K, A, 2, 3) and a suit (o, e, c, p) as in 4o_Kc"

    target: int = 12
    top_value: int = 12
    face_down: bool = True

    def __post_init__(self) -> None:
        require_choice("players", self.players, (PLAYERS,))
        super().__post_init__()
        require_choice("top_value", self.top_value, HAND_VALUES)
        if len(self.card_ids) < CARDS_DEALT:
            raise ValueError(
                f"deck must hold at least {CARDS_DEALT} cards, not {len(self.card_ids)}"
            )

    @property
    def calls(self) -> int:
        """The most in one hand."""
        return HAND_VALUES.index(self.top_value)
