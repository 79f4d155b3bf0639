"""Counterfactual regret minimisation on a whole tree."""

import functools
import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar, TypeAlias

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import require_positive
from skull_spiel.algorithms.arguments.specs import Options
from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.solvers.regret_matching import (
    COUNT,
    LEARN,
    SPREAD,
    Learning,
    Rule,
    take_steps,
)
from skull_spiel.algorithms.solvers.tree_solver import TreeSolver
from skull_spiel.algorithms.storage import files
from skull_spiel.algorithms.trees.arrays import normalise
from skull_spiel.algorithms.trees.blocks import lay_out
from skull_spiel.games.core.contract import Array, require_range
from skull_spiel.system.cores import MAX_THREADS
from skull_spiel.system.interrupts import interrupt_deferred

# Past this, the weight of a late iteration would overflow.
MAX_GAMMA = 30
# The exponents that keep all of a regret, and none of it.
KEEP, DROP = math.inf, -math.inf
# Sequences and payoffs to visit between looks at the clock.
SLICE = 30_000_000
# With fewer of them in an iteration, handing work to threads costs more than it saves.
WORTH_THREADS = 1_000_000
# A thread that finishes early takes another share.
SHARES_A_THREAD = 8

# Steps that can be taken in any order, or at once.
Stage: TypeAlias = list[tuple[int, int]]


def _stages(parts: list[range], alternating: bool) -> Iterator[Stage]:
    """One iteration. Players see each other only through their reach, which is spread last."""
    yield [(COUNT, 0)]
    for together in [[own] for own in parts] if alternating else [parts]:
        below = [part for own in together for part in own[:-1]]
        trunks = [own[-1] for own in together]
        for kind, chosen in (LEARN, below), (LEARN, trunks), (SPREAD, trunks), (SPREAD, below):
            yield [(kind, part) for part in chosen]


def _as_steps(stage: Stage) -> Array:
    return np.array(stage, np.int64).reshape(-1, 2)


class WholeTreeCfr(TreeSolver):
    """A subclass has a `rule`, and says which of its exponents are `options`."""

    rule: ClassVar[Rule]
    options: ClassVar[tuple[str, ...]] = ()
    _SAVED = ("regrets", "average", "strategy")

    @classmethod
    def keyword_options(cls) -> Options:
        return {name: getattr(cls.rule, name) for name in cls.options}

    def __init__(
        self,
        game: pyspiel.Game,
        seed: int,
        alternating: bool = True,
        threads: int = 1,
        memory_mb: float | None = None,
        **exponents: float,
    ) -> None:
        rule = Rule(*map(float, self.rule._replace(**exponents)))
        if math.isnan(rule.alpha) or math.isnan(rule.beta):
            raise ValueError("the exponents alpha and beta must be numbers, not nan")
        if not 0 <= rule.gamma <= MAX_GAMMA:
            raise ValueError(f"gamma must be from 0 to {MAX_GAMMA}, not {rule.gamma}")
        require_positive("horizon", rule.horizon)
        require_range("threads", threads, 1, MAX_THREADS)
        super().__init__(game, memory_mb)
        blocks, self._places, parts = lay_out(self._tree)
        self._learning = Learning(np.zeros(1, np.int64), *np.zeros((5, self._tree.sequences)))
        self._take_steps = functools.partial(take_steps, blocks, self._learning, rule)
        self._stages = list(map(_as_steps, _stages(parts, alternating)))
        self._steps = np.concatenate(self._stages)
        work = self._tree.sequences + len(blocks.payoffs)
        self._threads, self._slice = threads if work >= WORTH_THREADS else 1, 1 + SLICE // work
        self._learning.strategy[self._places] = self._answer()
        self._spread_reach()

    def _spread_reach(self) -> None:
        """From no reach at all, which adds nothing to the average."""
        self._learning.reach[0], self._learning.reach[1:] = 1, 0
        self._take_steps(self._steps[self._steps[:, 0] == SPREAD], 1)

    @property
    def iterations(self) -> int:
        return int(self._learning.iterations[0])

    def advance(self, most: int) -> None:
        times = min(most, self._slice)
        if self._threads == 1:
            self._take_steps(self._steps, times)
            return
        with interrupt_deferred(), ThreadPoolExecutor(self._threads) as pool:
            for stage in filter(len, self._stages * times):
                shares = np.array_split(stage, min(len(stage), SHARES_A_THREAD * self._threads))
                list((pool.map if shares[1:] else map)(self._take_steps, shares, [1] * len(shares)))

    def _answer(self, each_player: best_response.Mapper = map) -> Array:
        tree, strategy = self._tree, np.empty(self._tree.sequences)
        strategy[0] = 1

        def average(player: int) -> None:
            own = tree.sequences_by(player)
            strategy[own] = self._learning.average[self._places[own]]
            normalise(tree, player, strategy)

        list(each_player(average, range(tree.players)))
        return strategy

    def measure(self) -> Measurement:
        if self._threads == 1:
            return super().measure()
        with ThreadPoolExecutor(self._threads) as pool:
            return best_response.measure(self._tree, self._answer(pool.map), pool.map)

    def current_policy(self) -> KeyedPolicy:
        return self._policy(self._learning.strategy[self._places])

    def regrets(self) -> Rows:
        return best_response.rows_of(self._tree, self._learning.regrets[self._places])

    def arrays(self) -> dict[str, Array]:
        """In the tree's own order, which does not depend on how the blocks are cut."""
        state = {name: getattr(self._learning, name)[self._places] for name in self._SAVED}
        return {"tree": self._stamp(), "iterations": self._learning.iterations, **state}

    def restore(self, saved: files.Saved) -> None:
        self._require_stamp(saved)
        self._learning.iterations[:] = saved.count("iterations")
        for name in self._SAVED:
            own = getattr(self._learning, name)
            own[self._places] = saved.array(name, own.dtype, own.shape)
        self._spread_reach()


class Cfr(WholeTreeCfr):
    """Counterfactual regret minimisation (Zinkevich, Johanson, Bowling and Piccione, 2007)."""

    name, rule = "cfr", Rule(alpha=KEEP, beta=KEEP, gamma=0, prediction=0)


class CfrPlus(WholeTreeCfr):
    """CFR with no negative regrets, and a linear average (Tammelin, 2014)."""

    name, rule = "cfr_plus", Rule(alpha=KEEP, beta=DROP, gamma=1, prediction=0)


class LinearCfr(WholeTreeCfr):
    """CFR in which iteration t has the weight t throughout (Brown and Sandholm, 2019)."""

    name, rule = "linear_cfr", Rule(alpha=1, beta=1, gamma=1, prediction=0)


class Dcfr(WholeTreeCfr):
    """Discounted CFR (Brown and Sandholm, 2019)."""

    name, rule = "dcfr", Rule(alpha=1.5, beta=0.0, gamma=2.0, prediction=0)
    options = ("alpha", "beta", "gamma")


class DcfrPlus(WholeTreeCfr):
    """Discounted CFR with no negative regrets (Xu, Li, Liu, Fu, Fu, Xing and Cheng, 2024)."""

    name, rule = "dcfr_plus", Rule(alpha=1.5, beta=DROP, gamma=4.0, prediction=0)
    options = ("alpha", "gamma")


class PcfrPlus(WholeTreeCfr):
    """Predictive CFR+, with a quadratic average (Farina, Kroer and Sandholm, 2021)."""

    name, rule = "pcfr_plus", Rule(alpha=KEEP, beta=DROP, gamma=2.0, prediction=1)
    options = ("gamma",)


class PdcfrPlus(WholeTreeCfr):
    """Predictive discounted CFR+ (Xu, Li, Liu, Fu, Fu, Xing and Cheng, 2024)."""

    name, rule = "pdcfr_plus", Rule(alpha=2.3, beta=DROP, gamma=5.0, prediction=1)
    options = ("alpha", "gamma")


class SapcfrPlus(WholeTreeCfr):
    """Predictive CFR+ that trusts a third of its prediction (Meng and others, 2025)."""

    name, rule = "sapcfr_plus", Rule(alpha=KEEP, beta=DROP, gamma=2.0, prediction=1 / 3)
    options = ("gamma",)


class HsDcfr(WholeTreeCfr):
    """Discounted CFR with a hyperparameter schedule (Zhang, McAleer and Sandholm, 2024)."""

    name = "hs_dcfr"
    rule = Rule(alpha=1, beta=-1, gamma=30.0, alpha_change=3, beta_change=-2, gamma_change=-5)
    options = ("gamma", "horizon")


class HsPcfrPlus(WholeTreeCfr):
    """Predictive CFR+ with a hyperparameter schedule (Zhang, McAleer and Sandholm, 2024)."""

    name = "hs_pcfr_plus"
    rule = Rule(alpha=KEEP, beta=DROP, gamma=30.0, prediction=1, gamma_change=-5)
    options = ("gamma", "horizon")


SOLVERS = (
    Cfr,
    CfrPlus,
    LinearCfr,
    Dcfr,
    DcfrPlus,
    PcfrPlus,
    PdcfrPlus,
    SapcfrPlus,
    HsDcfr,
    HsPcfrPlus,
)
