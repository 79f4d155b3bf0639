"""A team's best joint response, on a tree in sequence form.

Partners may agree on a plan, but each sees only their own cards, so each plays a strategy of their
own. All that the game's end depends on is their *joint sequences*: one sequence for each partner.
A *joint plan* gives the probability that the team plays each of those.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.evaluation.team_program import TeamProgram
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.trees.arrays import Tree, normalised
from skull_spiel.games.core.contract import Array

# While partners respond in turn, each expects the others to stray this often. Otherwise nobody
# would prepare for a move that their partner does not yet make.
TREMBLES = (0.3, 0.03, 0.0)
# A gain below this share of the payoffs' size is rounding.
ROUNDING = 1e-12
# With more joint sequences, HiGHS takes gigabytes and proves nothing in minutes.
MOST_PROGRAMMED = 300_000
RANDOM_STARTS = 4


class Response(NamedTuple):
    """Pure strategies for the partners, by sequence, and what they earn."""

    strategy: Array
    value: float


class Team:
    def __init__(self, tree: Tree, seats: Sequence[int]) -> None:
        self.seats, self._tree = list(seats), tree
        numbers = np.zeros(tree.terminals.shape[1], np.int64)
        for own in tree.terminals[self.seats]:
            _, firsts, numbers = np.unique(numbers * tree.sequences + own, True, True)
        # By terminal, its joint sequence; and by player and joint sequence, their part of it.
        self.at_terminals = numbers
        self.sequences: Array = np.zeros((tree.players, len(firsts)), tree.terminals.dtype)
        self.sequences[self.seats] = tree.terminals[self.seats][:, firsts]
        self.uniform = normalised(tree, np.zeros(tree.sequences))

    @property
    def payoffs(self) -> Array:
        """By terminal, a partner's return times its chance."""
        return self._tree.payoffs[self.seats].mean(axis=0)

    def plan(self, strategy: Array) -> Array:
        """The joint plan of partners who follow their parts of a strategy."""
        return best_response.reach_of(self._tree, strategy)[self.sequences[self.seats]].prod(axis=0)

    def earnings(self, strategy: Array) -> Array:
        """What each joint sequence earns, if everyone else follows the strategy."""
        others = np.delete(self._tree.terminals, self.seats, axis=0)
        reach = best_response.reach_of(self._tree, strategy)[others].prod(axis=0)
        return np.bincount(self.at_terminals, self.payoffs * reach)

    def respond_in_turn(
        self, earnings: Array, start: Array, trembles: Sequence[float] = TREMBLES, first: int = 0
    ) -> Response:
        """Each partner responds to the others until none gains. That may not be the best."""
        payoffs = np.tile(earnings, (self._tree.players, 1))
        tree = self._tree._replace(terminals=self.sequences, payoffs=payoffs)
        strategy, least_gain = start.copy(), ROUNDING * abs(earnings).sum()
        for tremble in trembles:
            value, before = -np.inf, None
            while before is None or value > before + least_gain:
                before = value
                for seat in self.seats[first:] + self.seats[:first]:
                    expected = strategy + tremble * (self.uniform - strategy)
                    answer, value = best_response.respond(tree, expected, seat)
                    strategy[tree.sequences_by(seat)] = answer[tree.sequences_by(seat)]
        return Response(strategy, value)

    def random_strategy(self, rng: np.random.Generator) -> Array:
        return normalised(self._tree, rng.exponential(size=self._tree.sequences) ** 4)

    def prove(self, earnings: Array, known: Response, seconds: float) -> tuple[Response, float]:
        """The best response that is found in the time, and a limit on what any can earn."""
        if seconds <= 0 or len(earnings) > MOST_PROGRAMMED:
            return known, np.inf
        reach, limit, is_best = self._program.maximise(earnings, seconds)
        if reach is not None:
            found = self.respond_in_turn(earnings, normalised(self._tree, reach), [0])
            known = max(known, found, key=lambda each: each.value)
        return known, known.value if is_best else max(limit, known.value)

    @functools.cached_property
    def _program(self) -> TeamProgram:
        return TeamProgram(self._tree, self.sequences[self.seats])


def teams_on(tree: Tree, teams: Sequence[int]) -> list[Team]:
    """`teams` has each player's."""
    return [Team(tree, np.flatnonzero(np.equal(teams, each)).tolist()) for each in sorted({*teams})]


def exploitability(
    tree: Tree, strategy: Array, teams: Sequence[int], best_return: float, call: LongCall
) -> Estimate:
    """Proven ends for what a player's team gains by its best response, on average over players."""
    sides = teams_on(tree, teams)
    earnings = [team.earnings(strategy) for team in sides]
    found = [
        max(_responses(team, earned, strategy, call), key=lambda each: each.value)
        for team, earned in zip(sides, earnings, strict=True)
    ]
    gains = np.zeros(2)
    for team, earned, best in zip(sides, earnings, found, strict=True):
        limit = np.inf
        with call.step():
            if not call.stopped_by:
                best, limit = team.prove(earned, best, call.seconds_left / (len(sides) - call.done))
                call.update()
        ends = np.array([best.value, max(best.value, min(limit, best_return))])
        gains += (ends - earned @ team.plan(strategy)) * len(team.seats) / len(teams)
    # Rounding can leave an equilibrium's gains a hair off zero.
    low, high = np.where(gains > ROUNDING * abs(best_return), gains, 0.0).tolist()
    return Estimate(low, low, high)


def _responses(team: Team, earnings: Array, strategy: Array, call: LongCall) -> Iterator[Response]:
    """The first few start from the strategy, so a team gains at least what one partner would."""
    for first in range(len(team.seats)):
        yield team.respond_in_turn(earnings, strategy, [0], first)
    rng = np.random.default_rng(0)
    for start in range(1 + RANDOM_STARTS):
        if call.seconds_left > 0:
            yield team.respond_in_turn(earnings, team.random_strategy(rng) if start else strategy)
