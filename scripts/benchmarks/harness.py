"""Times two pieces of work against each other, in CPU time."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyspiel

from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.api.solvers.choice import choose

ROUNDS = 5
ROUND_SECONDS = 0.3
# A row fails if it is worse than this share of its figure in `usual.csv`.
FLOOR_SHARE = 0.8

# Does a little work, and returns how many units that was.
Work = Callable[[], float]


@dataclass(frozen=True)
class Outcome:
    figures: str
    # The one that the row's floor is for. None where it could not be measured.
    figure: float | None = None
    # Whether it reaches the row's target, if there is one.
    is_met: bool | None = None
    # Whether less is better, as with seconds and bytes.
    is_cost: bool = False

    def floor(self, usual: float) -> float:
        return usual / FLOOR_SHARE if self.is_cost else usual * FLOOR_SHARE

    def is_below(self, floor: float) -> bool:
        figure = floor if self.figure is None else self.figure
        return not (figure <= floor if self.is_cost else figure >= floor)


@dataclass(frozen=True)
class Row:
    name: str
    measure: Callable[[], Outcome]


def rate(work: Work, seconds: float = ROUND_SECONDS) -> float:
    """Units of work in a second of CPU time."""
    units, began = 0.0, time.process_time()
    while (spent := time.process_time() - began) < seconds or not units:
        units += work()
    return units / spent


def race(ours: Work, peer: Work, unit: str, at_least: float | None = None) -> Outcome:
    """The median of interleaved rounds, after one call each to warm up."""
    ours(), peer()
    return compare_rates([(rate(ours), rate(peer)) for _ in range(ROUNDS)], unit, at_least)


def compare_rates(rounds: list[tuple[float, float]], unit: str, at_least: float | None) -> Outcome:
    ratio = statistics.median(ours / peer for ours, peer in rounds)
    ours, peer = map(statistics.median, zip(*rounds, strict=True))
    figures = f"{ratio:,.2f}x ({ours:,.0f} against {peer:,.{2 * (peer < 100)}f} {unit}/s)"
    if at_least is None:
        return Outcome(figures, ratio)
    return Outcome(f"{figures}, target {at_least:g}x", ratio, ratio >= at_least)


def with_same_bits(speedup: Outcome, first: Solver, second: Solver) -> Outcome:
    """Threads gain nothing if they change the result."""
    if all(map(np.array_equal, first.arrays().values(), second.arrays().values())):
        return replace(speedup, figures=f"{speedup.figures} in wall time; bit for bit the same")
    return Outcome("the results differ", 0, False)


def solver_for(game: pyspiel.Game, spec: str) -> Solver:
    return choose(game, spec).make(game, seed=0)


def timed(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    began = clock()
    work()
    return clock() - began


def iterating(game: pyspiel.Game, spec: str, most: int = 100) -> Work:
    solver = solver_for(game, spec)

    def work() -> int:
        before = solver.iterations
        solver.advance(most)
        return solver.iterations - before

    return work
