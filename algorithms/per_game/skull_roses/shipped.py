"""The solver of two-player Skull & Roses, its strategy, and the proof for any policy."""

import pyspiel

from skull_spiel.algorithms.evaluation.certifiers import Certifier
from skull_spiel.algorithms.per_game import Shipped, Solvable
from skull_spiel.algorithms.per_game.skull_roses.equilibrium import SkullEquilibrium, shipped_policy
from skull_spiel.algorithms.per_game.skull_roses.policy import BeliefPolicy, certify_short_memory
from skull_spiel.algorithms.per_game.skull_roses.rounds import is_covered
from skull_spiel.algorithms.per_game.skull_roses.solver import BeliefSolver
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.tensor import TensorPolicy
from skull_spiel.algorithms.runtime.batches import INFORMATION_STATE
from skull_spiel.algorithms.runtime.keys import BY_OBSERVATION
from skull_spiel.algorithms.statistics.estimates import Estimate


class RoundByRound(Certifier):
    games = "skull_roses with players=2, skulls=1 and at most 3 roses"
    policies = (
        "solved by belief, on the observation or position view, or keyed by observation, as "
        "table_policy(game, rows, key='observation') makes one of a dict"
    )

    def covers(self, game: pyspiel.Game) -> bool:
        return is_covered(game)

    def takes_its_kind(self, policy: BatchedPolicy) -> bool:
        if isinstance(policy, TensorPolicy):
            return policy.view != INFORMATION_STATE
        return isinstance(policy, BeliefPolicy) or policy.key == BY_OBSERVATION

    def bounds(self, policy: BatchedPolicy) -> Estimate:
        if isinstance(policy, BeliefPolicy):
            return policy.certificate.exploitability
        return certify_short_memory(policy).exploitability


def _value() -> Estimate:
    first, second = shipped_policy().certificate.ceilings
    return Estimate((first - second) / 2, -second, first)


def _solvable(game: pyspiel.Game) -> Solvable | None:
    shipped = (SkullEquilibrium.name, _value) if SkullEquilibrium.fits(game) else ()
    return Solvable(BeliefSolver.name, BeliefSolver.name, *shipped) if is_covered(game) else None


SHIPPED = Shipped(
    (SkullEquilibrium,),
    {BeliefSolver.name: BeliefSolver},
    (RoundByRound(),),
    (BeliefPolicy,),
    solvable=_solvable,
)
