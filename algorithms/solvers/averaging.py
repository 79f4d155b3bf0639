"""Two solvers in which all players move at once, and every iterate counts alike in the average."""

import math
import time
from abc import abstractmethod
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import require_positive
from skull_spiel.algorithms.evaluation.best_response import reach_of, respond
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.solvers.tree_solver import TreeSolver
from skull_spiel.algorithms.storage import files
from skull_spiel.algorithms.trees.arrays import ONE, Tree, gather_payoffs, normalised, sequences_of
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled

SLICE_SECONDS = 0.05
# Mirror descent's defaults, where the largest entry of the payoff matrix is 1.
ALPHA, STEPSIZE = 1e-4, 0.5


class Iterates(NamedTuple):
    """It is replaced whole, so Ctrl-C never leaves half an iteration."""

    iterations: int
    iterate: Array
    # The sum of the iterates' reach. As in OpenSpiel, the uniform start is one of them.
    totals: Array


class AveragingSolver(TreeSolver):
    def __init__(self, game: pyspiel.Game, seed: int, memory_mb: float | None = None) -> None:
        super().__init__(game, memory_mb)
        uniform = normalised(self._tree, np.ones(self._tree.sequences))
        self._iterates = Iterates(0, self._iterate_of(uniform), reach_of(self._tree, uniform))

    @abstractmethod
    def _next(self, iterate: Array) -> Array:
        """The rule."""

    def _iterate_of(self, strategy: Array) -> Array:
        return strategy

    def _strategy_of(self, iterate: Array) -> Array:
        return iterate

    @property
    def iterations(self) -> int:
        return self._iterates.iterations

    def advance(self, most: int) -> None:
        end = time.perf_counter() + SLICE_SECONDS
        for _ in range(most):
            iterate = self._next(self._iterates.iterate)
            totals = self._iterates.totals + reach_of(self._tree, self._strategy_of(iterate))
            self._iterates = Iterates(self.iterations + 1, iterate, totals)
            if time.perf_counter() > end:
                return

    def _answer(self) -> Array:
        return normalised(self._tree, self._iterates.totals)

    def current_policy(self) -> KeyedPolicy:
        return self._policy(self._strategy_of(self._iterates.iterate))

    def arrays(self) -> dict[str, Array]:
        count = np.array([self.iterations], np.int64)
        return {"tree": self._stamp(), **self._iterates._asdict(), "iterations": count}

    def restore(self, saved: files.Saved) -> None:
        self._require_stamp(saved)
        shape = (self._tree.sequences,)
        arrays = (saved.array(name, np.float64, shape) for name in ("iterate", "totals"))
        self._iterates = Iterates(saved.count("iterations"), *arrays)


class FictitiousPlay(AveragingSolver):
    """Extensive-form fictitious play (Heinrich, Lanctot and Silver, 2015).

    Each player's iterate is a best response to the others' average.
    """

    name = "fictitious_play"

    def _next(self, iterate: Array) -> Array:
        average, responses = self._answer(), np.ones_like(iterate)
        for player in range(self._tree.players):
            own = self._tree.sequences_by(player)
            responses[own] = respond(self._tree, average, player)[0][own]
        return responses


class MagneticMirrorDescent(AveragingSolver):
    """Magnetic mirror descent, towards a quantal response equilibrium (Sokota et al., 2023).

    With dilated entropy, as in OpenSpiel. An iterate holds the strategy's logarithms.
    """

    name = "mmd"

    def __init__(
        self,
        game: pyspiel.Game,
        seed: int,
        alpha: float | None = None,
        stepsize: float | None = None,
        last_iterate: bool = False,
        memory_mb: float | None = None,
    ) -> None:
        if stepsize is not None:
            require_positive("stepsize", stepsize)
        if alpha is not None and (alpha != 0 or stepsize is None):
            require_positive("alpha, unless it is 0 with a stepsize,", alpha)
        super().__init__(game, seed, memory_mb)
        self._last_iterate, scale = last_iterate, float(abs(self._tree.payoffs).max()) or 1.0
        self._alpha = ALPHA * scale if alpha is None else alpha
        # The second is OpenSpiel's default.
        self._stepsize = stepsize or (STEPSIZE / scale if alpha is None else alpha / scale**2)

    def _iterate_of(self, strategy: Array) -> Array:
        return np.log(strategy)

    def _strategy_of(self, iterate: Array) -> Array:
        return np.exp(iterate)

    def _next(self, iterate: Array) -> Array:
        tree, gradient = self._tree, np.zeros_like(iterate)
        reach = reach_of(tree, np.exp(iterate))
        for player in range(tree.players):
            gather_payoffs(tree, player, reach, gradient)
        scores = (iterate + self._stepsize * gradient) / (1 + self._stepsize * self._alpha)
        _log_softmax(tree, scores)
        return scores

    def _answer(self) -> Array:
        return np.exp(self._iterates.iterate) if self._last_iterate else super()._answer()


@compiled
def _log_softmax(tree: Tree, scores: Array) -> None:
    """At each infostate, children first. Its parent's score gains its soft maximum."""
    infostate = tree.first_infostate[-1]
    while infostate > 0:
        infostate -= ONE
        most, total = -math.inf, 0.0
        for sequence in sequences_of(tree, infostate):
            most = max(most, scores[sequence])
        for sequence in sequences_of(tree, infostate):
            total += math.exp(scores[sequence] - most)
        for sequence in sequences_of(tree, infostate):
            scores[sequence] = scores[sequence] - most - math.log(total)
        scores[tree.parents[infostate]] += most + math.log(total)
    scores[0] = 0
