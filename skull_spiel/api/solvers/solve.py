"""`solve`: one call for every solver."""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyspiel

from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.support import compiled_game, files
from skull_spiel.algorithms.support.game_strings import GameLike, as_game
from skull_spiel.algorithms.support.results import as_count, require_positive
from skull_spiel.algorithms.support.stopping import INTERRUPT, until_interrupted, warn_stopped
from skull_spiel.api.solvers.choice import INFORMATION_STATE, Choice, choose
from skull_spiel.api.solvers.driver import Driver
from skull_spiel.api.solvers.run import MEMORY, Limits, Run, Watcher, as_curve, read_checkpoint
from skull_spiel.api.solvers.solution import Solution
from skull_spiel.api.solvers.stepping import CurvePoint, SteppedSolver


def solve(
    game: GameLike,
    algorithm: str | None = None,
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    key: str | None = None,
    seed: int = 0,
    checkpoint: files.PathLike | None = None,
    memory_mb: float | None = None,
    callback: Callable[[CurvePoint], object] | None = None,
) -> Solution:
    """Runs a solver until the first of `iterations`, `seconds` and `target`.

    With none of the three, the solver's own limits apply. Ctrl-C returns the policy so far.

    Args:
        game: A game, or a game string.
        algorithm: A spec such as `"dcfr(alpha=2)"`. By default it is the checkpoint's, or else
            `cfr_plus` if the tree fits in memory, or else outcome sampling.
        iterations: Stop at this count, which includes a checkpoint's iterations.
        seconds: Stop after this long, not counting the set-up.
        target: Stop at this exploitability.
        key: What a sampling solver tells states apart by: `"information_state"`, or
            `"observation"`, which forgets earlier rounds and has no convergence guarantee.
        seed: The same seed gives the same run.
        checkpoint: A file in which to keep the progress. One that exists is resumed.
        memory_mb: The most that the solver may take; by default, three quarters of what is free.
        callback: Called with a `CurvePoint` at each point of the curve. It may raise
            `StopIteration` to end the run. Its time is not counted in `seconds`.

    Returns:
        The policy, what it is worth, and the curve of its exploitability.
    """
    limits = Limits(iterations, seconds, target)
    solution = Request(game, algorithm, limits, key, seed, checkpoint, memory_mb, callback).solve()
    if solution.stopped_by in (INTERRUPT, MEMORY):
        warn_stopped("solve", solution.stopped_by, f"{solution.iterations:,} iterations")
    return solution


def _watcher(callback: Callable[[CurvePoint], object], solver: SteppedSolver) -> Watcher:
    return lambda iterations, seconds, measured: callback(
        CurvePoint(iterations, seconds, measured.exploitability, measured.value, solver)
    )


@dataclass
class Request:
    """The arguments of `solve`."""

    game: GameLike
    algorithm: str | None
    limits: Limits
    key: str | None = None
    seed: int = 0
    checkpoint: files.PathLike | None = None
    memory_mb: float | None = None
    callback: Callable[[CurvePoint], object] | None = None
    # Fail before the work, and not after it, if the policy could not be saved.
    must_save: bool = False
    # Likewise if there would be no curve.
    must_measure: bool = False
    # The algorithm, where it has been read already.
    choice: Choice | None = None

    def solve(self) -> Solution:
        began, run = time.perf_counter(), None
        with until_interrupted():
            run = self._set_up(as_game(self.game))
        setup_seconds = time.perf_counter() - began
        if run is None:
            return self._unstarted(as_game(self.game), setup_seconds)
        solution = run.go(setup_seconds)
        if self.checkpoint and solution.ends_mid_iteration:
            lost = f"the latest work is not in {self.checkpoint}"
            warnings.warn(f"a checkpoint holds only whole iterations, so {lost}", RuntimeWarning, 3)
        return solution

    def _set_up(self, game: pyspiel.Game) -> Run:
        compiled_game.require_solvable(game)
        if not (self.callback is None or callable(self.callback)):
            raise TypeError(f"callback must be a function, not {self.callback!r}")
        if self.memory_mb is not None:
            require_positive("memory_mb", self.memory_mb)
        limits, seed = self.limits.checked(), as_count("seed", self.seed, least=0)
        path = None if self.checkpoint is None else files.require_writable(self.checkpoint)
        saved = path and read_checkpoint(path, game)
        facts: dict[str, Any] = saved.facts if saved else {}
        spec = facts.get("algorithm") if self.algorithm is None else self.algorithm
        choice = self.choice or choose(game, spec, self.key, self.memory_mb)
        if saved and self.key is None and choice.key == INFORMATION_STATE != facts.get("key"):
            choice = choose(game, spec, facts.get("key"), self.memory_mb)
        self.algorithm, self.key = choice.spec, choice.key
        identity = {"algorithm": choice.spec, "key": choice.key, "seed": seed}
        if saved and facts != identity:
            raise ValueError(f"{path} is a checkpoint of {facts}, not of {identity}")

        solver = Driver(game, choice.make(game, seed), choice.memory_mb)
        if path and not solver.can_checkpoint:
            raise ValueError(
                f"{choice.name} cannot resume faithfully, so it takes no checkpoint: "
                "a solver needs arrays() and restore(saved) for that"
            )
        if limits.target and not solver.can_measure:
            raise ValueError(
                f"{game} is too large to measure, so it takes iterations or seconds, not target"
            )
        if (self.must_measure or self.callback) and not solver.can_measure:
            lacks = "no points for a callback" if self.callback else "no curve"
            raise ValueError(
                f"{choice.name} cannot be measured on a game as large as {game}, so it has {lacks}"
            )
        if self.must_save:
            solver.require_saveable()
        if limits == Limits():
            share = solver.setting("default_target_share")
            target = share and share * (game.max_utility() - game.min_utility())
            limits = Limits(None, solver.setting("default_seconds"), target)

        watcher = (
            None
            if self.callback is None
            else _watcher(self.callback, SteppedSolver(game, choice, solver))
        )
        run = Run(game, solver, limits, identity, path, watcher)
        if saved:
            run.resume(saved)
            if limits.iterations and solver.iterations > limits.iterations:
                done = f"{solver.iterations:,} iterations"
                raise ValueError(f"{path} is already at {done}, past {limits.iterations:,}")
        return run

    def _unstarted(self, game: pyspiel.Game, setup_seconds: float) -> Solution:
        """Before the first iteration, all that there is is the uniform policy."""
        return Solution(
            game=game,
            algorithm=self.algorithm or "none",
            key=self.key or INFORMATION_STATE,
            policy=KeyedPolicy(game),
            value=None,
            exploitability=None,
            iterations=0,
            seconds=0.0,
            setup_seconds=setup_seconds,
            stopped_by=INTERRUPT,
            curve=as_curve([]),
        )
