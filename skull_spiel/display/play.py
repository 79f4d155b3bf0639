"""`play`."""

from typing import TYPE_CHECKING

from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.api.records.files import Recorded
from skull_spiel.display.interactive_game import Bots, InteractiveGame

if TYPE_CHECKING:
    from skull_spiel.display.widget import Table


def play(
    game: GameLike | Recorded, bots: Bots = None, *, player: int = 0, seed: int | None = None
) -> "Table":
    """Plays a game against bots, in a notebook. It needs the extra `notebook`.

    Args:
        game: A game, or a game string. Or a state, or a record from `read_games`: a finished game
            is shown to step through, and an unfinished one is played on.
        bots: One bot for all the other seats, a list of the opponents, or a list of every seat with
            `None` or `"human"` for a person. By default it is the strongest bot that ships for the
            game. Without a person, the finished game is shown to step through.
        player: Your seat, from 0, unless `bots` lists every seat.
        seed: Fixes the deals and the bots' choices. By default it is new each time.

    Returns:
        The widget, which shows when it is a cell's last line. Its `.state` is the game's present
        state.
    """
    # anywidget is optional, so it is not imported until it is needed.
    from skull_spiel.display.widget import Table

    return Table(
        InteractiveGame(as_game(game) if isinstance(game, str) else game, bots, player, seed)
    )
