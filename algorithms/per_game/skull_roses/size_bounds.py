"""Bounds on the size of Skull & Roses, by Gragera, Baffier and Suppakitpaisarn, as integers."""

import math
from dataclasses import dataclass

from skull_spiel.algorithms.arguments.checks import as_count

# Past this, the tree bound has millions of digits.
MAX_PLAYERS_TIMES_CARDS = 1000


@dataclass(frozen=True, repr=False)
class SkullBounds:
    """The paper's bounds for S&R(P, S, R, W)."""

    players: int
    skulls: int = 1
    roses: int = 3
    wins: int = 2

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            # As a Python integer: NumPy's would overflow.
            object.__setattr__(self, name, as_count(name, value, 2 if name == "players" else 1))
        if self._rounds > MAX_PLAYERS_TIMES_CARDS:
            raise ValueError(f"players × (cards + wins) must be at most {MAX_PLAYERS_TIMES_CARDS}")

    def __repr__(self) -> str:
        return f"SkullBounds{tuple(vars(self).values())}"

    @property
    def _cards(self) -> int:
        return self.skulls + self.roses

    @property
    def _rounds(self) -> int:
        """Lemma 5."""
        return (self._cards + self.wins) * self.players

    @property
    def states_by_lemmas(self) -> int:
        """The product of lemmas 1 to 4."""
        players, cards = self.players, self._cards
        scores = players * ((self.skulls + 1) * (self.roses + 1) * (self.wins + 1)) ** players
        piles = cards * (2 * math.comb(cards, self.skulls)) ** players
        bids = players**2 * cards * 2**players
        reveals = self.roses + 2 + (self.roses + 1) ** (players - 1)
        return scores * piles * bids * reveals

    @property
    def states_combined(self) -> int:
        """The paper's displayed formula, which squares S + 1."""
        return self.states_by_lemmas * (self.skulls + 1) ** self.players

    @property
    def tree_as_stated(self) -> int:
        """Lemmas 6 to 8 for each round. Lemma 6 is false, so this is not always a bound."""
        laying = 2 ** (self._cards + 1)
        turning = (self.players - 1) ** (self.roses * (self.players - 1) + 1)
        return (laying * self._bidding * turning) ** self._rounds

    @property
    def tree_repaired(self) -> int:
        """With every player's cards in the laying, and every opposing card in the turning."""
        laying = 2 ** (self._cards * self.players + 1)
        turning = (self.players - 1) ** (self._cards * (self.players - 1))
        return (laying * self._bidding * turning) ** self._rounds

    @property
    def _bidding(self) -> int:
        return self.players ** (self._cards * self.players + 1)


def exponent(number: int) -> int:
    """The least power of ten that is not below the number."""
    power = max(0, math.floor(math.log10(number)) - 1)
    while 10**power < number:
        power += 1
    return power
