"""`solve`: one call for every solver."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import pyspiel

from skull_spiel.algorithms.evaluation.self_play import sample_self_play
from skull_spiel.algorithms.per_game.skull_roses.solver import BeliefSolver
from skull_spiel.algorithms.runtime.keys import KEYS
from skull_spiel.algorithms.solvers import cfr, openspiel_solvers
from skull_spiel.algorithms.solvers.mccfr import Mccfr
from skull_spiel.algorithms.solvers.solver import Settings, Solver, sampler_for
from skull_spiel.algorithms.support import compiled_game, files, memory
from skull_spiel.algorithms.support.results import as_count, require_positive
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.loading import GameLike, as_game
from skull_spiel.api.solvers.run import Limits, Run, read_checkpoint
from skull_spiel.api.solvers.solution import Solution
from skull_spiel.games.core.contract import require_choice

ALGORITHMS: dict[str, Callable[[pyspiel.Game, Settings], Solver]] = {
    "cfr": partial(cfr.WholeTreeCfr, cfr.CFR),
    "cfr_plus": partial(cfr.WholeTreeCfr, cfr.CFR_PLUS),
    "dcfr": partial(cfr.WholeTreeCfr, cfr.DCFR),
    "pcfr_plus": partial(cfr.WholeTreeCfr, cfr.PCFR_PLUS),
    "external_mccfr": partial(Mccfr, True),
    "outcome_mccfr": partial(Mccfr, False),
    "belief": BeliefSolver,
    "openspiel_cfr": openspiel_solvers.Cfr,
    "openspiel_cfr_plus": openspiel_solvers.CfrPlus,
    "openspiel_external_mccfr": openspiel_solvers.ExternalMccfr,
    "openspiel_outcome_mccfr": openspiel_solvers.OutcomeMccfr,
}
TAKE_ANY_KEY = ("external_mccfr", "outcome_mccfr")
_MEGABYTE = 10**6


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
) -> Solution:
    """Runs a solver until the first of `iterations`, `seconds` and `target` (an exploitability).

    Without an algorithm it picks one that fits the game. A `checkpoint` that exists is resumed,
    and `iterations` then counts from the very start. Ctrl-C returns the policy so far.
    """
    began, game = time.perf_counter(), as_game(game)
    _check_request(game, iterations, seconds=seconds, target=target, memory_mb=memory_mb)
    seed = as_count("seed", seed, least=0)
    most_bytes = _budget(memory_mb)
    path = None if checkpoint is None else files.require_writable(checkpoint)
    saved = path and read_checkpoint(path, game)
    if saved:
        algorithm, key = algorithm or saved.facts.get("algorithm"), key or saved.facts.get("key")
    algorithm, key = _choose(game, algorithm, key, most_bytes)
    identity = {"algorithm": algorithm, "key": key, "seed": int(seed)}
    if saved and saved.facts != identity:
        raise ValueError(f"{path} is a checkpoint of {saved.facts}, not of {identity}")

    solver = ALGORITHMS[algorithm](game, Settings(key, seed, most_bytes))
    if path and not solver.can_checkpoint:
        raise ValueError(f"{algorithm} cannot resume faithfully, so it takes no checkpoint")
    if target and not solver.can_measure:
        raise ValueError(
            f"{game} is too large to measure, so it takes iterations or seconds, not target"
        )
    limits = Limits(iterations, seconds, target)
    if limits == Limits(None, None, None):
        share = solver.default_target_share
        payoff_range = game.max_utility() - game.min_utility()
        limits = Limits(None, solver.default_seconds, share and share * payoff_range)

    setup_seconds, run = time.perf_counter() - began, Run(game, solver, identity, path)
    if saved:
        run.resume(saved)
        if iterations and solver.iterations > iterations:
            raise ValueError(
                f"{path} is already at {solver.iterations:,} iterations, past {iterations:,}"
            )
    stopped_by = run.go(limits)
    spent = run.seconds
    if stopped_by in ("interrupt", "memory"):
        done = f"after {solver.iterations:,} iterations"
        warnings.warn(f"solve was stopped by {stopped_by} {done}", RuntimeWarning, stacklevel=2)
    if path and not solver.is_between_iterations:
        lost = f"a checkpoint holds only whole iterations, so the latest work is not in {path}"
        warnings.warn(lost, RuntimeWarning, stacklevel=2)
    policy = solver.policy()
    return Solution(
        game=game,
        algorithm=algorithm,
        key=key,
        policy=policy,
        **_worth(game, solver, run, policy, seed, algorithm in TAKE_ANY_KEY),
        iterations=solver.iterations,
        seconds=spent,
        setup_seconds=setup_seconds,
        stopped_by=stopped_by,
        curve=run.curve(),
        ends_mid_iteration=not solver.is_between_iterations,
        **solver.findings(),
    )


def require_saveable(game: pyspiel.Game, algorithm: str | None, memory_mb: float | None) -> None:
    """Fails now, and not after the work, if its policy could not be saved."""
    _check_request(game, None, memory_mb=memory_mb)
    most_bytes = _budget(memory_mb)
    if algorithm is None and not compiled_game.is_ours(game):
        algorithm, _ = _choose(game, None, None, most_bytes)
    if (
        algorithm
        and algorithm.startswith("openspiel_")
        and not openspiel_solvers.fits(game, most_bytes)
    ):
        raise openspiel_solvers.cannot_save(game)


def _budget(memory_mb: float | None) -> int:
    return int(memory_mb * _MEGABYTE) if memory_mb else memory.default_budget()


def _check_request(game: pyspiel.Game, iterations: int | None, **amounts: float | None) -> None:
    compiled_game.require_solvable(game)
    if iterations is not None:
        iterations = as_count("iterations", iterations)
    for name, amount in amounts.items():
        if amount is not None:
            require_positive(name, amount)


def _choose(
    game: pyspiel.Game, algorithm: str | None, key: str | None, most_bytes: int
) -> tuple[str, str]:
    if key is not None:
        require_choice("key", key, KEYS)
    if key == "observation" and not compiled_game.is_ours(game):
        raise ValueError(
            f"key='observation' needs {' or '.join(TAKE_ANY_KEY)}, which take only our own games"
        )
    if algorithm is None:
        limit = building.most_histories(game, most_bytes)
        fits = key != "observation" and histories_within(game, limit) is not None
        algorithm = "cfr_plus" if fits else sampler_for(game)
        # In a game too large to walk, a whole information state hardly ever comes up twice.
        key = key or ("observation" if algorithm in TAKE_ANY_KEY else None)
    require_choice("algorithm", algorithm, list(ALGORITHMS))
    if key == "observation" and algorithm not in TAKE_ANY_KEY:
        raise ValueError(f"key='observation' needs {' or '.join(TAKE_ANY_KEY)}, not {algorithm}")
    return algorithm, key or KEYS[0]


def _worth(
    game: pyspiel.Game, solver: Solver, run: Run, policy: Any, seed: int, counts_unvisited: bool
) -> dict[str, Any]:
    """Exact where the tree can be walked, and sampled where it cannot."""
    worth: dict[str, Any] = {}
    if counts_unvisited or not solver.can_measure:
        values, worth["unvisited"] = sample_self_play(game, policy, seed)
    if solver.can_measure:
        return worth | run.measure()._asdict()
    value = tuple(estimate.mean for estimate in values)
    return worth | {"value": value, "sampled_value": values, "exploitability": None}
