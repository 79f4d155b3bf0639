"""One match: it shares out the deals, and scores and records them as they come back."""

import functools
import math
from collections.abc import Sequence
from contextlib import closing

import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.matches.scoring import Scorer
from skull_spiel.algorithms.matches.series import MatchSetup, Series, play_deals
from skull_spiel.algorithms.parallel.jobs import Job
from skull_spiel.algorithms.parallel.workers import Cluster, run_tasks
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.storage.game_lines import Recorder
from skull_spiel.system.interrupts import interrupt_deferred

# How deals are grouped decides the bots' seeds, so it must not depend on the workers.
TASKS_A_MATCH = 128
MAX_DEALS_A_TASK = 250
# The same where a policy is asked about all of a task's games together. A bot may be slow, so with
# one the tasks are small enough to share out and to stop between.
DEALS_AT_ONCE, DEALS_AT_ONCE_WITH_A_BOT = 512, 16


class Match:
    def __init__(
        self,
        game: pyspiel.Game,
        entrants: Sequence[Entrant],
        games: int,
        seed: int,
        keeps_rows: bool = False,
        recorder: Recorder | None = None,
    ) -> None:
        games, seed = as_count("games", games), as_count("seed", seed, least=0)
        self.setup = setup = MatchSetup(game, entrants, seed, recorder is not None)
        if len(setup.sides) < 2:
            raise ValueError(f"{game} has one player, so there is nobody to play against")
        self._deals, self._recorder = range(math.ceil(games / len(setup.sides))), recorder
        self.games = len(self._deals) * len(setup.sides)
        # For the first bot or, at a mixed table, for each.
        reported = range(len(entrants) if setup.is_mixed else 1)
        self.scorers = [Scorer(setup, keeps_rows and not bot) for bot in reported]

    def play(
        self,
        progress: Progress,
        workers: int | None = None,
        executor: "Cluster | None" = None,
        matches_to_come: int = 0,
    ) -> None:
        """After Ctrl-C, the scorers have the deals so far."""
        setup, deals = self.setup, self._deals
        workers = None if workers is None else as_count("workers", workers)
        size = min(math.ceil(len(deals) / TASKS_A_MATCH), MAX_DEALS_A_TASK)
        if setup.batched:
            has_bot = len(setup.batched) < len(setup.entrants)
            size = DEALS_AT_ONCE_WITH_A_BOT if has_bot else DEALS_AT_ONCE
        if setup.has_learner:
            series = Series(setup, 0)
            played = (series.play(range(deal, deal + 1)) for deal in deals)
        else:
            bots = {f"the bot {each.name}": each.source for each in setup.entrants}
            job = Job(functools.partial(play_deals, setup, deals, size), [setup.game], bots)
            played = run_tasks(job, deals[::size], workers, executor, matches_to_come)
        with closing(played):
            for by_bot, lines in played:
                with interrupt_deferred():
                    if self._recorder:
                        self._recorder.add(lines)
                    for scorer, games in zip(self.scorers, by_bot, strict=True):
                        scorer.add(games)
                    progress.update(len(by_bot[0]))
