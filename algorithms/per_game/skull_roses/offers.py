"""What this folder gives the registries. Each part imports its kernels only when it is used."""

from typing import Any

import pyspiel

from skull_spiel.algorithms.policies.tabular import as_keyed
from skull_spiel.algorithms.policies.tensor import is_batched
from skull_spiel.algorithms.runtime.batches import INFORMATION_STATE, VIEWS
from skull_spiel.algorithms.solvers.roster import deterministic
from skull_spiel.algorithms.support.estimates import Estimate

STRATEGY_FORMAT = "round-by-round strategy"


@deterministic
def belief(game: pyspiel.Game, seed: int) -> Any:
    """Solves two-player Skull & Roses round by round, with proven bounds."""
    from skull_spiel.algorithms.per_game.skull_roses.solver import BeliefSolver

    return BeliefSolver(game)


def strategy_kind() -> Any:
    from skull_spiel.algorithms.per_game.skull_roses.policy import BeliefPolicy

    return BeliefPolicy


class RoundByRound:
    """The certifier."""

    solver = belief.__name__
    games = "skull_roses with players=2, skulls=1 and at most 3 roses"
    policies = "keyed by observation, solved by belief, or on the observation or position view"

    def covers(self, game: pyspiel.Game) -> bool:
        from skull_spiel.algorithms.per_game.skull_roses.rounds import is_covered

        return is_covered(game)

    def shipped_bot(self, game: pyspiel.Game) -> str | None:
        """The bot that plays this game's solution, if one ships."""
        from skull_spiel.algorithms.per_game.skull_roses.equilibrium import SkullEquilibrium

        return SkullEquilibrium.name if SkullEquilibrium.fits(game) else None

    def takes(self, game: pyspiel.Game, policy: Any) -> bool:
        if is_batched(policy):
            return policy.view != VIEWS[INFORMATION_STATE]
        keyed = as_keyed(game, policy)
        if keyed is None:
            return isinstance(policy, strategy_kind())
        return not (keyed.perfect_recall and len(keyed.rows.keys))

    def bounds(self, game: pyspiel.Game, policy: Any) -> Estimate:
        from skull_spiel.algorithms.per_game.skull_roses.policy import (
            by_observation,
            certify_short_memory,
        )

        keyed = by_observation(policy) if is_batched(policy) else as_keyed(game, policy)
        return (policy.certificate if keyed is None else certify_short_memory(keyed)).exploitability
