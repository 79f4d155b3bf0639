"""Trains some responses, tries them, and scores each side's best on fresh deals."""

import math
import statistics
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.arguments.specs import read_name
from skull_spiel.algorithms.parallel.jobs import Job
from skull_spiel.algorithms.parallel.workers import run_tasks
from skull_spiel.algorithms.reporting.progress import LongCall, Progress
from skull_spiel.algorithms.responses.luck import Luck
from skull_spiel.algorithms.responses.opponent import Opponent
from skull_spiel.algorithms.responses.response import Response
from skull_spiel.algorithms.responses.search import SearchResponse
from skull_spiel.algorithms.responses.tabular import TabularResponse
from skull_spiel.algorithms.responses.trained import TrainedResponse
from skull_spiel.algorithms.runtime.batches import GameBatch, in_seats
from skull_spiel.algorithms.statistics.estimates import Estimate, Tally
from skull_spiel.games.core.contract import Array
from skull_spiel.system.cores import one_blas_thread

KINDS: list[type[Response]] = [TabularResponse, TrainedResponse, SearchResponse]

# Budgets are counts, so that a run repeats. The unit of work is one question to a quick policy.
# For each iteration, the work of a response's trial, and of its scoring.
TRIAL_WORK, SCORING_WORK = 25_000, 250_000
# The work of a move in a game, and of one by an opponent that plays in Python.
MOVE_WORK, PYTHON_MOVE_WORK = 10, 1000
GAMES_AT_ONCE, PYTHON_GAMES_AT_ONCE = 1024, 16
# The first games of a trial are this many times fewer, and the scoring has so many rounds at least.
FIRST_SHARE, LEAST_ROUNDS = 8, 4
# A response's lead over another differs from side to side by about this share of the payoff range.
SIDES_DIFFER_BY = 0.025
# A lead must be this many of the trial's standard errors, as the final interval is that wide too.
CAUTION = 0.5
# Keep these deals apart from each other's, and from the training's.
_TRIAL, _SCORING = range(1, 3)


class Task(NamedTuple):
    stream: int
    number: int
    side: int
    games: int


class Scored(NamedTuple):
    """By side, the name of the response that was scored, and its mean return."""

    responses: tuple[str, ...]
    returns: tuple[Estimate, ...]
    games: int


def respond(
    opponent: Opponent, sides: Array, spec: str | None, seed: int, call: LongCall
) -> Scored:
    """Iterates to the call's limit, or to Ctrl-C. By default it tries all the kinds that suit."""
    kinds = {kind.spec: kind for kind in KINDS}
    specs = [name for name in kinds if kinds[name].suits(opponent)] if spec is None else [spec]
    responses = [
        kinds[read_name(each, "response", kinds)].from_spec(each, opponent, sides, seed)
        for each in specs
    ]
    candidates = list(map(Candidate, responses))
    scoring_seconds = (call.seconds or 0) * statistics.fmean(
        1 - each.training_share for each in responses
    )
    call.start_clock()
    with call.step():
        while not call.done or (call.done != call.total and call.seconds_left > scoring_seconds):
            for each in candidates:
                each.iterate(call.done + 1)
            call.update()
    best, tallies = list[Candidate](), [Tally() for _ in sides]
    with call.step():
        if call.done:
            span = opponent.game.max_utility() - opponent.game.min_utility()
            trials = [each.trial(call.done) for each in candidates]
            best = [candidates[number] for number in best_by_side(trials, span)]
        for each in dict.fromkeys(best):
            each.score(
                call.done, {side: tallies[side] for side in range(len(sides)) if best[side] is each}
            )
    if not all(tally.count for tally in tallies):
        call.done = 0
        raise KeyboardInterrupt
    returns = (
        tally.estimate_within(*each.limits) for each, tally in zip(best, tallies, strict=True)
    )
    games = sum(int(tally.count) for tally in tallies)
    return Scored(tuple(each.response.name for each in best), tuple(returns), games)


class Candidate:
    """A response, with its trial so far."""

    def __init__(self, response: Response) -> None:
        self.response, self._opponent, self._work = response, response.opponent, 0
        self._at_once = (
            1
            if response.is_slow
            else GAMES_AT_ONCE
            if self._opponent.is_quick
            else PYTHON_GAMES_AT_ONCE
        )
        self._batch = GameBatch(self._opponent.engine, self._at_once, skips_forced=True)
        # By side and game.
        self._won, self._luck = np.empty((2, len(response.sides), 0))

    def play(self, task: Task) -> tuple[Array, Array, int]:
        """The games' returns, luck and work. Against a policy they depend on the task alone."""
        response, opponent, batch = self.response, self._opponent, self._batch
        side = response.sides[task.side]
        rows = batch.rows[: task.games]
        seeds = response.seed, *task
        response.work = opponent.moves = 0
        batch.seed(*seeds)
        with one_blas_thread():
            batch.start(rows)
            batch.play_out(rows, in_seats(np.tile(side, (len(rows), 1)), response, opponent))
            won, luck = batch.returns[rows][:, side].mean(axis=1), np.zeros(len(rows))
            # With only a model of the opponent, its steps would not be worth nothing on average.
            if response.is_slow and opponent.policy and opponent.is_quick:
                measure = Luck(opponent.policy, side, seeds)
                luck[0] = measure.of(batch.history(0), won[0])
                response.work += measure.nodes
        moves = MOVE_WORK * batch.statuses["moves"][
            rows
        ].sum() + PYTHON_MOVE_WORK * opponent.moves * (not opponent.is_quick)
        return won, luck, int(response.work + moves)

    def iterate(self, iterations: int) -> None:
        self.response.train()
        if self.response.is_slow:
            self.trial(iterations)

    def trial(self, iterations: int) -> list[Tally]:
        """By side, the scores of a few games."""
        while self._work < TRIAL_WORK * iterations:
            sides, done = self._won.shape
            tasks = (
                Task(
                    _TRIAL, done, side, min(done + 1 + self._at_once // FIRST_SHARE, self._at_once)
                )
                for side in range(sides)
            )
            won, luck, work = zip(*map(self.play, tasks), strict=True)
            self._won = np.hstack([self._won, won])
            self._luck = np.hstack([self._luck, luck])
            self._work = self._work + sum(work)
        return [
            Tally(len(row), row.sum(), row @ row)
            for row in self._won - self._luck_share * self._luck
        ]

    @property
    def _luck_share(self) -> float:
        """The share of the luck whose removal left the least variance in the trial.

        It is small where the response plays very unlike the policy, whose play-outs value the luck.
        """
        won, luck = (each - each.mean(axis=1, keepdims=True) for each in (self._won, self._luck))
        return float(np.clip((won * luck).sum() / (luck * luck).sum(), 0, 1)) if luck.any() else 0.0

    @property
    def limits(self) -> tuple[float, float]:
        """Without its luck, a score may lie outside the range of returns."""
        least, most = self._opponent.game.min_utility(), self._opponent.game.max_utility()
        beyond = self._luck_share * (most - least) / 2
        return least - beyond, most + beyond

    def score(self, iterations: int, tallies: Mapping[int, Tally]) -> None:
        """The number of games and the share of luck are fixed before any is played."""
        opponent, share = self._opponent, self._luck_share
        games = max(1, SCORING_WORK * iterations * self._won.shape[1] // self._work)
        firsts = range(0, games, size := min(self._at_once, math.ceil(games / LEAST_ROUNDS)))
        tasks = [
            Task(_SCORING, first, side, min(size, games - first))
            for first in firsts
            for side in tallies
        ]
        # A bot may learn, as may its model, and a policy in Python may not travel.
        workers = None if self.response.is_slow and opponent.is_quick else 1
        job = Job(self.play, [opponent.game], {"the policy": opponent.entrant.source})
        with closing(run_tasks(job, tasks, workers)) as results, Progress("scoring"):
            for task, (won, luck, _) in zip(tasks, results, strict=True):
                tallies[task.side].add_many(won - share * luck)


def best_by_side(trials: Sequence[Sequence[Tally]], span: float) -> list[int]:
    """From each response's trial. Where a side's games are few, the other sides' count too."""
    means = np.array([[each.total / max(each.count, 1) for each in trial] for trial in trials])
    errors = np.array([[min(each.standard_error(), span) for each in trial] for trial in trials])
    counts = np.array([[max(each.count, 1) for each in trial] for trial in trials])
    # A few games may all end alike, so each trial gets one more, as far off as games tend to be.
    errors = np.hypot(errors, np.median(errors * np.sqrt(counts), axis=1).max() / counts)
    leads = means - means[errors.sum(axis=1).argmin()]
    pooled, spread = leads.mean(axis=1, keepdims=True), (SIDES_DIFFER_BY * span) ** 2 or 1
    leads = pooled + (leads - pooled) * spread / (spread + errors**2)
    return (leads - CAUTION * errors / np.sqrt(means.shape[1])).argmax(axis=0).tolist()


def mean_gain(returns: Sequence[Estimate], sides: Array) -> Estimate:
    """Over the seats. In a zero-sum game the policy's own returns cancel, so only these remain."""
    means, lows, highs = np.array([astuple(each) for each in returns]).T * sides.mean(axis=1)
    # The sides' games are independent, so their margins add in squares.
    below, above = math.hypot(*(means - lows)), math.hypot(*(highs - means))
    # Keeping to the policy gains 0, so responses that lose show that much, and no more surely.
    mean = max(0.0, float(means.sum()))
    return Estimate(mean, max(0.0, mean - below), mean + above)
