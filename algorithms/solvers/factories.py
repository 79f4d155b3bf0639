"""The solvers for any game, with their options. Each imports its kernels only when it is called."""

import math
from typing import Any

from pyspiel import Game

from skull_spiel.algorithms.solvers import openspiel_solvers
from skull_spiel.algorithms.solvers.roster import deterministic
from skull_spiel.algorithms.support.memory import budget
from skull_spiel.algorithms.support.results import require_positive
from skull_spiel.games.core.contract import require_range

# Past this, the weight of a late iteration would overflow.
MAX_GAMMA = 30
MAX_THREADS = 1024
# The exponents that keep all of a regret, and none of it.
KEEP, DROP = math.inf, -math.inf
# Outcome sampling's share of uniform moves. It is OpenSpiel's.
EXPLORATION = 0.6


@deterministic
def cfr(
    game: Game,
    seed: int,
    alternating: bool = True,
    threads: int = 1,
    memory_mb: float | None = None,
) -> Any:
    """Counterfactual regret minimisation (Zinkevich, Johanson, Bowling and Piccione, 2007)."""
    return _discounted(game, alternating, threads, memory_mb, alpha=KEEP, beta=KEEP, gamma=0)


@deterministic
def cfr_plus(
    game: Game,
    seed: int,
    alternating: bool = True,
    threads: int = 1,
    memory_mb: float | None = None,
) -> Any:
    """CFR with no negative regrets, and a linear average (Tammelin, 2014)."""
    return _discounted(game, alternating, threads, memory_mb, alpha=KEEP, beta=DROP, gamma=1)


@deterministic
def linear_cfr(
    game: Game,
    seed: int,
    alternating: bool = True,
    threads: int = 1,
    memory_mb: float | None = None,
) -> Any:
    """CFR in which iteration t has the weight t throughout (Brown and Sandholm, 2019)."""
    return _discounted(game, alternating, threads, memory_mb, alpha=1, beta=1, gamma=1)


@deterministic
def dcfr(
    game: Game,
    seed: int,
    alpha: float = 1.5,
    beta: float = 0.0,
    gamma: float = 2.0,
    alternating: bool = True,
    threads: int = 1,
    memory_mb: float | None = None,
) -> Any:
    """Discounted CFR (Brown and Sandholm, 2019)."""
    return _discounted(game, alternating, threads, memory_mb, alpha, beta, gamma)


@deterministic
def dcfr_plus(
    game: Game,
    seed: int,
    alpha: float = 1.5,
    gamma: float = 4.0,
    alternating: bool = True,
    threads: int = 1,
    memory_mb: float | None = None,
) -> Any:
    """Discounted CFR with no negative regrets (Xu, Li, Liu, Fu, Fu, Xing and Cheng, 2024)."""
    return _discounted(game, alternating, threads, memory_mb, alpha, DROP, gamma)


@deterministic
def pcfr_plus(
    game: Game,
    seed: int,
    gamma: float = 2.0,
    alternating: bool = True,
    threads: int = 1,
    memory_mb: float | None = None,
) -> Any:
    """Predictive CFR+, with a quadratic average (Farina, Kroer and Sandholm, 2021)."""
    return _discounted(game, alternating, threads, memory_mb, KEEP, DROP, gamma, prediction=1)


@deterministic
def pdcfr_plus(
    game: Game,
    seed: int,
    alpha: float = 2.3,
    gamma: float = 5.0,
    alternating: bool = True,
    threads: int = 1,
    memory_mb: float | None = None,
) -> Any:
    """Predictive discounted CFR+ (Xu, Li, Liu, Fu, Fu, Xing and Cheng, 2024)."""
    return _discounted(game, alternating, threads, memory_mb, alpha, DROP, gamma, prediction=1)


@deterministic
def mmd(
    game: Game,
    seed: int,
    alpha: float | None = None,
    stepsize: float | None = None,
    last_iterate: bool = False,
    memory_mb: float | None = None,
) -> Any:
    """Magnetic mirror descent, towards a quantal response equilibrium (Sokota et al., 2023)."""
    from skull_spiel.algorithms.solvers.averaging import MagneticMirrorDescent

    if stepsize is not None:
        require_positive("stepsize", stepsize)
    if alpha is not None and (alpha != 0 or stepsize is None):
        require_positive("alpha, unless it is 0 with a stepsize,", alpha)
    return MagneticMirrorDescent(game, alpha, stepsize, last_iterate, budget(memory_mb))


@deterministic
def fictitious_play(game: Game, seed: int, memory_mb: float | None = None) -> Any:
    """Extensive-form fictitious play (Heinrich, Lanctot and Silver, 2015)."""
    from skull_spiel.algorithms.solvers.averaging import FictitiousPlay

    return FictitiousPlay(game, budget(memory_mb))


@deterministic
def lp(game: Game, seed: int, memory_mb: float | None = None) -> Any:
    """The sequence-form linear program (Koller, Megiddo and von Stengel, 1996), by HiGHS."""
    from skull_spiel.algorithms.solvers.linear_program import LinearProgram

    return LinearProgram(game, budget(memory_mb))


def external_mccfr(
    game: Game, seed: int, key: str = "information_state", memory_mb: float | None = None
) -> Any:
    """Monte Carlo CFR that tries all of one player's actions, and samples the other moves."""
    from skull_spiel.algorithms.solvers.sampled_regrets import ReadableMccfr

    return ReadableMccfr(game, seed, key, budget(memory_mb), is_external=True)


def outcome_mccfr(
    game: Game,
    seed: int,
    key: str = "information_state",
    exploration: float = EXPLORATION,
    memory_mb: float | None = None,
) -> Any:
    """Monte Carlo CFR that samples one game for each player."""
    from skull_spiel.algorithms.solvers.sampled_regrets import ReadableMccfr

    return ReadableMccfr(
        game, seed, key, budget(memory_mb), False, _checked_exploration(exploration)
    )


@deterministic
def openspiel_cfr(game: Game, seed: int, memory_mb: float | None = None) -> Any:
    """OpenSpiel's CFRSolver."""
    return openspiel_solvers.Cfr(game, seed, budget(memory_mb))


@deterministic
def openspiel_cfr_plus(game: Game, seed: int, memory_mb: float | None = None) -> Any:
    """OpenSpiel's CFRPlusSolver."""
    return openspiel_solvers.CfrPlus(game, seed, budget(memory_mb))


def openspiel_external_mccfr(game: Game, seed: int, memory_mb: float | None = None) -> Any:
    """OpenSpiel's ExternalSamplingMCCFRSolver."""
    return openspiel_solvers.ExternalMccfr(game, seed, budget(memory_mb))


def openspiel_outcome_mccfr(
    game: Game, seed: int, exploration: float = EXPLORATION, memory_mb: float | None = None
) -> Any:
    """OpenSpiel's OutcomeSamplingMCCFRSolver."""
    exploration = _checked_exploration(exploration)
    return openspiel_solvers.OutcomeMccfr(game, seed, budget(memory_mb), epsilon=exploration)


def _checked_exploration(exploration: float) -> float:
    """With none, an action that the strategy has dropped would never be tried again."""
    if not 0 < exploration <= 1:
        raise ValueError(f"exploration must be above 0 and at most 1, not {exploration}")
    return float(exploration)


def _discounted(
    game: Game,
    alternating: bool,
    threads: int,
    memory_mb: float | None,
    alpha: float,
    beta: float,
    gamma: float,
    prediction: float = 0,
) -> Any:
    """The last four are the `Rule`."""
    if math.isnan(alpha) or math.isnan(beta):
        raise ValueError("the exponents alpha and beta must be numbers, not nan")
    if not 0 <= gamma <= MAX_GAMMA:
        raise ValueError(f"gamma must be from 0 to {MAX_GAMMA}, not {gamma}")
    require_range("threads", threads, 1, MAX_THREADS)
    from skull_spiel.algorithms.solvers.cfr import WholeTreeCfr
    from skull_spiel.algorithms.solvers.regret_matching import Rule

    rule = Rule(*map(float, (alpha, beta, gamma, prediction)))
    return WholeTreeCfr(game, rule, alternating, threads, budget(memory_mb))


FACTORIES = (
    *(cfr, cfr_plus, linear_cfr, dcfr, dcfr_plus, pcfr_plus, pdcfr_plus),
    *(mmd, fictitious_play, lp, external_mccfr, outcome_mccfr),
    *(openspiel_cfr, openspiel_cfr_plus, openspiel_external_mccfr, openspiel_outcome_mccfr),
)
