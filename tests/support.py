"""Helpers that the tests share. They reach the games through OpenSpiel alone."""

import importlib.util
import json
import os
import random
import subprocess
import sys
import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyspiel
import pytest

ROOT = Path(__file__).parent.parent
RECORDS = ROOT.parent / "shared" / "data"
NO_TORCH = "it needs PyTorch, which scripts/test --full installs"
needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason=NO_TORCH)


def recorded(name):
    """The rows of a file of recorded games. The records are not ours to ship."""
    if not RECORDS.is_dir():
        pytest.skip("the recorded games are not part of the project, and ../shared/data is absent")
    return [json.loads(line) for line in (RECORDS / name).read_text().splitlines()]


def random_action(state, rng):
    if state.is_chance_node():
        outcomes, chances = zip(*state.chance_outcomes(), strict=True)
        return rng.choices(outcomes, chances)[0]
    return rng.choice(state.legal_actions())


def random_states(game, seed):
    """Every state of one random game."""
    rng = random.Random(seed)
    state = game.new_initial_state()
    yield state
    while not state.is_terminal():
        state = state.child(random_action(state, rng))
        yield state


def legal_names(state):
    return [state.action_to_string(action) for action in state.legal_actions()]


def everything_seen(state, player):
    return (
        state.information_state_string(player),
        state.information_state_tensor(player),
        state.observation_string(player),
        state.observation_tensor(player),
    )


@dataclass
class Census:
    nodes: Counter = field(default_factory=Counter)  # by "chance", "decision" and "terminal"
    uniform_returns: np.ndarray | float = 0.0
    # For each player, the number of actions at each information state.
    information_states: dict = field(default_factory=lambda: defaultdict(dict))

    def states_with_a_choice(self):
        return [
            sum(count > 1 for count in states.values())
            for _, states in sorted(self.information_states.items())
        ]


def census(game):
    """Walks the whole tree."""
    found = Census()
    waiting = [(game.new_initial_state(), 1.0)]
    while waiting:
        state, reach = waiting.pop()
        if state.is_terminal():
            found.nodes["terminal"] += 1
            found.uniform_returns += reach * np.array(state.returns())
            continue
        if state.is_chance_node():
            found.nodes["chance"] += 1
            branches = state.chance_outcomes()
        else:
            found.nodes["decision"] += 1
            actions = state.legal_actions()
            states = found.information_states[state.current_player()]
            states[state.information_state_string()] = len(actions)
            branches = [(action, 1 / len(actions)) for action in actions]
        waiting += [(state.child(action), reach * chance) for action, chance in branches]
    return found


def cfr_plus_value(game, iterations):
    """Player 0's value by OpenSpiel's own CFR+, and the NashConv, which bounds its error."""
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    policy = solver.tabular_average_policy()
    value = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
    return value, pyspiel.nash_conv(game, policy)


def environment(**changes):
    paths = [str(ROOT), os.environ.get("PYTHONPATH", "")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths)), **changes}


def run(*arguments, status=0, stdin="", **variables):
    """Runs Python in a process of its own."""
    done = subprocess.run(
        [sys.executable, *arguments],
        env=environment(**variables),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run_code(code, **options):
    return run("-c", textwrap.dedent(code), **options)


def check_in_debug_mode(games, histories):
    code = f"""
    import skull_spiel
    for name in {games}:
        report = skull_spiel.check(name, histories={histories})
        assert report.ok, report
    """
    run_code(code, SKULL_SPIEL_DEBUG="1")


def mostly_slow(cases, quick):
    """For `parametrize`: all but the first few run only with --full."""
    rows = [case if isinstance(case, tuple) else (case,) for case in cases]
    return [
        pytest.param(*row, marks=[pytest.mark.slow] * (at >= quick)) for at, row in enumerate(rows)
    ]
