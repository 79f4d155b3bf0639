"""`public_cfr` on a match, from the last score back. An iteration solves the hand at one score."""

import functools
import math
import time
from collections.abc import Iterator
from concurrent import futures
from typing import TypeAlias

import pyspiel

from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.per_game.truco.match_policy import MatchPolicy
from skull_spiel.algorithms.per_game.truco.public.vector_cfr import BYTES_A_SLOT, require_room
from skull_spiel.algorithms.per_game.truco.public_states import solved_tree
from skull_spiel.algorithms.per_game.truco.scores import Score, ScoreTable, SolvedHand
from skull_spiel.algorithms.solvers.solver import Schedule, Solver
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array
from skull_spiel.system.interrupts import interrupt_deferred
from skull_spiel.system.memory import MEGABYTE

# A thread works on its hand for this long at a time, so that it stops soon after the run does.
SLICE_SECONDS = 0.25
# The hands that are solved side by side take at most this.
MOST_BYTES = 10_000 * MEGABYTE
# With more strengths than this, the default target is this share of the payoff range.
FEW_STRENGTHS, LARGE_TARGET_SHARE = 7, 0.005
# float32 cannot prove a hand more finely than this share of the payoff range.
FINEST_SHARE = 1e-6

# What a slice of work gives: nothing yet, or the score's hands.
Slice: TypeAlias = list[SolvedHand] | None


class MatchSolver(Solver):
    # It checks its memory before it starts a hand.
    is_full = False

    def __init__(
        self, game: pyspiel.Game, threads: int, most_bytes: int, given: ScoreTable | None = None
    ) -> None:
        super().__init__(game)
        parameters = compiled_game.parameters_of(game)
        self._table, self._threads, self._most_bytes = ScoreTable(parameters), threads, most_bytes
        self._start = self._table.score(parameters.score0, parameters.score1, parameters.max_hands)
        self._scores = self._table.scores_from(self._start)
        count = len(self._scores)
        self.schedule = Schedule(first_mark=count, default_seconds=None, last_iteration=count)
        self._given = {score: given.solved[score] for score in self._scores} if given else {}
        self._table.solved |= self._given
        if self._table.rankings.strengths > FEW_STRENGTHS:
            self.schedule = self.schedule._replace(default_target_share=LARGE_TARGET_SHARE)
        self._span = game.max_utility() - game.min_utility()
        self._target = self._span * (self.schedule.default_target_share or 0)
        self._pool = futures.ThreadPoolExecutor(threads)
        self._running: dict[Score, tuple[Iterator[Slice], futures.Future[Slice]]] = {}

    @property
    def iterations(self) -> int:
        return len(self._table.solved)

    @property
    def has_answer(self) -> bool:
        return self._start in self._table.solved

    @property
    def note(self) -> str | None:
        if not self.has_answer:
            return f"{self.iterations:,} of the match's {len(self._scores):,} scores are solved"
        is_given = self._table.solved[self._start] is self._given.get(self._start)
        return "this table ships with the package, so nothing was solved now" if is_given else None

    def aim_at(self, target: float | None, is_measured: bool) -> None:
        """Scores that were solved too roughly for it are solved again."""
        self._target, solved = target or self._target, self._table.solved
        if self.has_answer and self._table.worth(self._start).exploitability <= self._target:
            self.is_finished = True
            return
        require_room(self._largest, self._most_bytes)
        for score in list(solved):
            is_sound = solved.keys() >= {*self._table.later(score)}
            if not is_sound or self._table.worth(score).exploitability > self._allowed(score):
                del solved[score]
        self.is_finished = self.has_answer

    @functools.cached_property
    def _sizes(self) -> dict[Score, int]:
        return {
            score: solved_tree(self._table.parameters, score[:2]).size for score in self._scores
        }

    @property
    def _largest(self) -> int:
        return max(self._sizes.values()) * BYTES_A_SLOT

    @functools.cached_property
    def _effort_left(self) -> dict[Score, float]:
        """Errors add up over a match. It is cheapest to allow each hand one in proportion to the
        square root of its size. This is the most that those roots can add up to, from each score.
        """
        left: dict[Score, float] = {}
        for score in self._scores:
            later = max((left[each] for each in self._table.later(score)), default=0)
            left[score] = math.sqrt(self._sizes[score]) + later
        return left

    def _allowed(self, score: Score) -> float:
        """The exploitability from this score on. The later scores always leave room for it."""
        scale = self._target / self._effort_left[self._start]
        own = max(scale * math.sqrt(self._sizes[score]), FINEST_SHARE * self._span)
        later = max(worth.exploitability for worth in self._table.payoffs(score).values())
        return max(scale * self._effort_left[score], later + own)

    def advance(self, most: int) -> None:
        with interrupt_deferred():
            self._start_hands(most)
            slices = [future for _, future in self._running.values()]
            futures.wait(slices, SLICE_SECONDS, futures.FIRST_COMPLETED)
            for score, (steps, future) in list(self._running.items()):
                if future.done():
                    del self._running[score]
                    if hands := future.result():
                        self._table.solved[score] = hands
                    else:
                        self._running[score] = steps, self._pool.submit(next, steps)
            self.is_finished = self.has_answer

    def evaluate_and_update_policy(self) -> None:
        if not self.has_answer:
            super().evaluate_and_update_policy()

    def _start_hands(self, most: int) -> None:
        solved = self._table.solved
        if len(self._running) >= self._threads:
            return
        require_room(self._largest, self._most_bytes)
        room = min(self._threads, max(1, min(self._most_bytes, MOST_BYTES) // self._largest))
        waiting = [score for score in self._scores if score not in solved][:most]
        ready = [score for score in waiting if solved.keys() >= {*self._table.later(score)}]
        for score in ready:
            if score not in self._running and len(self._running) < room:
                threads = self._threads // min(room, len(ready))
                steps = self._in_slices(score, threads, self._allowed(score))
                self._running[score] = steps, self._pool.submit(next, steps)

    def _in_slices(self, score: Score, threads: int, allowed: float) -> Iterator[Slice]:
        hands, began = [], time.perf_counter()
        for step in self._table.solve(score, threads, allowed):
            if step:
                hands.append(step[0])
            if time.perf_counter() > began + SLICE_SECONDS:
                yield None
                began = time.perf_counter()
        yield hands

    def average_policy(self) -> MatchPolicy:
        return MatchPolicy(self.game, self._table.solved)

    def measure(self) -> Measurement:
        worth = self._table.worth(self._start)
        return Measurement((worth.value, -worth.value), worth.exploitability)

    def bounds(self) -> tuple[float, float] | None:
        if not self.has_answer:
            return None
        worth = self._table.worth(self._start)
        return worth.low, worth.high

    def arrays(self) -> dict[str, Array]:
        return self._table.arrays()

    def restore(self, saved: files.Saved) -> None:
        self._table.solved.clear()
        self._table.read(saved)
        saved.require(self._table.solved.keys() <= {*self._scores}, "a score is not of this match")
