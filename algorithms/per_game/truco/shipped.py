"""The paper's agent, and the solver of one hand with its exact measure."""

import pyspiel

from skull_spiel.algorithms.evaluation.certifiers import Certifier
from skull_spiel.algorithms.per_game import Shipped
from skull_spiel.algorithms.per_game.truco.markov import TrucoMarkov
from skull_spiel.algorithms.per_game.truco.public_states import (
    parameters_for,
    solved_tree,
    unmet_needs,
)
from skull_spiel.algorithms.per_game.truco.strength_policy import (
    SolvedPolicy,
    StrengthPolicy,
    UniformPolicy,
)
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.solvers.public_cfr import PublicCfr
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.trees.public.passes import Passes
from skull_spiel.games.core.contract import Array
from skull_spiel.system.cores import all_cores


class HandSolver(PublicCfr):
    """Solves one hand of Truco, without envido or flor, on its tree of public states."""

    name = "public_cfr"

    def __init__(
        self,
        game: pyspiel.Game,
        seed: int,
        threads: int | None = None,
        memory_mb: float | None = None,
    ) -> None:
        super().__init__(game, solved_tree(parameters_for(game, self.name)), threads, memory_mb)

    def _as_policy(self, strategy: Array) -> SolvedPolicy:
        return SolvedPolicy(self.game, strategy)


class ByPublicStates(Certifier):
    solver = HandSolver.name
    games = "one hand of two-player truco, paid in points, without envido or flor"
    policies = "that ignores suits: uniform, solved by public_cfr, or by_strength(network)"
    is_exact = True

    def covers(self, game: pyspiel.Game) -> bool:
        return not unmet_needs(game)

    def takes(self, policy: BatchedPolicy) -> bool:
        return policy.is_uniform or isinstance(policy, StrengthPolicy)

    def bounds(self, policy: BatchedPolicy) -> Estimate:
        own = policy if isinstance(policy, StrengthPolicy) else UniformPolicy(policy.game)
        returns = Passes(own.tree, all_cores()).best_returns(own.weights())
        exact = max(0.0, sum(returns) / len(returns))
        return Estimate(exact, exact, exact)


SHIPPED = Shipped((TrucoMarkov,), (HandSolver,), (ByPublicStates(),), (SolvedPolicy,))
