"""OpenSpiel's own C++ solvers, measured by OpenSpiel's own exploitability."""

import random
from collections.abc import Callable

import pyspiel

from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.traversal import random_action
from skull_spiel.algorithms.policies.base import AnyPolicy
from skull_spiel.algorithms.solvers.foreign import ForeignSolver
from skull_spiel.algorithms.solvers.mccfr import EXPLORATION, checked_exploration
from skull_spiel.algorithms.solvers.solver import Schedule
from skull_spiel.algorithms.trees.building import too_large
from skull_spiel.algorithms.trees.enumerator import every_branch
from skull_spiel.algorithms.trees.size import estimate_part, histories_within, roughly
from skull_spiel.system.memory import budget

# OpenSpiel's best response keeps a whole state for each history.
BYTES_A_HISTORY = 2_000
_INT_LIMIT = 2**31


class _OpenSpielSolver(ForeignSolver):
    """It has no checkpoints, as a pickled CFRPlusSolver resumes as plain CFR."""

    schedule = Schedule(mark_growth=2.0)

    def __init__(self, game: pyspiel.Game, make: Callable[[], object], memory_mb: float | None):
        self._limit = min(limits.LISTED, budget(memory_mb) // BYTES_A_HISTORY)
        self._fits = histories_within(game, self._limit) is not None
        super().__init__(game, make())

    def _can_walk(self) -> bool:
        return self._fits

    def measure(self) -> Measurement:
        game, average = self.game, self._solver.average_policy()
        value = pyspiel.expected_returns(game.new_initial_state(), average, -1, False)
        return Measurement(tuple(value), pyspiel.nash_conv(game, average, True) / len(value))


class Cfr(_OpenSpielSolver):
    """OpenSpiel's CFRSolver."""

    name, is_deterministic, _kind = "openspiel_cfr", True, pyspiel.CFRSolver

    def __init__(self, game: pyspiel.Game, seed: int, memory_mb: float | None = None) -> None:
        def make() -> object:
            if not self._fits:
                instead = "a sampling algorithm (outcome_mccfr or openspiel_outcome_mccfr)"
                raise too_large(game, "OpenSpiel's CFR", self._limit, instead)
            return self._kind(game)

        super().__init__(game, make, memory_mb)


class CfrPlus(Cfr):
    """OpenSpiel's CFRPlusSolver."""

    name, _kind = "openspiel_cfr_plus", pyspiel.CFRPlusSolver


class _Sampler:
    """OpenSpiel's samplers call an iteration by another name."""

    first_mark, default_seconds = 100, 10.0

    def __init__(self, sampler: pyspiel.OutcomeSamplingMCCFRSolver) -> None:
        self.evaluate_and_update_policy: Callable[[], None] = sampler.run_iteration
        self.average_policy: Callable[[], AnyPolicy] = sampler.average_policy


class ExternalMccfr(_OpenSpielSolver):
    """OpenSpiel's ExternalSamplingMCCFRSolver."""

    name = "openspiel_external_mccfr"

    def __init__(self, game: pyspiel.Game, seed: int, memory_mb: float | None = None) -> None:
        sampler = pyspiel.ExternalSamplingMCCFRSolver(game, seed=seed % _INT_LIMIT)
        super().__init__(game, lambda: _Sampler(sampler), memory_mb)
        rng = random.Random(0)

        def one_pass(state: pyspiel.State) -> list[tuple[int, float]]:
            is_sampled = state.current_player() != 0 and not state.is_terminal()
            return [(random_action(state, rng), 1)] if is_sampled else [*every_branch(state)]

        size = 0 if self._fits else estimate_part(game, one_pass) * game.num_players()
        if size > limits.SMALL:
            raise ValueError(
                f"{game} is too large for OpenSpiel's external sampling: one iteration would visit "
                f"an estimated {roughly(size)} histories, and the limit is {limits.SMALL:,}. "
                "Use outcome_mccfr or openspiel_outcome_mccfr."
            )


class OutcomeMccfr(_OpenSpielSolver):
    """OpenSpiel's OutcomeSamplingMCCFRSolver."""

    name = "openspiel_outcome_mccfr"

    def __init__(
        self,
        game: pyspiel.Game,
        seed: int,
        exploration: float = EXPLORATION,
        memory_mb: float | None = None,
    ) -> None:
        epsilon, seed = checked_exploration(exploration), seed % _INT_LIMIT
        sampler = pyspiel.OutcomeSamplingMCCFRSolver(game, epsilon=epsilon, seed=seed)
        super().__init__(game, lambda: _Sampler(sampler), memory_mb)


SOLVERS = Cfr, CfrPlus, ExternalMccfr, OutcomeMccfr
