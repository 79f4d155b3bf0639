"""`play`."""

from typing import Any

from skull_spiel.api.loading import GameLike, as_game
from skull_spiel.display.interactive_game import InteractiveGame


def play(game: GameLike, bots: Any = None, *, player: int = 0, seed: int | None = None) -> Any:
    """A notebook widget in which you play seat `player`, against `ismcts` or the given bots.

    `bots` is one bot for all the other seats, a list of the opponents, or a list of every seat with
    `None` or `"human"` for a person. Without a person, the finished game is shown to step through.
    """
    # ipywidgets is optional, so it is not imported until it is needed.
    from skull_spiel.display.widget import Table

    return Table(InteractiveGame(as_game(game), bots, player, seed))
