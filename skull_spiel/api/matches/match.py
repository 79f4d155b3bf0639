"""`match`: two bots over shared deals."""

import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any, TypeAlias

import pyspiel

from skull_spiel.algorithms.bots import entrants
from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.support import compiled_game
from skull_spiel.algorithms.support.progress import progress_bar
from skull_spiel.algorithms.support.results import as_count
from skull_spiel.algorithms.support.workers import all_cores, on_executor, on_processes
from skull_spiel.api.bots import make_bot
from skull_spiel.api.loading import GameLike, as_game
from skull_spiel.api.matches.match_result import MatchResult, Scorer
from skull_spiel.api.matches.series import Fixture, Series

# A list, or a dict that gives each bot a name.
Bots: TypeAlias = Sequence[Entrant] | Mapping[str, Entrant]

# How deals are grouped decides the bots' seeds, so it must not depend on the workers.
TASKS_A_MATCH = 128
MAX_DEALS_A_TASK = 250


def match(
    game: GameLike,
    bots: Bots,
    *,
    games: int = 1000,
    seed: int = 0,
    workers: int | None = None,
    executor: Any = None,
    rows: bool = False,
) -> MatchResult:
    """Plays two bots against each other, and reports for the first.

    A bot is a spec, a `Policy`, or a function `(game, player, seed)` that makes a `pyspiel.Bot`.
    Each deal is played once for every team (or seat) that the first bot can take, with the second
    in all the others; `games` is rounded up to whole deals. `executor` takes a Dask client.
    `rows` keeps a row for every game.
    """
    game = as_game(game)
    names, entered, learns = enter(game, bots)
    if len(names) != 2:
        raise ValueError(f"a match takes two bots, not {len(names)}; a tournament takes more")
    games = as_count("games", games)
    seed = as_count("seed", seed, least=0)
    if workers is not None:
        workers = as_count("workers", workers)
    sides = len(set(compiled_game.teams_of(game)))
    if sides < 2:
        raise ValueError(f"{game} has one player, so there is nobody to play against")

    fixture, deals = Fixture(game, entered, names, int(seed)), math.ceil(games / sides)
    size = min(math.ceil(deals / TASKS_A_MATCH), MAX_DEALS_A_TASK)
    tasks = (range(first, min(first + size, deals)) for first in range(0, deals, size))
    played: Any
    if learns:
        series = Series(fixture, 0)
        played = (series.play(task) for task in tasks)
    elif executor is not None:
        played = on_executor(fixture, tasks, executor)
    else:
        played = on_processes(fixture, tasks, min(workers or all_cores(), deals))
    scorer = Scorer(sides, rows)
    with closing(played), progress_bar(" v ".join(names), deals * sides, " games") as bar:
        for batch in played:
            scorer.add(batch)
            bar.update(len(batch))
    return scorer.result(fixture)


def enter(game: pyspiel.Game, bots: Bots) -> tuple[tuple[str, ...], tuple[Entrant, ...], bool]:
    """Names, entrants, and whether any learns. A trial bot of each shows mistakes at once."""
    compiled_game.require_sequential(game)
    if isinstance(bots, str):
        raise TypeError("bots must be a list or a dict, not one string")
    entered = tuple(bots.values() if isinstance(bots, Mapping) else bots)
    names = map(str, bots) if isinstance(bots, Mapping) else map(entrants.name_of, entered)
    trials = [make_bot(entrant, game, 0) for entrant in entered]
    learns = any(getattr(bot, "learns", False) for bot in trials)
    return tuple(map(entrants.label, names, trials)), entered, learns
