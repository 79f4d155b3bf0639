"""Times two pieces of work against each other, in CPU time."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import pyspiel

from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.api.solvers.choice import choose

ROUNDS = 5
ROUND_SECONDS = 0.3

# Does a little work, and returns how many units that was.
Work = Callable[[], float]


@dataclass(frozen=True)
class Outcome:
    figures: str
    # None where a row only reports.
    is_met: bool | None = None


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
        return Outcome(figures)
    return Outcome(f"{figures}, target {at_least:g}x", ratio >= at_least)


def solver_for(game: pyspiel.Game, spec: str) -> Solver:
    return choose(game, spec).make(game, seed=0)
