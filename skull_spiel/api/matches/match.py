"""`match`: two bots, or one for each seat, over shared deals."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import pyspiel

from skull_spiel.algorithms.arguments.specs import told_apart
from skull_spiel.algorithms.bots.entrants import Entrant, EntrantLike, label
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.game_access.requirements import require_playable
from skull_spiel.algorithms.matches.match import Match
from skull_spiel.algorithms.parallel.workers import Cluster
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.storage.game_lines import recording
from skull_spiel.api.bots import enter
from skull_spiel.api.matches.match_result import MatchResult, match_result_of
from skull_spiel.system.atomic import PathLike

# A list, or a dict that gives each bot a name.
Bots: TypeAlias = Sequence[EntrantLike] | Mapping[str, EntrantLike]


def match(
    game: GameLike,
    bots: Bots,
    *,
    games: int = 1000,
    seed: int = 0,
    workers: int | None = None,
    executor: "Cluster | None" = None,
    rows: bool = False,
    record: PathLike | None = None,
) -> MatchResult:
    """Plays two bots against each other, and reports for the first; or plays a mixed table.

    Each deal is played once for every team (or seat) that the first bot can take, with the second
    in all the others. At a mixed table it is played once for every seat: the bots sit in an order
    that is drawn for that deal, and move on by one seat each time.

    Args:
        game: A game, or a game string.
        bots: Two bots, or one for each seat, in a list or in a dict that names them. A bot is a
            spec, a `Policy`, or a function `(game, player, seed)` that makes a `pyspiel.Bot`.
        games: How many to play, rounded up to whole deals.
        seed: The same seed gives the same result, on any number of workers.
        workers: How many processes. By default a short match uses this one, and a long one all
            cores.
        executor: A Dask client, to play on its cluster.
        rows: Whether to keep a row for every game.
        record: A file for `read_games`. Every game goes there as it is scored. An earlier match's
            record is replaced, and any other file is refused.

    Returns:
        The first bot's figures, with 95% intervals. After Ctrl-C they are those of the deals so
        far, and `stopped_by` says so.
    """
    game = as_game(game)
    entrants = enter_all(game, bots)
    if len(entrants) not in (2, max(2, seats := game.num_players())):
        each = f", or {seats} for a mixed table," * (seats > 2)
        raise ValueError(
            f"a match takes two bots{each or ','} not {len(entrants)}; a tournament takes more"
        )
    with recording(record, game) as recorder:
        played = Match(game, entrants, games, seed, rows, recorder)
        with LongCall("match", played.games, "games") as call:
            played.play(call, workers, executor)
    return match_result_of(played, call.stopped_by)


def enter_all(game: pyspiel.Game, bots: Bots) -> list[Entrant]:
    """A trial bot of each shows mistakes at once."""
    require_playable(game)
    if isinstance(bots, str):
        raise TypeError("bots must be a list or a dict, not one string")
    named = bots.items() if isinstance(bots, Mapping) else [("", bot) for bot in bots]
    entrants = [enter(game, bot, str(name)) for name, bot in named]
    names = told_apart([each.name for each in entrants], [bot for _, bot in named])
    for entrant, name in zip(entrants, names, strict=True):
        entrant.name = label(name, entrant.trial, entrant.game)
    return entrants
