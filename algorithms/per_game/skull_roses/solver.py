"""Narrows the two players' guarantees until they meet.

As in heuristic search value iteration (Horák, Bošanský and Pěchouček, 2017), each player's best
answer to the other's guarantees shows which later beliefs make the gap, and those get new ones.
"""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.per_game.skull_roses import plans as planning
from skull_spiel.algorithms.per_game.skull_roses.guarantees import Guarantee, Guarantees
from skull_spiel.algorithms.per_game.skull_roses.policy import BeliefPolicy
from skull_spiel.algorithms.per_game.skull_roses.rounds import OVER, PLAYERS, TYPES, rounds_of
from skull_spiel.algorithms.solvers.solver import Schedule, Solver
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array

# It is finished when the bounds on the value are this close.
FINAL_GAP = 1e-5
# A round's beliefs are surveyed until a step gains less than this.
SURVEY_GAIN = 1e-2
GRID, ZOOMS = 17, 3
# A sweep goes on to the beliefs that make at least this share of the gap.
WORTH_A_VISIT = 0.003
# Beliefs that agree to this many digits are the same.
BELIEF_DIGITS = 9


class Point(NamedTuple):
    round: int
    # Each player's probability of type 1.
    beliefs: tuple[float, ...]


START = Point(0, (1.0, 1.0))


class BeliefSolver(Solver):
    """Solves two-player Skull & Roses round by round, with proven bounds.

    The first iterations survey a round each, from the last back. The rest sweep the play.
    """

    name, is_deterministic = "belief", True
    # A sweep takes far longer than measuring it.
    schedule = Schedule(mark_growth=1.001, default_seconds=None, default_target_share=None)

    def __init__(self, game: pyspiel.Game, seed: int) -> None:
        super().__init__(game)
        self._rounds = rounds_of(game)
        self._players = [Guarantees(self._rounds, player) for player in range(PLAYERS)]
        self._steps: Iterator[None] | None = None
        self.schedule = self.schedule._replace(first_mark=len(self._rounds))
        for point in self._corners():
            for player, guarantees in enumerate(self._players):
                guarantees.add(guarantees.uniform(point.round, point.beliefs[player]))

    @property
    def is_between_iterations(self) -> bool:
        return self._steps is None

    def advance(self, most: int) -> None:
        if self._steps is None:
            self._steps = self._iterate()
        # An iteration that Ctrl-C broke off yields no more, and stays unfinished.
        next(self._steps, None)

    def evaluate_and_update_policy(self) -> None:
        for _ in self._iterate():
            pass

    def _iterate(self) -> Iterator[None]:
        if self._iterations < len(self._rounds):
            yield from self._survey(len(self._rounds) - 1 - self._iterations)
        else:
            yield from self._sweep(START, 1.0, WORTH_A_VISIT * self._gap(START))
        self._iterations, self._steps = self._iterations + 1, None
        self.is_finished = self._gap(START) <= FINAL_GAP

    def _corners(self) -> Iterator[Point]:
        """For each round, last first, points at which each player has each of their types."""
        for number, round in reversed(list(enumerate(self._rounds))):
            yield Point(number, START.beliefs)
            if any(side.has_secret for side in round.sides):
                yield Point(number, tuple(float(not side.has_secret) for side in round.sides))

    def _survey(self, round: int) -> Iterator[None]:
        """Works where the bounds are furthest apart, while that helps."""
        gain = np.inf
        while gain > SURVEY_GAIN and self._gap(point := self._widest(round)) > SURVEY_GAIN:
            before = self._gap(point)
            self._improve(point)
            gain = before - self._gap(point)
            yield

    def _widest(self, round: int) -> Point:
        """The beliefs with the largest gap on a grid, and on finer grids around them."""
        secrets = np.array([side.has_secret for side in self._rounds[round].sides])
        best, reach = np.where(secrets, 0.5, 1), secrets * 0.5
        first, second = self._players
        for _ in range(ZOOMS):
            axes = [
                np.unique(each)
                for each in np.linspace(best - reach, best + reach, GRID).clip(0, 1).T
            ]
            gaps = -second.floors(round, axes[1], axes[0]).T - first.floors(round, axes[0], axes[1])
            row, column = np.unravel_index(gaps.argmax(), gaps.shape)
            best, reach = np.array([axes[0][row], axes[1][column]]), reach * 2 / (GRID - 1)
        return Point(round, tuple(best.tolist()))

    def _sweep(self, point: Point, reach: float, threshold: float) -> Iterator[None]:
        later = self._improve(point)
        yield
        gaps = {each: reach * chance * self._gap(each) for each, chance in later.items()}
        if reach * self._gap(point) <= threshold or not gaps:
            return
        for rank, each in enumerate(sorted(gaps, key=lambda each: -gaps[each])):
            # Earlier visits may have closed this gap too.
            if rank == 0 or (
                gaps[each] > threshold and reach * later[each] * self._gap(each) > threshold
            ):
                yield from self._sweep(each, reach * later[each], threshold)
        self._improve(point)
        yield

    def _improve(self, point: Point) -> dict[Point, float]:
        """Adds both players' guarantees here. Returns where their best answers lead, how often."""

        def seek(player: int) -> tuple[Guarantee, Array]:
            beliefs = point.beliefs[player], point.beliefs[1 - player]
            return self._players[player].seek(point.round, *beliefs)

        with ThreadPoolExecutor(PLAYERS) as pool:
            found, answers = zip(*pool.map(seek, range(PLAYERS)), strict=True)
        for guarantees, guarantee in zip(self._players, found, strict=True):
            guarantees.add(guarantee)
        # By player, outcome and type.
        ends = np.array(answers[::-1]).reshape(PLAYERS, -1, TYPES)
        totals, following = ends.sum(axis=2), self._rounds[point.round].following
        later: dict[Point, float] = defaultdict(float)
        for outcome in np.flatnonzero((totals.prod(axis=0) > 0) & (following != OVER)):
            beliefs = np.round(ends[:, outcome, 1] / totals[:, outcome], BELIEF_DIGITS)
            later[Point(int(following[outcome]), tuple(beliefs.tolist()))] += totals[
                :, outcome
            ].prod()
        return later

    def _bounds(self, point: Point) -> tuple[float, float]:
        first, second = self._players
        return first.floor(point.round, *point.beliefs), -second.floor(
            point.round, *point.beliefs[::-1]
        )

    def _gap(self, point: Point) -> float:
        low, high = self._bounds(point)
        return high - low

    def average_policy(self) -> BeliefPolicy:
        strategies = [
            planning.reachable([each.plan for each in own.all], own.best_mix(0, *START.beliefs)[1])
            for own in self._players
        ]
        return BeliefPolicy(self.game, strategies)

    def measure(self) -> Measurement:
        policy = self.average_policy()
        value = policy.value()
        return Measurement((value, -value), policy.certificate.exploitability.high)

    def bounds(self) -> tuple[float, float]:
        return self._bounds(START)

    def arrays(self) -> dict[str, Array]:
        arrays = {"iterations": np.array([self._iterations], np.int64)}
        for player, own in enumerate(self._players):
            prefix = f"player{player}_"
            arrays |= planning.plan_arrays([each.plan for each in own.all], prefix, np.float64)
            arrays[prefix + "floors"] = np.array([each.floors for each in own.all])
            arrays[prefix + "opposing_beliefs"] = np.array(
                [each.opposing_belief for each in own.all]
            )
            arrays[prefix + "in_use"] = np.concatenate(own.in_use, dtype=np.int64)
        return arrays

    def restore(self, saved: files.Saved) -> None:
        self._iterations = saved.count("iterations")
        for player, own in enumerate(self._players):
            prefix = f"player{player}_"
            plans = planning.read_plans(saved, prefix, np.float64, self._rounds, player)
            floors = saved.array(prefix + "floors", np.float64, (len(plans), TYPES))
            opposing = saved.array(prefix + "opposing_beliefs", np.float64, (len(plans),)).tolist()
            own.all = [Guarantee(*fields) for fields in zip(plans, floors, opposing, strict=True)]
            own.in_use = [[] for _ in self._rounds]
            for number in saved.array(prefix + "in_use", np.int64).tolist():
                saved.require(0 <= number < len(plans), "a guarantee is missing")
                own.in_use[plans[number].round].append(number)
            saved.require(all(own.in_use), "a round has no guarantee")
        self.is_finished = self._gap(START) <= FINAL_GAP
