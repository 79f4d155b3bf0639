"""`play`."""

from typing import TYPE_CHECKING

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.api.records.files import Recorded
from skull_spiel.api.records.review import Review
from skull_spiel.display.interactive_game import Bots, InteractiveGame
from skull_spiel.games.core.contract import require_range

if TYPE_CHECKING:
    from skull_spiel.display.widget import Table


def play(
    game: GameLike | Recorded | Review,
    bots: Bots = None,
    *,
    player: int = 0,
    seed: int | None = None,
    move: int | None = None,
) -> "Table":
    """Plays a game against bots, in a notebook. It needs the extra `notebook`.

    Args:
        game: A game, or a game string. Or a state, or a record from `read_games`: a finished game
            is shown to step through, and an unfinished one is played on. A `Review` opens at its
            costliest move.
        bots: One bot for all the other seats, a list of the opponents, or a list of every seat with
            `None` or `"human"` for a person. By default it is the strongest bot that ships for the
            game. Without a person, the finished game is shown to step through.
        player: Your seat, from 0, unless `bots` lists every seat.
        seed: Fixes the deals and the bots' choices. By default it is new each time.
        move: Opens the game just before this move, as `review` numbers them.

    Returns:
        The widget, which shows when it is a cell's last line. Its `.state` is the game's present
        state.
    """
    # anywidget is optional, so it is not imported until it is needed.
    from skull_spiel.display.widget import Table

    if isinstance(game, Review):
        if move is None and game.table.loss.gt(0).any():
            move = game.table.loss.idxmax()
        game = game.state
    playing = InteractiveGame(as_game(game) if isinstance(game, str) else game, bots, player, seed)
    if move is not None:
        require_range("move", move := as_count("move", move, least=0), 0, len(playing.states) - 1)
    return Table(playing, move)
