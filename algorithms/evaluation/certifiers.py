"""Exact evaluators: they prove bounds on exploitability in games that are too large to walk."""

from typing import Any, Protocol

import pyspiel

from skull_spiel.algorithms.support.estimates import Estimate


class Certifier(Protocol):
    # The algorithm that solves the games that it covers.
    solver: str
    # The games and the policies that it takes, in words.
    games: str
    policies: str

    def covers(self, game: pyspiel.Game) -> bool: ...

    def shipped_bot(self, game: pyspiel.Game) -> str | None:
        """The bot that plays this game's solution, if one ships."""

    def takes(self, game: pyspiel.Game, policy: Any) -> bool: ...

    def bounds(self, game: pyspiel.Game, policy: Any) -> Estimate:
        """Proven bounds on the policy's exploitability. The mean is the upper one."""


CERTIFIERS: list[Certifier] = []


def is_exact(certifier: Certifier | None) -> bool:
    """Whether it says that its two bounds are always equal."""
    return getattr(certifier, "is_exact", False)


def certifier_for(game: pyspiel.Game) -> Certifier | None:
    return next((each for each in CERTIFIERS if each.covers(game)), None)
