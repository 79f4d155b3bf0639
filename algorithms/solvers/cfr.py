"""Counterfactual regret minimisation on a whole tree. Players are updated in turn."""

import math
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.solvers.solver import Solver, sampler_for, too_large
from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.memory import MEGABYTE
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.arrays import (
    ONE,
    Tree,
    gather_payoffs,
    normalise,
    sequences_of,
    spread_reach,
)
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.cache import digest
from skull_spiel.games.jit.compiling import compiled

# Sequences and terminals to visit between looks at the clock.
SLICE = 10_000_000
ROUNDING = 1e-14


class Rule(NamedTuple):
    """The family of discounted CFR (Brown and Sandholm, 2019), with a prediction added.

    After iteration t, a positive regret is multiplied by t^alpha / (t^alpha + 1), and a negative
    one by the same with beta. The iteration has the weight t^gamma in the average strategy.
    """

    alpha: float
    beta: float
    gamma: float
    # How much of this iteration's regret is predicted to come again in the next.
    prediction: float = 0.0


@compiled
def _discount(iteration: float, exponent: float) -> float:
    """An exponent of infinity keeps all of a regret, and minus infinity none, from the start."""
    power = math.inf if math.isinf(exponent) else iteration**exponent
    if math.isinf(power):
        return 1.0 if exponent > 0 else 0.0
    return power / (power + 1)


class Learning(NamedTuple):
    """By sequence, but for the count. The first four are the solver's whole state."""

    iterations: Array
    regrets: Array
    average: Array
    strategy: Array
    reach: Array
    values: Array


@compiled
def _iterate(tree: Tree, learning: Learning, rule: Rule, iterations: int) -> None:
    for _ in range(iterations):
        learning.iterations[0] += 1
        iteration = float(learning.iterations[0])
        discounts = _discount(iteration, rule.alpha), _discount(iteration, rule.beta)
        weight = iteration**rule.gamma
        for player in range(len(tree.terminals)):
            gather_payoffs(tree, player, learning.reach, learning.values)
            _learn(tree, player, learning, discounts, weight, rule.prediction)
            spread_reach(tree, player, learning.strategy, learning.reach)


@compiled
def _learn(
    tree: Tree,
    player: int,
    learning: Learning,
    discounts: tuple[float, float],
    weight: float,
    prediction: float,
) -> None:
    """Regret matching at each infostate, children first. It leaves `values` zeroed."""
    _, regrets, average, strategy, reach, values = learning
    positive, negative = discounts
    infostate = tree.first_infostate[player + 1]
    while infostate > tree.first_infostate[player]:
        infostate -= ONE
        expected = total = 0.0
        for sequence in sequences_of(tree, infostate):
            expected += strategy[sequence] * values[sequence]
        values[tree.parents[infostate]] += expected
        for sequence in sequences_of(tree, infostate):
            immediate = _sum(values[sequence], -expected)
            regret = _sum(regrets[sequence], immediate)
            regret *= positive if regret > 0 else negative
            regrets[sequence], values[sequence] = regret, 0.0
            average[sequence] += weight * reach[sequence]
            strategy[sequence] = max(regret + prediction * immediate, 0.0)
            total += strategy[sequence]
        even = 0.0 if total > 0 else 1.0
        total += even * len(sequences_of(tree, infostate))
        for sequence in sequences_of(tree, infostate):
            strategy[sequence] = (strategy[sequence] + even) / total
    values[0] = 0


@compiled
def _sum(first: float, second: float) -> float:
    """Zero if they cancel but for rounding. Regret matching would follow such noise outright."""
    total = first + second
    return total if abs(total) > ROUNDING * abs(second) else 0.0


class WholeTreeCfr(Solver):
    _SAVED = ("iterations", "regrets", "average", "strategy")
    # It takes all its memory at the start.
    is_full = False

    def __init__(self, game: pyspiel.Game, rule: Rule, most_bytes: int) -> None:
        limit = building.most_histories(game, most_bytes)
        tree = building.tree_within(game, limit)
        if tree is None:
            method = f"a whole-tree solver in {most_bytes / MEGABYTE:,.0f} MB"
            raise too_large(game, method, limit, f"the algorithm {sampler_for(game)}")
        self._game, self._rule, self._tree = game, rule, tree
        self._learning = Learning(np.zeros(1, np.int64), *np.zeros((5, tree.sequences)))
        normalise(tree, self._learning.regrets, self._learning.strategy)
        self._spread_reach()
        self.advance(0)  # so that compiling counts as set-up

    def _spread_reach(self) -> None:
        self._learning.reach[0] = 1
        for player in range(self._game.num_players()):
            spread_reach(self._tree, player, self._learning.strategy, self._learning.reach)

    @property
    def iterations(self) -> int:
        return int(self._learning.iterations[0])

    def advance(self, most: int) -> None:
        a_slice = 1 + SLICE // (self._tree.sequences + self._tree.terminals.size)
        _iterate(self._tree, self._learning, self._rule, min(most, a_slice))

    def _average(self) -> Array:
        strategy = np.ones(self._tree.sequences)
        normalise(self._tree, self._learning.average, strategy)
        return strategy

    def average_policy(self) -> KeyedPolicy:
        return KeyedPolicy(self._game, best_response.rows_of(self._tree, self._average()))

    def measure(self) -> Measurement:
        return best_response.measure(self._tree, self._average())

    def arrays(self) -> dict[str, Array]:
        return {
            "tree": self._stamp(),
            **{name: getattr(self._learning, name) for name in self._SAVED},
        }

    def restore(self, saved: files.Saved) -> None:
        is_same = np.array_equal(saved.array("tree", np.uint8), self._stamp())
        saved.require(is_same, "the game's tree is not the one that it was made on")
        for name in self._SAVED:
            own = getattr(self._learning, name)
            own[:] = saved.array(name, own.dtype, own.shape)
        self._spread_reach()

    def _stamp(self) -> Array:
        """Another game's rules carry no version, so the tree vouches for itself."""
        return np.frombuffer(digest(self._tree.keys.tobytes()).encode(), np.uint8)
