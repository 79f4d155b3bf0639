"""What `exploitability_lower_bound` needs of a way to find responses."""

from typing import Protocol

from skull_spiel.algorithms.statistics.estimates import Tally


class Responder(Protocol):
    # The share of a time limit that goes to `iterate`. The rest is for `score`.
    training_share: float

    @property
    def iterations(self) -> int: ...

    def iterate(self) -> None:
        """Improves the responses a little."""

    def score(self) -> None:
        """Plays them on fresh deals. After Ctrl-C, the games so far count."""

    def verdict(self) -> list[tuple[str, Tally]]:
        """By seat, the name of its best response, and that one's returns."""
