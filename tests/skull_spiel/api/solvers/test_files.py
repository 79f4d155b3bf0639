"""Saved policies and checkpoints."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import skull_spiel
from tests.support import ROOT, environment, run

FIXTURES = ROOT / "tests" / "fixtures"
POLICY = FIXTURES / "policy_v1.npz"
SMALL = "skull_roses(roses=1,wins=1,max_rounds=1)"


def same(first, second):
    return all(map(np.array_equal, first.rows, second.rows))


def rewritten(path, **changes):
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes())
    header |= {name: changes.pop(name) for name in header.keys() & changes.keys()}
    np.savez(
        "changed.npz",
        **arrays | changes | {"header": np.frombuffer(json.dumps(header).encode(), "B")},
    )
    return "changed.npz"


@pytest.mark.parametrize(
    ("game", "algorithm", "key"),
    [
        *(("tiny_skull_roses", name, None) for name in ("cfr", "cfr_plus", "dcfr", "pcfr_plus")),
        ("kuhn_poker(players=3)", "cfr_plus", None),
        ("tiny_truco", "external_mccfr", "information_state"),
        ("skull_roses", "outcome_mccfr", "information_state"),
        ("skull_roses", "outcome_mccfr", "observation"),
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(game, algorithm, key):
    unbroken = skull_spiel.solve(game, algorithm, key=key, iterations=500)
    skull_spiel.solve(game, algorithm, key=key, iterations=177, checkpoint="run.npz")
    resumed = skull_spiel.solve(game, iterations=500, checkpoint="run.npz")
    assert same(resumed.policy, unbroken.policy)
    assert (resumed.algorithm, resumed.value) == (algorithm, unbroken.value)
    assert set(unbroken.curve.iterations) <= set(resumed.curve.iterations)
    assert os.listdir() == ["run.npz"]


@pytest.mark.parametrize("algorithm", ["cfr_plus", "outcome_mccfr"])
def test_checkpoints_of_format_1_still_resume(algorithm):
    shutil.copy(FIXTURES / f"checkpoint_{algorithm}_v1.npz", "run.npz")
    with pytest.raises(ValueError, match="already at 20 iterations, past 1"):
        skull_spiel.solve(SMALL, iterations=1, checkpoint="run.npz")
    resumed = skull_spiel.solve(SMALL, iterations=40, checkpoint="run.npz")
    unbroken = skull_spiel.solve(SMALL, algorithm, iterations=40)
    assert resumed.policy.rows.probabilities == pytest.approx(unbroken.policy.rows.probabilities)


def test_a_policy_of_format_1_still_opens_and_plays():
    policy = skull_spiel.load_policy(POLICY, "skull_roses(roses=1,wins=1)")
    assert skull_spiel.exploitability("tiny_skull_roses", policy) == pytest.approx(0.7433949716886)
    result = skull_spiel.match(policy.game, [f"policy(path={POLICY})", policy], games=50)
    assert result.games == 50


def test_a_saved_policy_reads_back_whatever_its_name():
    solution = skull_spiel.solve("skull_roses", iterations=300)
    solution.save("my, policy (1)")
    loaded = skull_spiel.make_bot("policy(path=my, policy (1))", "skull_roses", 0).policy
    assert same(loaded, solution.policy)
    assert loaded.key == "observation"


def test_a_policy_refuses_another_games_states():
    policy = skull_spiel.load_policy(POLICY)
    assert policy.action_probabilities(skull_spiel.replay("skull_roses(roses=1,wins=1)", []))
    with pytest.raises(ValueError, match="made for"):
        policy.action_probabilities(skull_spiel.replay("skull_roses", []))


def test_work_that_no_checkpoint_holds_is_announced():
    with pytest.warns(RuntimeWarning, match="only whole iterations"):
        skull_spiel.solve("truco", "external_mccfr", seconds=0.01, checkpoint="run.npz")


def test_another_runs_checkpoint_is_refused_and_kept():
    skull_spiel.solve("kuhn_poker", "dcfr", iterations=3, checkpoint="run.npz")
    before = Path("run.npz").read_bytes()
    for game, algorithm, cause in (
        ("leduc_poker", None, "made for"),
        ("kuhn_poker", "cfr", "dcfr"),
    ):
        with pytest.raises(ValueError, match=cause):
            skull_spiel.solve(game, algorithm, iterations=5, checkpoint="run.npz")
    with pytest.raises(ValueError, match="holds a checkpoint"):
        skull_spiel.load_policy("run.npz")
    assert Path("run.npz").read_bytes() == before


def test_another_games_policy_is_refused():
    with pytest.raises(ValueError, match="was made for tiny_skull_roses"):
        skull_spiel.load_policy(POLICY, "skull_roses")
    with pytest.raises(ValueError, match="was made for tiny_skull_roses"):
        skull_spiel.make_bot(f"policy(path={POLICY})", "truco", 0)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 2}, "newer"),
        ({"rules_version": 7}, "version 7 of the rules"),
        ({"probabilities": np.array([0.5])}, "out of range"),
        ({"keys": np.array([{}], object)}, "damaged"),
    ],
)
def test_a_bad_file_gets_a_clear_error(changes, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.load_policy(rewritten(POLICY, **changes))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(-400, 400) | st.integers(0, 30_000), st.integers(0, 255))
def test_damage_is_refused_or_harmless(place, flipped):
    data = bytearray(POLICY.read_bytes())
    data[place] ^= flipped
    Path("damaged").write_bytes(data if flipped else data[:place])
    try:
        loaded = skull_spiel.load_policy("damaged")
    except ValueError as error:
        assert "damaged" in str(error)
    else:
        assert same(loaded, skull_spiel.load_policy(POLICY))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stop_at_any_moment_leaves_a_checkpoint_that_resumes(stop):
    code = """
import signal, skull_spiel, skull_spiel.api.solvers.run as run
signal.signal(signal.SIGINT, signal.default_int_handler)
run.CHECKPOINT_SECONDS, run.CHECKPOINT_SHARE = 0, 1e9  # so it is nearly always writing
print(skull_spiel.solve("tiny_truco", iterations=10**9, checkpoint="run.npz").stopped_by)
"""
    with subprocess.Popen([sys.executable, "-c", code], env=environment(), stdout=-1) as process:
        while not Path("run.npz").exists() and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.1)
        process.send_signal(stop)
        assert process.communicate()[0].strip() == (b"interrupt" if stop == signal.SIGINT else b"")
    resumed = skull_spiel.solve("tiny_truco", iterations=400, checkpoint="run.npz")
    assert same(
        resumed.policy, skull_spiel.solve("tiny_truco", iterations=resumed.iterations).policy
    )


def test_the_commands_save_and_evaluate():
    def command(line):
        return json.loads(run("-m", "skull_spiel", *line.split(), "--json").stdout)

    solved = command("solve tiny_truco --target 0.01 --output small.npz --plot curve.png")
    assert command("evaluate small.npz")["exploitability"] == solved["exploitability"] <= 0.01
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")
    skull_spiel.solve("skull_roses(players=3)", iterations=10).save("large.npz")
    found = command("evaluate large.npz --iterations 8")
    assert found["exact"] is False
    assert found["lower_bound"]["low"] > 0
