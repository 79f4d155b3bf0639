"""`make_solver`: any solver, an iteration at a time."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyspiel

from skull_spiel.algorithms.policies.batched import in_our_arrays
from skull_spiel.algorithms.policies.listing import rows_table
from skull_spiel.algorithms.policies.native import NativePolicy
from skull_spiel.algorithms.policies.tabular import as_keyed
from skull_spiel.algorithms.support import compiled_game
from skull_spiel.algorithms.support.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.support.results import as_count
from skull_spiel.algorithms.support.stopping import keyboard_interrupts
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.solvers.choice import Choice, choose
from skull_spiel.api.solvers.driver import Driver

# Up to this size every policy is copied into C++, for which the game is walked once in Python.
MAX_COPIED_HISTORIES = 1_000_000


@keyboard_interrupts()
def make_solver(spec: str, game: GameLike, seed: int = 0) -> "SteppedSolver":
    """Makes a solver that can stand in for `pyspiel.CFRPlusSolver`.

    Args:
        spec: Any solver, ours or registered, such as `"dcfr(alpha=2)"`.
        game: A game, or a game string.
        seed: The same seed gives the same run, which is also that of `solve`.

    Returns:
        The solver, before its first iteration.
    """
    if isinstance(spec, pyspiel.Game):
        raise TypeError("the spec comes first, as in make_solver('cfr_plus', game)")
    game, seed = as_game(game), as_count("seed", seed, least=0)
    compiled_game.require_solvable(game)
    choice = choose(game, spec)
    return SteppedSolver(game, choice, Driver(game, choice.make(game, seed), choice.memory_mb))


class SteppedSolver:
    """A solver with the methods of `pyspiel.CFRPlusSolver`.

    The policies of our solvers are copies, which later iterations do not change. In a game of up
    to a million histories they are tables that OpenSpiel's C++ tools take, as its Python ones do.

    Attributes:
        game: The game.
        algorithm: The solver's spec, with the options that are not at their defaults.
    """

    def __init__(self, game: pyspiel.Game, choice: Choice, driver: Driver) -> None:
        self.game, self.algorithm = game, choice.spec
        self._key, self._driver = choice.key, driver

    @property
    def iterations(self) -> int:
        """How many are complete."""
        return self._driver.iterations

    def evaluate_and_update_policy(self) -> None:
        """Runs one iteration."""
        self._driver.step()

    def average_policy(self) -> Any:
        """Gives the solver's answer so far.

        Returns:
            An OpenSpiel `Policy`.
        """
        return self._copy(self._driver.solver.average_policy())

    def current_policy(self) -> Any:
        """Gives the latest iterate of an iterative tabular solver.

        Returns:
            An OpenSpiel `Policy`.
        """
        return self._copy(self._method("current_policy", "current policy")())

    def tabular_average_policy(self) -> pyspiel.TabularPolicy:
        """Lists the average policy, in a game of up to 5 million histories.

        Returns:
            OpenSpiel's C++ table.
        """
        return self._native(self._driver.solver.average_policy())

    def regrets(self, *, depth: int | None = None) -> pd.DataFrame:
        """Lists the regrets that a CFR or sampling solver has gathered, as it has discounted them.

        Args:
            depth: Only the states in the players' first so many moves.

        Returns:
            A row for each state with a choice, and a column for each action; illegal ones are NaN.
        """
        return rows_table(self.game, self._method("regret_rows", "regrets")(), self._key, depth)

    def _copy(self, policy: Any) -> Any:
        is_small = histories_within(self.game, MAX_COPIED_HISTORIES) is not None
        return self._native(policy) if is_small else self._driver.kept(policy)

    def _native(self, policy: Any) -> NativePolicy:
        return NativePolicy(as_keyed(self.game, policy) or in_our_arrays(self.game, policy))

    def _method(self, name: str, gives: str) -> Any:
        if not hasattr(self._driver.solver, name):
            raise ValueError(f"{self.algorithm} has no {gives} to read")
        return getattr(self._driver.solver, name)

    def __repr__(self) -> str:
        game = short_name(self.game)
        return f"<{self.algorithm} on {game}, after {self.iterations:,} iterations>"


@dataclass(frozen=True)
class CurvePoint:
    """What the `callback` of `solve` is given.

    Attributes:
        iterations: How many are complete.
        seconds: The time that they took.
        exploitability: That of the solver's answer so far.
        value: Each player's return under it.
        solver: The running solver, whose policies and regrets can be read during the call.
    """

    iterations: int
    seconds: float
    exploitability: float
    value: tuple[float, ...]
    solver: SteppedSolver
