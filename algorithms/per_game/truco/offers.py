"""What this folder gives the registries. Each part imports its kernels only when it is used."""

import functools
from typing import Any

import pyspiel

from skull_spiel.algorithms.policies.tabular import as_keyed
from skull_spiel.algorithms.policies.tensor import is_batched
from skull_spiel.algorithms.solvers.factories import MAX_THREADS
from skull_spiel.algorithms.solvers.roster import deterministic
from skull_spiel.algorithms.support.estimates import Estimate
from skull_spiel.algorithms.support.memory import budget
from skull_spiel.algorithms.support.results import as_count
from skull_spiel.games.core.contract import require_range

STRATEGY_FORMAT = "strategy by strength"


@deterministic
def public_cfr(
    game: pyspiel.Game, seed: int, threads: int | None = None, memory_mb: float | None = None
) -> Any:
    """Solves one hand of Truco, without envido or flor, on its tree of public states."""
    from skull_spiel.algorithms.per_game.truco.public_states import parameters_for, solved_tree
    from skull_spiel.algorithms.solvers.public_cfr import PublicCfr
    from skull_spiel.algorithms.support.cores import all_cores

    tree = solved_tree(parameters_for(game, "public_cfr"))
    threads = all_cores() if threads is None else as_count("threads", threads)
    require_range("threads", threads, 1, MAX_THREADS)
    return PublicCfr(tree, functools.partial(strategy_kind(), game), threads, budget(memory_mb))


def strategy_kind() -> Any:
    from skull_spiel.algorithms.per_game.truco.strength_policy import SolvedPolicy

    return SolvedPolicy


def stand_in_policy(game: pyspiel.Game, policy: Any) -> Any:
    from skull_spiel.algorithms.per_game.truco.stand_ins import StandInPolicy

    return StandInPolicy(game, policy)


class ByPublicStates:
    """The certifier."""

    solver = public_cfr.__name__
    games = "one hand of two-player truco, paid in points, without envido or flor"
    policies = "that ignores suits: uniform, solved by public_cfr, or by_strength(network)"
    is_exact = True

    def covers(self, game: pyspiel.Game) -> bool:
        from skull_spiel.algorithms.per_game.truco.public_states import unmet_needs

        return not unmet_needs(game)

    def shipped_bot(self, game: pyspiel.Game) -> None:
        return None

    def takes(self, game: pyspiel.Game, policy: Any) -> bool:
        from skull_spiel.algorithms.per_game.truco.strength_policy import StrengthPolicy

        keyed = as_keyed(game, policy)
        if keyed is not None:
            return not len(keyed.rows.keys)
        return isinstance(policy, StrengthPolicy) and is_batched(policy)

    def bounds(self, game: pyspiel.Game, policy: Any) -> Estimate:
        from skull_spiel.algorithms.per_game.truco.strength_policy import UniformPolicy
        from skull_spiel.algorithms.support.cores import all_cores
        from skull_spiel.algorithms.trees.public.passes import Passes

        policy = policy if as_keyed(game, policy) is None else UniformPolicy(game)
        returns = Passes(policy.tree, all_cores()).best_returns(policy.weights())
        exact = max(0.0, sum(returns) / len(returns))
        return Estimate(exact, exact, exact)
