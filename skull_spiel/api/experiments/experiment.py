"""`experiment`: every solver on every game, with every seed."""

import contextlib
import itertools
import math
from collections.abc import Iterable
from types import UnionType
from typing import Any

import pandas as pd
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.arguments.specs import told_apart
from skull_spiel.algorithms.game_access.compiled_game import has_teams
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.parallel.jobs import Job
from skull_spiel.algorithms.parallel.workers import Cluster
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.solvers.run import Limits
from skull_spiel.algorithms.solvers.sweep import Cell, Folder, Outcome, Runner, outcomes_of
from skull_spiel.api.experiments.result import COLUMNS, ExperimentResult
from skull_spiel.api.shipped import certifier_for
from skull_spiel.api.solvers.choice import choose
from skull_spiel.system.atomic import PathLike
from skull_spiel.system.interrupts import interrupt_deferred

MAX_RUNS = 100_000


def experiment(
    games: GameLike | Iterable[GameLike],
    algorithms: str | Iterable[str],
    *,
    seeds: int | Iterable[int] = 1,
    iterations: int | None = None,
    seconds: float | None = None,
    folder: PathLike | None = None,
    workers: int | None = None,
    executor: "Cluster | None" = None,
) -> ExperimentResult:
    """Runs every algorithm on every game with every seed, and gathers the curves.

    Each run is that of `solve`. With `iterations` alone, the table is the same on any number of
    workers, but for its `seconds`. A run that fails is a row with its error. Ctrl-C returns the
    runs that are finished.

    Args:
        games: Games or game strings, each small enough to walk or covered by `certificate`.
        algorithms: Specs, ours or registered, such as `"dcfr(alpha=2)"`.
        seeds: How many, counting from 0, or a list. A deterministic solver runs only once, and its
            rows are repeated for each seed.
        iterations: Stop each run at this count.
        seconds: Stop each run after this long. With neither limit, each solver's own apply.
        folder: Keep each finished run here as a file, and take those that are there already.
        workers: How many processes; 1 is this one. By default, all cores if the work is long.
        executor: A Dask client or a `concurrent.futures` executor, used in place of `workers`.

    Returns:
        The curves as a table, a summary, and a plot.
    """
    named, specs = _named_games(games), _listed("algorithms", algorithms, str)
    loaded, limits = list(named.values()), Limits(iterations, seconds).checked()
    chosen = [choose(loaded[0], spec) for spec in specs]
    chosen_seeds = _read_seeds(seeds, MAX_RUNS // (len(loaded) * len(specs)))
    workers = None if workers is None else as_count("workers", workers)
    # One game's runs follow each other, so that a worker needs only one tree at a time.
    runs = {
        (name, spec, seed): Cell(game, place, None if chosen[place].is_deterministic else seed)
        for (game, name), (place, spec), seed in itertools.product(
            enumerate(named), enumerate(specs), chosen_seeds
        )
    }
    cells = list(dict.fromkeys(runs.values()))
    runner = Runner(loaded, chosen, limits, list(map(certifier_for, loaded)))
    store = None if folder is None else Folder(folder, runner)
    job = Job(runner, loaded, {f"the solver {each.name}": each.factory for each in chosen})

    outcomes: dict[Cell, Outcome] = {}
    with LongCall("experiment", len(cells), "runs", can_be_empty=True) as call:
        for kept in filter(None, map(store.read, cells) if store else ()):
            outcomes[kept.cell] = kept
            call.update()
        waiting = [cell for cell in cells if cell not in outcomes]
        with contextlib.closing(outcomes_of(job, waiting, workers, executor)) as results:
            for outcome in results:
                with interrupt_deferred():
                    outcomes[outcome.cell] = outcome
                    if store:
                        store.write(outcome)
                    call.update()
    table = _table({run: outcomes[cell] for run, cell in runs.items() if cell in outcomes})
    return ExperimentResult(
        table, call.stopped_by, tuple(name for name in named if has_teams(named[name]))
    )


def _listed(name: str, given: object, kinds: type | UnionType) -> list[Any]:
    """One thing or several, each once."""
    items = [given] if isinstance(given, kinds) or not isinstance(given, Iterable) else list(given)
    if not items:
        raise ValueError(f"{name} must not be empty")
    for item in items:
        if not isinstance(item, kinds):
            raise TypeError(f"{name} must be named by strings, not by {item!r}")
    return list(
        {item.strip() if isinstance(item, str) else id(item): item for item in items}.values()
    )


def _named_games(games: GameLike | Iterable[GameLike]) -> dict[str, pyspiel.Game]:
    """Games that were made in code may have one string, and are then numbered."""
    given = _listed("games", games, str | pyspiel.Game)
    names = [game if isinstance(game, str) else short_name(game) for game in given]
    return dict(zip(told_apart(names, given), map(as_game, given), strict=True))


def _read_seeds(seeds: int | Iterable[int], most: int) -> list[int]:
    is_list = isinstance(seeds, Iterable) and not isinstance(seeds, str)
    given: Any = seeds if is_list else range(as_count("seeds", seeds))
    chosen = [as_count("a seed", seed, least=0) for seed in itertools.islice(given, most + 1)]
    if not chosen:
        raise ValueError("seeds must not be empty")
    if len(chosen) > most:
        raise ValueError(f"an experiment takes at most {MAX_RUNS:,} runs")
    return list(dict.fromkeys(chosen))


def _table(outcomes: dict[tuple[str, str, int], Outcome]) -> pd.DataFrame:
    rows = [
        (*run, *point, outcome.error)
        for run, outcome in outcomes.items()
        for point in outcome.curve.tolist() or [(0, math.nan, math.nan)]
    ]
    kinds = {"iterations": int, "seconds": float, "exploitability": float}
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(kinds)
