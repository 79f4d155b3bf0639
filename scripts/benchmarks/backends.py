"""Native against the Python backend, and the cost of starting, each in its own process."""

import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pyspiel

from scripts.benchmarks import games
from scripts.benchmarks.harness import ROUNDS, Outcome, Row, Work, compare_rates
from skull_spiel.games.core import registry


def python_loop() -> Work:
    game, rng = pyspiel.load_game("skull_roses"), random.Random(0)

    def play() -> int:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        return state.move_number()

    return play


WORK: dict[str, tuple[Callable[[], Work], str]] = {
    "MCTSBot": (partial(games.mcts, "skull_roses", 100), "simulations"),
    "CFRPlusSolver": (partial(games.cfr_plus, "tiny_skull_roses"), "histories"),
    "a Python loop": (python_loop, "moves"),
}

_RATE = """
from scripts.benchmarks import backends, harness
work = backends.WORK[{!r}][0]()
work()
print(harness.rate(work))
"""
# `ru_maxrss` would count the parent's memory too.
_LOAD = """
import pyspiel, skull_spiel
pyspiel.load_game({!r})
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
_INTERRUPT = """
import signal, time, pyspiel, skull_spiel
game = pyspiel.load_game("skull_roses")
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.alarm(1)
sent = time.perf_counter() + 1
try:
    pyspiel.CFRPlusSolver(game)
except (pyspiel.SpielError, KeyboardInterrupt):
    print(time.perf_counter() - sent)
"""
_FIRST_RUN = "import skull_spiel; skull_spiel.solve('tiny_skull_roses')"
FIRST_RELEASE = "1414320"
ROOT = Path(__file__).parents[2]


def rows() -> Iterator[Row]:
    for tool in WORK:
        yield Row(f"native against fallback in {tool}", partial(_backends, tool))
    yield Row("Ctrl-C in CFRPlusSolver on skull_roses", _interrupt)
    yield Row(f"first solve of tiny_skull_roses against commit {FIRST_RELEASE}", _first_run)
    for name in registry.listings():
        if name in registry.shipped and name == registry.family(name):
            yield Row(f"start-up of {name}", partial(_start_up, name))


def _python(code: str, **variables: str) -> float:
    command, environment = [sys.executable, "-c", code], {**os.environ, **variables}
    return float(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def _backends(tool: str) -> Outcome:
    def speed(backend: str) -> float:
        return _python(_RATE.format(tool), SKULL_SPIEL_BACKEND=backend)

    rounds = [(speed("native"), speed("python")) for _ in range(ROUNDS)]
    return compare_rates(rounds, WORK[tool][1], None)


def _interrupt() -> Outcome:
    delay = _python(_INTERRUPT)
    return Outcome(
        f"stops after {delay:.2f} s of wall time (under 1)", delay, delay < 1, is_cost=True
    )


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _first_run() -> Outcome:
    """With an empty cache. The bridge builds on a second core, so this needs two that are idle."""

    def seconds(source: Path | str) -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as cache:
            variables = {**os.environ, "PYTHONPATH": str(source), "SKULL_SPIEL_CACHE": cache}
            wall, cpu = time.perf_counter(), children_seconds()
            command = [sys.executable, "-c", _FIRST_RUN]
            subprocess.run(command, cwd=cache, env=variables, capture_output=True, check=True)
            return time.perf_counter() - wall, children_seconds() - cpu

    if not shutil.which("git"):
        return Outcome("not measured, as it needs git")
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode != 0:
        return Outcome("not measured, as this checkout lacks that commit")
    with tempfile.TemporaryDirectory() as release:
        subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)
        (wall, cpu), (old_wall, old_cpu) = seconds(ROOT), seconds(release)
    return Outcome(
        f"{old_wall / wall:.2f}x ({wall:.1f} against {old_wall:.1f} s of wall time; "
        f"{cpu:.1f} against {old_cpu:.1f} s of CPU time), target 2x",
        old_wall / wall,
        old_wall >= 2 * wall,
    )


def _start_up(name: str) -> Outcome:
    def load(cache: str) -> tuple[float, float, float]:
        began = children_seconds()
        kilobytes = _python(_LOAD.format(name), SKULL_SPIEL_CACHE=cache)
        loaded = children_seconds()
        _python("import numba, pyspiel; print(0)")
        return loaded - began, kilobytes / 1000, (loaded - began) / (children_seconds() - loaded)

    with tempfile.TemporaryDirectory() as cache:
        first, *_ = load(cache)
        rounds = [load(cache) for _ in range(ROUNDS)]
    seconds, megabytes, ratio = map(statistics.median, zip(*rounds, strict=True))
    return Outcome(
        f"first load {first:.1f} s (under 30), then {seconds:.2f} s (under 2) "
        f"and {megabytes:.0f} MB (under 300), {ratio:.2f}x importing OpenSpiel and Numba",
        ratio,
        first < 30 and seconds < 2 and megabytes < 300,
        is_cost=True,
    )
