"""Our solvers against OpenSpiel's C++ ones."""

import itertools
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyspiel

import skull_spiel
from scripts.benchmarks.games import TINY_CARD_GAMES
from scripts.benchmarks.harness import (
    ROUNDS,
    Outcome,
    Row,
    Work,
    compare_rates,
    race,
    solver_for,
    with_same_bits,
)
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.size import count_histories

CFR_PLUS = dict.fromkeys(("leduc_poker", "liars_dice", *TINY_CARD_GAMES), 600)
PEERS = {
    "external_mccfr": (pyspiel.ExternalSamplingMCCFRSolver, 5_000),
    "outcome_mccfr": (pyspiel.OutcomeSamplingMCCFRSolver, 50_000),
}
SEEDS = 10
THREADED_ITERATIONS = 10
LARGE_GAME = "mini_tichu(players=2,ranks=5,suits=2,hand_size=5)"
# A game a seventh of the size, to show that memory grows in proportion.
MIDDLING_GAME = "mini_tichu(players=2,ranks=5,suits=2,hand_size=4)"

_SOLVE_LARGE = """
import json, pyspiel, skull_spiel
def peak():
    return 1024 * int(next(row.split()[1] for row in open("/proc/self/status") if "VmHWM" in row))
skull_spiel.solve("tiny_mini_tichu", iterations=1)
game, before = pyspiel.load_game({!r}), peak()
found = skull_spiel.solve(game, "cfr_plus", target=1e-3 * (game.max_utility() - game.min_utility()))
facts = found.setup_seconds, found.seconds, found.iterations, found.value[0], found.exploitability
print(json.dumps([peak() - before, *facts]))
"""


def rows() -> Iterator[Row]:
    for name, target in CFR_PLUS.items():
        yield Row(
            f"solver cfr_plus against CFRPlusSolver on {name}", partial(_cfr_plus, name, target)
        )
    yield Row("solver CFR+ on the sequence form against CFRPlusSolver", _sequence_form)
    yield Row(f"solver cfr_plus two threads against one on {LARGE_GAME}", _two_threads)
    for name in CFR_PLUS:
        yield Row(f"solver exploitability against OpenSpiel's on {name}", partial(_exact, name))
    for algorithm in PEERS:
        full_size = ["skull_roses"] if algorithm == "outcome_mccfr" else []
        for name in (*TINY_CARD_GAMES, *full_size):
            yield Row(f"solver {algorithm} speed on {name}", partial(_speed, algorithm, name))
        for name in TINY_CARD_GAMES:
            yield Row(f"solver {algorithm} quality on {name}", partial(_quality, algorithm, name))
    for name in (*TINY_CARD_GAMES, "tiny_piskvorky"):
        yield Row(f"solver lower bound in ten seconds on {name}", partial(_lower_bound, name))
    for name in (MIDDLING_GAME, LARGE_GAME):
        yield Row(f"solver memory on {name}", partial(_memory, name))


def _ours(algorithm: str, game: pyspiel.Game) -> tuple[Work, float]:
    """Iterations, and the seconds of set-up."""
    began = time.process_time()
    solver = solver_for(game, algorithm)

    def iterate() -> int:
        before = solver.iterations
        solver.advance(sys.maxsize // 2)
        return solver.iterations - before

    return iterate, time.process_time() - began


def _repeating(step: Callable[[], object], times: int = 1) -> Work:
    return lambda: len([step() for _ in range(times)])


def _with_setup(outcome: Outcome, seconds: float) -> Outcome:
    return replace(outcome, figures=f"{outcome.figures}; set-up {seconds:.2f} s")


def _cfr_plus(name: str, target: int) -> Outcome:
    game = pyspiel.load_game(name)
    ours, setup = _ours("cfr_plus", game)
    peer = _repeating(pyspiel.CFRPlusSolver(game).evaluate_and_update_policy)
    return _with_setup(race(ours, peer, "iterations", target), setup)


def _sequence_form() -> Outcome:
    form = skull_spiel.sequence_form("leduc_poker")
    regrets, totals = ([np.zeros(size) for size in form.sizes] for _ in range(2))
    strategies, counter = [form.strategy(p, regrets[p]) for p in range(2)], itertools.count(1)

    def iterate() -> int:
        weight = next(counter)
        for p in range(2):
            totals[p] += weight * form.reach(p, strategies[p])
            regrets[p] = np.maximum(regrets[p] + form.regrets(p, strategies), 0)
            strategies[p] = form.strategy(p, regrets[p])
        return 1

    peer = _repeating(pyspiel.CFRPlusSolver(form.game).evaluate_and_update_policy)
    return race(_repeating(iterate, 100), peer, "iterations", 100)


def _two_threads() -> Outcome:
    """In wall time, so it needs two idle cores."""
    game = pyspiel.load_game(LARGE_GAME)
    with building.keeping_trees({}):
        two, one = (solver_for(game, f"cfr_plus(threads={threads})") for threads in (2, 1))

    def pace(solver: Solver) -> float:
        began = time.perf_counter()
        _repeating(solver.evaluate_and_update_policy, THREADED_ITERATIONS)()
        return THREADED_ITERATIONS / (time.perf_counter() - began)

    outcome = compare_rates([(pace(two), pace(one)) for _ in range(ROUNDS)], "iterations", 1.6)
    return with_same_bits(outcome, two, one)


def _exact(name: str) -> Outcome:
    game = pyspiel.load_game(name)
    policy, solver = skull_spiel.solve(game, iterations=2).policy, pyspiel.CFRPlusSolver(game)
    for _ in range(2):
        solver.evaluate_and_update_policy()
    ours = _repeating(partial(skull_spiel.exploitability, game, policy), 10)
    peer = _repeating(partial(pyspiel.exploitability, game, solver.tabular_average_policy()))
    return race(ours, peer, "calls", 100)


def _speed(algorithm: str, name: str) -> Outcome:
    game = pyspiel.load_game(name)
    ours, setup = _ours(algorithm, game)
    peer = _repeating(PEERS[algorithm][0](game, seed=0).run_iteration, 100)
    return _with_setup(race(ours, peer, "iterations", 10), setup)


def _quality(algorithm: str, name: str) -> Outcome:
    game, (peer_class, iterations) = pyspiel.load_game(name), PEERS[algorithm]

    def peer(seed: int) -> float:
        solver = peer_class(game, seed=seed)
        _repeating(solver.run_iteration, iterations)()
        return pyspiel.nash_conv(game, solver.average_policy(), True) / game.num_players()

    runs = [skull_spiel.solve(game, algorithm, iterations=iterations, seed=s) for s in range(SEEDS)]
    ours = statistics.median(run.exploitability or 0 for run in runs)
    theirs = statistics.median(map(peer, range(SEEDS)))
    figures = (
        f"median exploitability {ours:.4g} against {theirs:.4g} after {iterations:,} iterations"
    )
    return Outcome(f"{figures}, at most 20% more", ours / theirs, ours <= 1.2 * theirs, True)


def _lower_bound(name: str) -> Outcome:
    game = pyspiel.load_game(name)
    exact = skull_spiel.exploitability(game, pyspiel.UniformPolicy())
    bound = skull_spiel.exploitability_lower_bound(game, "random", seconds=10, response="tabular")
    share = bound.mean / exact if bound.mean - exact <= bound.high - bound.low else 0
    return Outcome(f"{bound:.4g} of {exact:.4g}: {share:.1%}, target 90%", share, share >= 0.9)


def _memory(name: str) -> Outcome:
    histories = count_histories(pyspiel.load_game(name), 10**8) or 0
    command = [sys.executable, "-c", _SOLVE_LARGE.format(name)]
    output = subprocess.run(command, capture_output=True, check=True).stdout
    peak, setup, seconds, iterations, value, exploitability = json.loads(output)
    return Outcome(
        f"{peak / histories:.0f} bytes for each of {histories:,} histories (at most 100); "
        f"set-up {setup:.0f} s, then {iterations} iterations in {seconds:.0f} s; "
        f"value {value:.2f}, exploitability {exploitability:.3f}",
        peak / histories,
        peak <= 100 * histories,
        is_cost=True,
    )
