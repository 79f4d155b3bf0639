"""`match`: two bots, or one for each seat, over shared deals."""

import functools
import math
from collections.abc import Mapping, Sequence
from contextlib import closing
from importlib import metadata
from typing import TypeAlias

import pandas as pd
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.bots.entrants import Entrant, EntrantLike, label
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.game_access.requirements import require_playable
from skull_spiel.algorithms.matches.batched_series import play_deals_at_once
from skull_spiel.algorithms.matches.scoring import Scorer
from skull_spiel.algorithms.matches.series import MatchSetup, Series, play_deals
from skull_spiel.algorithms.parallel.jobs import Job
from skull_spiel.algorithms.parallel.workers import Cluster, run_tasks
from skull_spiel.algorithms.reporting.progress import progress_bar
from skull_spiel.algorithms.reporting.tables import Table
from skull_spiel.algorithms.storage.files import rules_version
from skull_spiel.algorithms.storage.game_lines import Recorder
from skull_spiel.api.bots import enter
from skull_spiel.api.matches.match_result import MatchResult
from skull_spiel.games.jit.fingerprints import PACKAGE
from skull_spiel.system.atomic import PathLike
from skull_spiel.system.interrupts import interrupt_deferred
from skull_spiel.system.stopping import INTERRUPT, until_interrupted, warn_stopped

# A list, or a dict that gives each bot a name.
Bots: TypeAlias = Sequence[EntrantLike] | Mapping[str, EntrantLike]

# How deals are grouped decides the bots' seeds, so it must not depend on the workers.
TASKS_A_MATCH = 128
MAX_DEALS_A_TASK = 250
# The same where a network plays, and is called for all of a task's games together.
DEALS_AT_ONCE, DEALS_AT_ONCE_WITH_A_BOT = 512, 16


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
    in all the others. At a mixed table it is played once for every seat: the bots keep their order
    round the table, and move on by one seat each time.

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
        record: A file for `read_games`, which is replaced. Every game goes there as it is scored.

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
    recorder = None if record is None else Recorder(record, game)
    result = play_match(game, entrants, games, seed, workers, executor, rows, recorder=recorder)
    if result.stopped_by:
        warn_stopped("match", result.stopped_by, f"{result.games:,} games")
    return result


def enter_all(game: pyspiel.Game, bots: Bots) -> list[Entrant]:
    """A trial bot of each shows mistakes at once."""
    require_playable(game)
    if isinstance(bots, str):
        raise TypeError("bots must be a list or a dict, not one string")
    named = bots.items() if isinstance(bots, Mapping) else [("", bot) for bot in bots]
    entrants = [enter(game, bot, str(name)) for name, bot in named]
    for entrant in entrants:
        entrant.name = label(entrant.name, entrant.trial)
    return entrants


def play_match(
    game: pyspiel.Game,
    entrants: Sequence[Entrant],
    games: int,
    seed: int,
    workers: int | None,
    executor: "Cluster | None",
    rows: bool = False,
    matches_to_come: int = 0,
    recorder: Recorder | None = None,
) -> MatchResult:
    """Shares out the deals and scores them. Ctrl-C is raised only if there is nothing to keep."""
    games, seed = as_count("games", games), as_count("seed", seed, least=0)
    workers = None if workers is None else as_count("workers", workers)
    names, policies = zip(*((each.name, each.policy) for each in entrants), strict=True)
    setup = MatchSetup(game, entrants, names, seed, recorder is not None)
    if (sides := len(setup.seatings)) < 2:
        raise ValueError(f"{game} has one player, so there is nobody to play against")
    deals = range(math.ceil(games / sides))
    play, size = play_deals, min(math.ceil(len(deals) / TASKS_A_MATCH), MAX_DEALS_A_TASK)
    if any(each and each.gains_from_batches for each in policies) and compiled_game.is_ours(game):
        # A bot may be slow, so its tasks are small enough to share out and to stop between.
        has_bot = any(policy is None for policy in policies)
        play, size = play_deals_at_once, DEALS_AT_ONCE_WITH_A_BOT if has_bot else DEALS_AT_ONCE
    if any(getattr(each.trial, "learns", False) for each in entrants):
        series = Series(setup, 0)
        played = (series.play(range(deal, deal + 1)) for deal in deals)
    else:
        bots = {f"the bot {each.name}": each.source for each in entrants}
        job = Job(functools.partial(play, setup, deals, size), [game], bots)
        played = run_tasks(job, deals[::size], workers, executor, matches_to_come)
    scorers = [Scorer(setup, sides, rows and not bot) for bot in setup.reported]
    with (
        until_interrupted() as stop,
        closing(played),
        progress_bar(" v ".join(names), len(deals) * sides, " games") as bar,
    ):
        for by_bot, lines in played:
            with interrupt_deferred():
                if recorder:
                    recorder.add(lines)
                for scorer, batch in zip(scorers, by_bot, strict=True):
                    scorer.add(batch)
            bar.update(len(by_bot[0]))
    if not scorers[0].games:
        raise KeyboardInterrupt
    return _result(setup, scorers, INTERRUPT if stop.was_interrupted else None)


def _result(setup: MatchSetup, scorers: list[Scorer], stopped_by: str | None) -> MatchResult:
    first, *others = figures = [scorer.figures() for scorer in scorers]
    if others:
        rows = [each["table"].to_dict("records")[-1] for each in figures]
        first["by_bot"] = Table(rows, pd.Index(setup.names, name="bot"))
        first["seconds_per_move"] = tuple(each["seconds_per_move"][0] for each in figures)
    policies = [getattr(each.trial, "policy", None) for each in setup.entrants]
    return MatchResult(
        **first,
        stopped_by=stopped_by,
        package_version=metadata.version(PACKAGE),
        rules_version=rules_version(setup.game),
        policy_files=tuple(getattr(policy, "stamp", None) for policy in policies),
    )
