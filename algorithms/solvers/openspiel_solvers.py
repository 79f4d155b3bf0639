"""OpenSpiel's own C++ solvers, measured by OpenSpiel's own exploitability."""

from typing import Any

import pyspiel
from open_spiel.python.policy import Policy

from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.policies.tabular import MAX_TABULAR_HISTORIES
from skull_spiel.algorithms.solvers.solver import too_large
from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.compiled_game import is_ours
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.algorithms.trees.size_estimate import estimate_external_pass, roughly

# OpenSpiel's best response keeps a whole state for each history.
BYTES_A_HISTORY = 2_000
MAX_EXTERNAL_ITERATION = 1_000_000
_INT_LIMIT = 2**31


class BorrowedPolicy(Policy):
    """A solver's own average policy. A C++ one only points into its solver, so this keeps both."""

    def __init__(self, game: pyspiel.Game, solver: Any, average: Any) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._solver, self._average = solver, average

    def action_probabilities(self, state: pyspiel.State, player_id: Any = None) -> dict[int, float]:
        return self._average.action_probabilities(state)

    def save(self, path: files.PathLike) -> None:
        raise cannot_save(self.game)


def cannot_save(game: pyspiel.Game) -> ValueError:
    instead = " Use the algorithm outcome_mccfr." if is_ours(game) else ""
    return ValueError(
        f"this solver cannot list its states in a game as large as {game}, so its policy cannot be "
        f"saved.{instead}"
    )


class OpenSpielSolver:
    """It has no checkpoints, as a pickled CFRPlusSolver resumes as plain CFR."""

    mark_growth = 2.0

    def __init__(self, game: pyspiel.Game, seed: int, most_bytes: int, **options: Any) -> None:
        self._game, self._options = game, options
        self._limit = min(MAX_TABULAR_HISTORIES, most_bytes // BYTES_A_HISTORY)
        self.can_measure = histories_within(game, self._limit) is not None
        self._solver = self._make(seed % _INT_LIMIT)

    def _make(self, seed: int) -> Any:
        raise NotImplementedError

    def evaluate_and_update_policy(self) -> None:
        self._solver.evaluate_and_update_policy()

    def average_policy(self) -> Any:
        return self._solver.average_policy()

    def measure(self) -> Measurement:
        game, average = self._game, self._solver.average_policy()
        value = pyspiel.expected_returns(game.new_initial_state(), average, -1, False)
        return Measurement(
            tuple(value), pyspiel.nash_conv(game, average, True) / game.num_players()
        )


class Cfr(OpenSpielSolver):
    _solver_class = pyspiel.CFRSolver

    def _make(self, seed: int) -> Any:
        if not self.can_measure:
            instead = "a sampling algorithm (outcome_mccfr or openspiel_outcome_mccfr)"
            raise too_large(self._game, "OpenSpiel's CFR", self._limit, instead)
        return self._solver_class(self._game)

    def current_policy(self) -> Any:
        return self._solver.current_policy()


class CfrPlus(Cfr):
    _solver_class = pyspiel.CFRPlusSolver


class OutcomeMccfr(OpenSpielSolver):
    first_mark = 100
    default_seconds = 10.0

    def _make(self, seed: int) -> Any:
        return pyspiel.OutcomeSamplingMCCFRSolver(self._game, seed=seed, **self._options)

    def evaluate_and_update_policy(self) -> None:
        self._solver.run_iteration()


class ExternalMccfr(OutcomeMccfr):
    def _make(self, seed: int) -> Any:
        game = self._game
        size = 0 if self.can_measure else estimate_external_pass(game, 0) * game.num_players()
        if size > MAX_EXTERNAL_ITERATION:
            raise ValueError(
                f"{game} is too large for OpenSpiel's external sampling: one iteration would visit "
                f"an estimated {roughly(size)} histories, and the limit is "
                f"{MAX_EXTERNAL_ITERATION:,}. Use outcome_mccfr or openspiel_outcome_mccfr."
            )
        return pyspiel.ExternalSamplingMCCFRSolver(game, seed=seed)
