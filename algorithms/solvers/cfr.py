"""Counterfactual regret minimisation on a whole tree."""

import math
from typing import ClassVar

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import require_positive
from skull_spiel.algorithms.arguments.specs import Options
from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.gpu.choice import gpu_named
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.solvers.device_passes import DevicePasses
from skull_spiel.algorithms.solvers.passes import Passes
from skull_spiel.algorithms.solvers.regret_matching import Rule
from skull_spiel.algorithms.solvers.tree_solver import TreeSolver
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array, require_range
from skull_spiel.system.cores import MAX_THREADS

# Past this, the weight of a late iteration would overflow.
MAX_GAMMA = 30
# The exponents that keep all of a regret, and none of it.
KEEP, DROP = math.inf, -math.inf


class WholeTreeCfr(TreeSolver):
    """A subclass has a `rule`, and says which of its exponents are `options`."""

    rule: ClassVar[Rule]
    options: ClassVar[tuple[str, ...]] = ()
    _SAVED = ("regrets", "average", "strategy")

    @classmethod
    def keyword_options(cls) -> Options:
        return {name: getattr(cls.rule, name) for name in cls.options}

    @classmethod
    def rule_with(cls, **exponents: float) -> Rule:
        rule = Rule(*map(float, cls.rule._replace(**exponents)))
        if math.isnan(rule.alpha) or math.isnan(rule.beta):
            raise ValueError("the exponents alpha and beta must be numbers, not nan")
        # Below 0, the average would never leave the first iterations behind.
        if not (least := max(0, -rule.gamma_change)) <= rule.gamma <= MAX_GAMMA:
            raise ValueError(f"gamma must be from {least:g} to {MAX_GAMMA}, not {rule.gamma}")
        require_positive("horizon", rule.horizon)
        return rule

    def __init__(
        self,
        game: pyspiel.Game,
        seed: int,
        alternating: bool = True,
        threads: int = 1,
        memory_mb: float | None = None,
        device: str = "cpu",
        **exponents: float,
    ) -> None:
        rule = self.rule_with(**exponents)
        require_range("threads", threads, 1, MAX_THREADS)
        gpu = gpu_named(device)
        super().__init__(game, memory_mb)
        self._passes = (
            DevicePasses(gpu, self._tree, rule, alternating)
            if gpu
            else Passes(self._tree, rule, alternating, threads)
        )
        self._passes.set("strategy", self._answer())
        self._passes.resume(0)

    @property
    def iterations(self) -> int:
        return self._passes.iterations

    def advance(self, most: int) -> None:
        self._passes.advance(most)

    def _answer(self) -> Array:
        return self._passes.average()

    def measure(self) -> Measurement:
        return self._passes.measure()

    def current_policy(self) -> KeyedPolicy:
        return self._policy(self._passes.get("strategy"))

    def regrets(self) -> Rows:
        return best_response.rows_of(self._tree, self._passes.get("regrets"))

    def arrays(self) -> dict[str, Array]:
        """In the tree's own order, which depends on neither the blocks nor the device."""
        state = {name: self._passes.get(name) for name in self._SAVED}
        return {"tree": self._stamp(), "iterations": np.array([self.iterations], np.int64), **state}

    def restore(self, saved: files.Saved) -> None:
        self._require_stamp(saved)
        for name in self._SAVED:
            self._passes.set(name, saved.array(name, np.float64, (self._tree.sequences,)))
        self._passes.resume(saved.count("iterations"))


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
