"""The solvers for any game, with their options. Each imports its kernels only when it is called."""

import math
from typing import Any

from pyspiel import Game

from skull_spiel.algorithms.solvers import openspiel_solvers
from skull_spiel.algorithms.support.memory import budget

# Past this, the weight of a late iteration would overflow.
MAX_GAMMA = 30
# Outcome sampling's share of uniform moves. It is OpenSpiel's.
EXPLORATION = 0.6


def cfr(game: Game, seed: int, memory_mb: float | None = None) -> Any:
    """Counterfactual regret minimisation (Zinkevich, Johanson, Bowling and Piccione, 2007)."""
    return _whole_tree(game, memory_mb, alpha=math.inf, beta=math.inf, gamma=0.0)


def cfr_plus(game: Game, seed: int, memory_mb: float | None = None) -> Any:
    """CFR with no negative regrets, and a linear average (Tammelin, 2014)."""
    return _whole_tree(game, memory_mb, alpha=math.inf, beta=-math.inf, gamma=1.0)


def dcfr(
    game: Game,
    seed: int,
    alpha: float = 1.5,
    beta: float = 0.0,
    gamma: float = 2.0,
    memory_mb: float | None = None,
) -> Any:
    """Discounted CFR (Brown and Sandholm, 2019)."""
    if math.isnan(alpha) or math.isnan(beta):
        raise ValueError("dcfr: alpha and beta must be numbers, not nan")
    if not 0 <= gamma <= MAX_GAMMA:
        raise ValueError(f"dcfr: gamma must be from 0 to {MAX_GAMMA}, not {gamma}")
    return _whole_tree(game, memory_mb, alpha=float(alpha), beta=float(beta), gamma=float(gamma))


def pcfr_plus(game: Game, seed: int, memory_mb: float | None = None) -> Any:
    """Predictive CFR+, with a quadratic average (Farina, Kroer and Sandholm, 2021)."""
    return _whole_tree(game, memory_mb, alpha=math.inf, beta=-math.inf, gamma=2.0, prediction=1.0)


def external_mccfr(
    game: Game, seed: int, key: str = "information_state", memory_mb: float | None = None
) -> Any:
    """Monte Carlo CFR that tries all of one player's actions, and samples the other moves."""
    from skull_spiel.algorithms.solvers.mccfr import Mccfr

    return Mccfr(game, seed, key, budget(memory_mb), is_external=True)


def outcome_mccfr(
    game: Game,
    seed: int,
    key: str = "information_state",
    exploration: float = EXPLORATION,
    memory_mb: float | None = None,
) -> Any:
    """Monte Carlo CFR that samples one game for each player."""
    from skull_spiel.algorithms.solvers.mccfr import Mccfr

    return Mccfr(game, seed, key, budget(memory_mb), False, _checked_exploration(exploration))


def openspiel_cfr(game: Game, seed: int, memory_mb: float | None = None) -> Any:
    """OpenSpiel's CFRSolver."""
    return openspiel_solvers.Cfr(game, seed, budget(memory_mb))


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


def _whole_tree(game: Game, memory_mb: float | None, **rule: float) -> Any:
    from skull_spiel.algorithms.solvers.cfr import Rule, WholeTreeCfr

    return WholeTreeCfr(game, Rule(**rule), budget(memory_mb))


FACTORIES = (
    *(cfr, cfr_plus, dcfr, pcfr_plus, external_mccfr, outcome_mccfr),
    *(openspiel_cfr, openspiel_cfr_plus, openspiel_external_mccfr, openspiel_outcome_mccfr),
)
