"""OpenSpiel's own C++ solvers, measured by OpenSpiel's own exploitability."""

import time
from typing import Any

import pyspiel
from open_spiel.python.policy import Policy

from skull_spiel.algorithms.policies.tabular import MAX_TABULAR_HISTORIES, tabulate
from skull_spiel.algorithms.solvers.solver import Measurement, Settings, Solver, too_large
from skull_spiel.algorithms.support import files, memory
from skull_spiel.algorithms.support.compiled_game import is_ours
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.algorithms.trees.size_estimate import estimate_external_pass, roughly

# OpenSpiel's best response keeps a whole state for each history.
BYTES_A_HISTORY = 2_000
MAX_EXTERNAL_ITERATION = 1_000_000
SLICE_SECONDS = 0.05
_INT_LIMIT = 2**31


class BorrowedPolicy(Policy):
    """A C++ solver's average policy. That only points into its solver, so this keeps both."""

    def __init__(self, game: pyspiel.Game, solver: Any) -> None:
        super().__init__(game, list(range(game.num_players())))
        self._solver, self._average = solver, solver.average_policy()

    def action_probabilities(self, state: pyspiel.State, player_id: Any = None) -> dict[int, float]:
        return self._average.action_probabilities(state)

    def save(self, path: files.PathLike) -> None:
        raise cannot_save(self.game)


def cannot_save(game: pyspiel.Game) -> ValueError:
    instead = " Use the algorithm outcome_mccfr." if is_ours(game) else ""
    return ValueError(
        f"OpenSpiel's solvers cannot list their states in a game as large as {game}, so their "
        f"policy cannot be saved.{instead}"
    )


def fits(game: pyspiel.Game, most_bytes: int) -> bool:
    """Whether OpenSpiel's whole-tree tools can take it."""
    return histories_within(game, _most_histories(most_bytes)) is not None


def _most_histories(most_bytes: int) -> int:
    return min(MAX_TABULAR_HISTORIES, most_bytes // BYTES_A_HISTORY)


class OpenSpielSolver(Solver):
    mark_growth = 2.0
    # A pickled CFRPlusSolver resumes as plain CFR.
    can_checkpoint = False

    def __init__(self, game: pyspiel.Game, settings: Settings) -> None:
        self._game, self._iterations = game, 0
        self._limit = _most_histories(settings.memory)
        self._most_bytes = memory.used_bytes() + settings.memory
        self.can_measure = fits(game, settings.memory)
        self._solver = self._make(settings.seed % _INT_LIMIT)

    def _make(self, seed: int) -> Any:
        raise NotImplementedError

    def _iterate(self) -> None:
        self._solver.evaluate_and_update_policy()

    @property
    def iterations(self) -> int:
        return self._iterations

    def advance(self, most: int) -> None:
        end, goal = time.perf_counter() + SLICE_SECONDS, self._iterations + most
        while self._iterations < goal and time.perf_counter() < end:
            self._iterate()
            self._iterations += 1
        self.is_full = memory.used_bytes() > self._most_bytes

    def policy(self) -> Policy:
        borrowed = BorrowedPolicy(self._game, self._solver)
        return tabulate(self._game, borrowed) if self.can_measure else borrowed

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


class CfrPlus(Cfr):
    _solver_class = pyspiel.CFRPlusSolver


class OutcomeMccfr(OpenSpielSolver):
    first_mark = 100
    default_seconds = 10.0

    def _make(self, seed: int) -> Any:
        return pyspiel.OutcomeSamplingMCCFRSolver(self._game, seed=seed)

    def _iterate(self) -> None:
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
