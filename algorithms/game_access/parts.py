"""A game that is part of another, as the code below `subgames/` needs to know it."""

from collections.abc import Callable
from typing import Any

import pyspiel

from skull_spiel.games.core.contract import Array

# The answers to an offer, which in safe re-solving comes before play.
ENTER, OPT_OUT = range(2)


class PartOfGame(pyspiel.Game):
    """Its states have `is_offer`, and `inner`: the whole game's state, or None at first."""

    whole: pyspiel.Game
    how_to_shorten: str
    # The keys of the information states at which an offer is made.
    offer_keys: Array
    # Whether compiled code walks it, as the last two methods do.
    is_compiled: bool

    def digest(self) -> str:
        """What tells it from any other part."""
        raise NotImplementedError

    def count_histories(self, limit: int) -> int | None:
        raise NotImplementedError

    def walk(self, histories: int, visit: Callable[..., None] | None = None) -> Any:
        """Its tree, as a `Found`. For a `Visitor`, it has no offers and no leaf values."""
        raise NotImplementedError


def is_compiled_part(game: pyspiel.Game) -> bool:
    return isinstance(game, PartOfGame) and game.is_compiled


def nesting(game: object) -> int:
    """How many games it lies within."""
    return 1 + nesting(game.whole) if isinstance(game, PartOfGame) else 0
