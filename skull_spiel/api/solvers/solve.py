"""`solve`: one call for every solver."""

import time
import warnings
from collections.abc import Callable
from contextlib import nullcontext

import pandas as pd
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.evaluation.self_play import sample_self_play
from skull_spiel.algorithms.game_access.compiled_game import has_teams, starts_with_secrets
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.game_access.requirements import require_solvable
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE
from skull_spiel.algorithms.solvers.checkpoint import Checkpoint
from skull_spiel.algorithms.solvers.run import CURVE, MEMORY, Limits, Point, Run
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.api.evaluation.teams import QUICK_SECONDS, team_exploitability
from skull_spiel.api.shipped import certifier_for
from skull_spiel.api.solvers.choice import choose
from skull_spiel.api.solvers.solution import Solution
from skull_spiel.api.solvers.stepping import CurvePoint, SteppedSolver
from skull_spiel.system.atomic import PathLike, reserved
from skull_spiel.system.stopping import INTERRUPT

_KNOWN_SECRETS = (
    "start_at treats the hidden cards and moves of its history as known to every player; "
    "to solve the rest of a game without knowing them, use subgame(state)"
)


def solve(
    game: GameLike,
    algorithm: str | None = None,
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    target: float | None = None,
    key: str | None = None,
    seed: int = 0,
    checkpoint: PathLike | None = None,
    memory_mb: float | None = None,
    callback: Callable[[CurvePoint], object] | None = None,
) -> Solution:
    """Runs a solver until the first of `iterations`, `seconds` and `target`.

    With none of the three, the solver's own limits apply. Ctrl-C returns the policy so far.

    Args:
        game: A game, or a game string.
        algorithm: A spec such as `"dcfr(alpha=2)"`. By default it is the checkpoint's; or else
            `cfr_plus` if the tree fits in memory, the game's exact solver if it has one,
            `external_mccfr` under its abstraction if it has one, or `ppo`.
        iterations: Stop at this count, which includes a checkpoint's iterations.
        seconds: Stop after this long, not counting the set-up.
        target: Stop at this exploitability.
        key: What a sampling solver tells states apart by: `"information_state"`;
            `"observation"`, which forgets earlier rounds and has no convergence guarantee; or the
            name of an abstraction. With no algorithm, it picks a sampling solver where
            `cfr_plus` will not do.
        seed: The same seed gives the same run.
        checkpoint: A file in which to keep the progress. One that exists is resumed.
        memory_mb: The most that the solver may take; by default, three quarters of what is free.
        callback: Called with a `CurvePoint` at each point of the curve. It may raise
            `StopIteration` to end the run. Its time is not counted in `seconds`.

    Returns:
        The policy, what it is worth, and the curve of its exploitability.
    """
    if not (callback is None or callable(callback)):
        raise TypeError(f"callback must be a function, not {callback!r}")

    def watch(run: Run) -> None:
        if callback:
            run.require_curve("points for a callback")
            stepped = SteppedSolver(run.algorithm, run.solver)
            run.watcher = lambda count, spent, found: callback(
                CurvePoint(count, spent, found.exploitability, found.value, stepped)
            )

    limits = Limits(iterations, seconds, target)
    return run_solver(as_game(game), algorithm, limits, watch, key, seed, checkpoint, memory_mb)


def run_solver(
    game: pyspiel.Game,
    spec: str | None,
    limits: Limits,
    prepare: Callable[[Run], None],
    key: str | None,
    seed: int,
    checkpoint: PathLike | None,
    memory_mb: float | None,
) -> Solution:
    """What the caller leaves out is taken from the checkpoint. `prepare` sees the run first."""
    require_solvable(game)
    began, limits, seed = time.perf_counter(), limits.checked(), as_count("seed", seed, least=0)
    with (
        nullcontext() if checkpoint is None else reserved(checkpoint) as path,
        LongCall("solve", unit="iterations", can_be_empty=True) as call,
    ):
        file = Checkpoint(path, game) if path else None
        stored = file.saved.facts if file and file.saved else {}
        spec = stored.get("algorithm") if spec is None else spec
        algorithm = choose(game, spec, key, memory_mb)
        if key is None and algorithm.key == BY_INFORMATION_STATE and stored:
            algorithm = choose(game, spec, stored.get("key"), memory_mb)
        prepare(run := Run(game, algorithm, limits, seed, file, certifier_for(game), call))
        solution = _finish(run, began)
        call.done = solution.iterations
        call.stopped_by = MEMORY if solution.stopped_by == MEMORY else call.stopped_by
        return solution
    return _unstarted(game, spec or "none", key or BY_INFORMATION_STATE.name, began)


def _finish(run: Run, began: float) -> Solution:
    """Runs the iterations, and measures the result: exactly where it can, or else by sampling."""
    solver, found, before = run.solver, Facts(value=None, exploitability=None), run.seconds
    run.go()
    seconds = run.seconds
    setup_seconds = time.perf_counter() - began - (seconds - before)
    if run.stopped_by == INTERRUPT and not solver.iterations and solver.is_between_iterations:
        return _unstarted(solver.game, run.algorithm.spec, run.algorithm.key.name, began)

    def take_policy() -> None:
        found.update(policy=solver.for_caller(solver.average_policy()), bounds=solver.bounds())

    def appraise() -> None:
        if not solver.has_answer:
            return
        if run.can_measure:
            found.update(run.measure()._asdict())
            if has_teams(solver.game) and run.stopped_by != INTERRUPT:
                proven = team_exploitability(solver.game, found["policy"], QUICK_SECONDS)
                found.update(team_exploitability=proven)
        if solver.key is not None or not solver.can_measure:
            policy = as_policy(solver.game, found["policy"])
            values, found["unvisited"] = sample_self_play(policy, run.seed)
            if not solver.can_measure:
                found.update(value=tuple(each.mean for each in values), sampled_value=values)

    # What keeps the work is tried again, and what only measures it is not.
    if run.attempt(take_policy):
        run.attempt(appraise)
    else:
        take_policy()
    if run.checkpoint and not solver.is_between_iterations:
        lost = f"the latest work is not in {run.checkpoint.path}"
        warnings.warn(f"a checkpoint holds only whole iterations, so {lost}", RuntimeWarning, 4)
    return Solution(
        game=solver.game,
        algorithm=run.algorithm.spec,
        key=(solver.key or run.algorithm.key).name,
        iterations=solver.iterations,
        seconds=seconds,
        setup_seconds=setup_seconds,
        stopped_by=run.stopped_by,
        curve=_as_curve(run.points),
        ends_mid_iteration=not solver.is_between_iterations,
        note=solver.note or (_KNOWN_SECRETS if starts_with_secrets(solver.game) else None),
        scores=pd.DataFrame(list(solver.scores)) if solver.scores else None,
        **found,
    )


def _unstarted(game: pyspiel.Game, spec: str, key: str, began: float) -> Solution:
    """Before the first iteration, all that there is is the uniform policy."""
    spent, curve = time.perf_counter() - began, _as_curve([])
    return Solution(game, spec, key, KeyedPolicy(game), None, None, 0, 0.0, spent, INTERRUPT, curve)


def _as_curve(points: list[Point]) -> pd.DataFrame:
    return pd.DataFrame(points, columns=list(CURVE), dtype=float).astype({CURVE[0]: int})
