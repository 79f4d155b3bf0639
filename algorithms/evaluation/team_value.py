"""The value of a game between two teams that correlate their plans (Celli and Gatti, 2018).

It is the double oracle method (McMahan, Gordon and Blum, 2003): each team has some pure joint
plans, the matrix game between them is solved, and each adds a response to the other's mixture.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from skull_spiel.algorithms.evaluation.team import Response, Team, teams_on
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.trees.arrays import Tree
from skull_spiel.games.core.contract import Array

# The ends count as equal within this share of the payoff range.
TOLERANCE = 1e-9
# Mixtures swing about, so each is also tried this far towards the best yet (Wentges, 1997).
SMOOTHINGS = (0.0, 0.5, 0.8, 0.95)
# A plan that has had no weight for so many iterations is dropped.
MOST_IDLE = 15
# The share of the time that is kept for the last proofs.
PROOF_SHARE = 0.3


class Side:
    """One team's pure plans, and the mixture with the best guarantee yet."""

    def __init__(self, team: Team, payoffs: csr_array, worst: float) -> None:
        """`payoffs` are the team's, by its joint sequence and the other team's."""
        self.team, self.payoffs = team, payoffs
        self.best = team.plan(team.uniform)
        self.plans, self.idle = self.best[None], np.zeros(1)
        # What `best` seems to be sure of, and what some mixture is proven to be.
        self.guarantee, self.proven = -np.inf, worst
        self._latest, self._rng = team.uniform, np.random.default_rng(0)

    def answer(self, theirs: Array) -> Response:
        earnings, team = self.payoffs @ theirs, self.team
        starts = self._latest, team.random_strategy(self._rng)
        found = max((team.respond_in_turn(earnings, each) for each in starts), key=_value_of)
        self.add(found)
        return found

    def add(self, response: Response) -> None:
        self._latest = response.strategy
        self.plans = np.vstack([self.plans, self.team.plan(response.strategy)])
        self.idle = np.append(self.idle, 0)

    def mixed(self, weights: Array) -> Array:
        plan, self.idle = weights @ self.plans, np.where(weights > 0, 0, self.idle + 1)
        self.plans, self.idle = self.plans[self.idle < MOST_IDLE], self.idle[self.idle < MOST_IDLE]
        return plan

    def try_out(self, plan: Array, other: "Side") -> None:
        for smoothing in SMOOTHINGS:
            other.answer(drawn := plan + smoothing * (self.best - plan))
            self.guarantee = min(self.guarantee, -other.most_against(self.best))
            if (sure := -other.most_against(drawn)) > self.guarantee:
                self.best, self.guarantee = drawn, sure

    def most_against(self, theirs: Array) -> float:
        return float((self.plans @ (self.payoffs @ theirs)).max())

    def prove(self, other: "Side", seconds: float) -> None:
        found, limit = other.team.prove(other.payoffs @ self.best, other.answer(self.best), seconds)
        other.add(found)
        self.guarantee, self.proven = min(self.guarantee, -found.value), max(self.proven, -limit)


def value_bounds(
    tree: Tree, teams: Sequence[int], least: float, most: float, call: LongCall
) -> tuple[float, float]:
    """Proven ends for the first team's return, which lies between `least` and `most`."""
    ours, theirs = teams_on(tree, teams)
    payoffs = csr_array((ours.payoffs, (ours.at_terminals, theirs.at_terminals)))
    first, second = Side(ours, payoffs, least), Side(theirs, csr_array(-payoffs.T), -most)
    gap, kept = TOLERANCE * (most - least), PROOF_SHARE * (call.seconds or 0)
    is_last = False
    while first.proven + second.proven < -gap and not is_last:
        with call.step():
            weights = _equilibrium(first.plans @ (payoffs @ second.plans.T))
            plans = first.mixed(weights[0]), second.mixed(weights[1])
            first.try_out(plans[0], second)
            second.try_out(plans[1], first)
            call.update()
        is_last = bool(call.stopped_by) or call.seconds_left < kept
        if is_last or first.guarantee + second.guarantee >= -gap:
            with call.step():
                first.prove(second, min(call.seconds_left, kept) / 2)
                second.prove(first, min(call.seconds_left, kept))
    low, high = first.proven, -second.proven
    return (low, low) if high - low <= gap else (low, high)


def _value_of(response: Response) -> float:
    return response.value


def _equilibrium(matrix: Array) -> tuple[Array, Array]:
    """Both mixtures of a zero-sum matrix game."""
    from scipy import optimize  # it is slow to import

    positive = 1 + (matrix - matrix.min()) / (np.ptp(matrix) or 1)
    rows, columns = matrix.shape
    found = optimize.linprog(
        -np.ones(columns), positive, np.ones(rows), options={"presolve": False}
    )
    weights = (-found.ineqlin.marginals).clip(min=0), found.x.clip(min=0)
    return weights[0] / weights[0].sum(), weights[1] / weights[1].sum()
