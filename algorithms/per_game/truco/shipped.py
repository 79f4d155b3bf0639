"""The paper's agent, an abstraction, and the solver of a hand or a match with its proofs."""

import pyspiel

from skull_spiel.algorithms.evaluation.certifiers import Certifier
from skull_spiel.algorithms.game_access.compiled_game import family_of
from skull_spiel.algorithms.per_game import Shipped, Solvable
from skull_spiel.algorithms.per_game.truco.buckets import truco_buckets
from skull_spiel.algorithms.per_game.truco.equilibrium import PaulistaEquilibrium, shipped_policy
from skull_spiel.algorithms.per_game.truco.hand_solver import HandSolver
from skull_spiel.algorithms.per_game.truco.markov import TrucoMarkov
from skull_spiel.algorithms.per_game.truco.match_policy import MatchPolicy
from skull_spiel.algorithms.per_game.truco.match_solver import MatchSolver
from skull_spiel.algorithms.per_game.truco.public.passes import Passes
from skull_spiel.algorithms.per_game.truco.public.vector_cfr import thread_count
from skull_spiel.algorithms.per_game.truco.strength_policy import (
    SolvedPolicy,
    StrengthPolicy,
    UniformPolicy,
)
from skull_spiel.algorithms.per_game.truco.variants import unmet_hand_needs, unmet_needs
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.system import memory
from skull_spiel.system.cores import all_cores


def public_cfr(
    game: pyspiel.Game,
    seed: int,
    threads: int | None = None,
    memory_mb: float | None = None,
    shipped: bool = False,
) -> Solver:
    """Solves a hand or a match of Truco, without envido or flor, on trees of public states."""
    if needs := unmet_needs(game):
        raise ValueError(
            f"public_cfr needs {', '.join(needs)}. It takes truco_paulista, and "
            f"truco(envido=false,flor=false) for two players; this is {game}"
        )
    if shipped and not PaulistaEquilibrium.fits(game):
        raise ValueError(f"a table ships only for {PaulistaEquilibrium.games}, not for {game}")
    resources = thread_count(threads), memory.budget(memory_mb)
    if unmet_hand_needs(game):
        return MatchSolver(game, *resources, shipped_policy().scores if shipped else None)
    return HandSolver(game, *resources)


public_cfr.is_deterministic = True  # type: ignore[attr-defined]


class ByPublicStates(Certifier):
    games = "one hand of two-player truco, paid in points, without envido or flor"
    policies = "that ignores suits: uniform, solved by public_cfr, or by_strength(network)"
    is_exact = True

    def covers(self, game: pyspiel.Game) -> bool:
        return not unmet_hand_needs(game)

    def takes_its_kind(self, policy: BatchedPolicy) -> bool:
        return isinstance(policy, StrengthPolicy)

    def bounds(self, policy: BatchedPolicy) -> Estimate:
        own = policy if isinstance(policy, StrengthPolicy) else UniformPolicy(policy.game)
        returns = Passes(own.tree, all_cores()).best_returns(own.weights())
        exact = max(0.0, sum(returns) / len(returns))
        return Estimate(exact, exact, exact)


class ScoreByScore(Certifier):
    games = "a two-player match of either Truco, without envido or flor"
    policies = "solved by public_cfr"
    takes_uniform = False

    def covers(self, game: pyspiel.Game) -> bool:
        return not unmet_needs(game)

    def takes_its_kind(self, policy: BatchedPolicy) -> bool:
        return isinstance(policy, MatchPolicy) and policy.start in policy.scores.solved

    def bounds(self, policy: BatchedPolicy) -> Estimate:
        assert isinstance(policy, MatchPolicy)
        high = policy.scores.worth(policy.start).exploitability
        return Estimate(high, 0.0, high)


def _solvable(game: pyspiel.Game) -> Solvable | None:
    def value() -> Estimate:
        policy = shipped_policy().for_game(game)
        low, value, high = policy.scores.worth(policy.start)
        return Estimate(value, low, high)

    name = public_cfr.__name__
    if PaulistaEquilibrium.fits(game):
        return Solvable(name, f"{name}(shipped=true)", PaulistaEquilibrium.name, value)
    return None if unmet_needs(game) else Solvable(name, None if unmet_hand_needs(game) else name)


def _suits_buckets(game: pyspiel.Game) -> bool:
    return family_of(game) == "truco" and game.num_players() == 2


SHIPPED = Shipped(
    (TrucoMarkov, PaulistaEquilibrium),
    {public_cfr.__name__: public_cfr},
    (ByPublicStates(), ScoreByScore()),
    (SolvedPolicy, MatchPolicy),
    {truco_buckets: _suits_buckets},
    _solvable,
)
