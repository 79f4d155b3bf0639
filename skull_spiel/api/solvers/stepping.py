"""`make_solver`: any solver, an iteration at a time."""

from dataclasses import dataclass

import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.game_access.requirements import require_solvable
from skull_spiel.algorithms.policies import listing
from skull_spiel.algorithms.policies.base import AnyPolicy, BatchedPolicy
from skull_spiel.algorithms.policies.native import NativePolicy
from skull_spiel.algorithms.reporting.tables import Table
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, Key
from skull_spiel.algorithms.solvers.algorithm import Algorithm
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.solvers.choice import choose
from skull_spiel.system.stopping import keyboard_interrupts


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
    require_solvable(game)
    algorithm = choose(game, spec)
    return SteppedSolver(algorithm, algorithm.make(game, seed))


class SteppedSolver:
    """A solver with the methods of `pyspiel.CFRPlusSolver`.

    The policies of our solvers are copies, which later iterations do not change. In a game of up
    to a million histories they are tables that OpenSpiel's C++ tools take, as its Python ones do.

    Attributes:
        game: The game.
        algorithm: The solver's spec, with the options that are not at their defaults.
    """

    def __init__(self, algorithm: Algorithm, solver: Solver) -> None:
        self.game, self.algorithm = solver.game, algorithm.spec
        self._key, self._solver = solver.key or algorithm.key, solver

    @property
    def iterations(self) -> int:
        """How many are complete."""
        return self._solver.iterations

    def evaluate_and_update_policy(self) -> None:
        """Runs one iteration."""
        self._solver.evaluate_and_update_policy()

    def average_policy(self) -> AnyPolicy:
        """Gives the solver's answer so far.

        Returns:
            An OpenSpiel `Policy`.
        """
        return self._copy(self._solver.average_policy())

    def current_policy(self) -> AnyPolicy:
        """Gives the latest iterate of an iterative tabular solver.

        Returns:
            An OpenSpiel `Policy`.
        """
        if (policy := self._solver.current_policy()) is None:
            raise ValueError(f"{self.algorithm} has no current policy to read")
        return self._copy(policy)

    def tabular_average_policy(self) -> pyspiel.TabularPolicy:
        """Lists the average policy, in a game of up to 5 million histories.

        Returns:
            OpenSpiel's C++ table.
        """
        return NativePolicy(self._solver.average_policy())

    def regrets(self, *, depth: int | None = None) -> Table:
        """Lists the regrets that a CFR or sampling solver has gathered, as it has discounted them.

        Args:
            depth: Only the states in the players' first so many moves.

        Returns:
            A row for each state with a choice, and a column for each action; illegal ones are NaN.
        """
        if (rows := self._solver.regrets()) is None:
            raise ValueError(f"{self.algorithm} has no regrets to read")
        regrets_at = listing.reader_of(rows, self._key, missing=0.0)
        listed_by = self._key if isinstance(self._key, Key) else BY_INFORMATION_STATE
        return listing.table(self.game, listed_by, regrets_at, "regret", depth=depth)

    def _copy(self, policy: BatchedPolicy) -> AnyPolicy:
        is_small = histories_within(self.game, limits.SMALL) is not None
        return NativePolicy(policy) if is_small else self._solver.for_caller(policy)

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
        value: Each player's return under it, which is sampled where the tree cannot be walked.
        solver: The running solver, whose policies and regrets can be read during the call.
    """

    iterations: int
    seconds: float
    exploitability: float
    value: tuple[float, ...]
    solver: SteppedSolver
