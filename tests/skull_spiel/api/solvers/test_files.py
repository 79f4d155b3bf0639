"""Saved policies and checkpoints."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pyspiel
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
    solution = skull_spiel.solve("skull_roses", key="observation", iterations=300)
    solution.save("my, policy (1)")
    loaded = skull_spiel.make_bot("policy(path=my, policy (1))", "skull_roses", 0).policy
    assert same(loaded, solution.policy)
    assert loaded.key.name == "observation"


def test_a_policy_refuses_another_games_states():
    policy = skull_spiel.load_policy(POLICY)
    assert policy.action_probabilities(skull_spiel.replay("skull_roses(roses=1,wins=1)", []))
    with pytest.raises(ValueError, match="made for"):
        policy.action_probabilities(skull_spiel.replay("skull_roses", []))


@pytest.mark.slow
def test_work_that_no_checkpoint_holds_is_announced():
    with pytest.warns(RuntimeWarning, match="only whole iterations"):
        skull_spiel.solve("mini_tichu", "external_mccfr", seconds=0.01, checkpoint="run.npz")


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


def matrix(corner):
    payoffs = np.array([[corner, 0], [0, 2]])
    return pyspiel.convert_to_turn_based(pyspiel.create_matrix_game(payoffs, -payoffs))


def efg(prize):
    return pyspiel.load_efg_game(pyspiel.get_kuhn_poker_efg_data().replace("2.0", f"{prize}.0"))


def restricted(tenths):
    return pyspiel.load_game(f"restricted_nash_response(game=kuhn_poker(),p=0.{tenths})")


@pytest.mark.parametrize("make", [matrix, efg, restricted])
def test_a_game_that_its_string_cannot_rebuild_is_passed_in(make):
    skull_spiel.solve(make(2), iterations=5, checkpoint="run.npz")
    resumed = skull_spiel.solve(make(2), iterations=20, checkpoint="run.npz")
    assert same(resumed.policy, skull_spiel.solve(make(2), iterations=20).policy)
    resumed.save("policy.npz")
    loaded = skull_spiel.load_policy("policy.npz", make(2))
    assert skull_spiel.exploitability(make(2), loaded) == resumed.exploitability
    assert len(loaded.table()) == len(loaded.rows.keys)
    with pytest.raises(ValueError, match=r"load_policy\(path, game\)"):
        skull_spiel.load_policy("policy.npz")
    assert str(make(3)) == str(make(2))
    for misuse in (
        lambda: skull_spiel.load_policy("policy.npz", make(3)),
        lambda: skull_spiel.load_policy("policy.npz", "kuhn_poker"),
        lambda: skull_spiel.solve(make(3), checkpoint="run.npz"),
        lambda: skull_spiel.exploitability(make(3), loaded),
    ):
        with pytest.raises(ValueError, match="made for"):
            misuse()


def test_an_efg_file_is_read_again_unless_it_has_changed():
    Path("game.efg").write_text(pyspiel.get_kuhn_poker_efg_data())
    solution = skull_spiel.solve("efg_game(filename=game.efg)", iterations=5)
    solution.save("policy.npz")
    assert same(skull_spiel.load_policy("policy.npz"), solution.policy)
    Path("game.efg").write_text(pyspiel.get_sample_efg_data())
    with pytest.raises(ValueError, match="whose rules are not those"):
        skull_spiel.load_policy("policy.npz")


@pytest.mark.parametrize("row", [[1.0], [1.0, 0.0], [0.5, 0.5]])
@pytest.mark.parametrize("game", ["tiny_skull_roses", "skull_roses"])
def test_rows_shorter_than_the_legal_actions_are_damage(game, row):
    key = "observation" if game == "skull_roses" else None
    solution = skull_spiel.solve(game, key=key, iterations=300)
    solution.save("policy.npz")
    states = len(solution.policy.rows.keys)
    short = {"starts": np.arange(states) * len(row), "probabilities": np.tile(row, states)}
    with pytest.raises(ValueError, match="damaged"):
        loaded = skull_spiel.load_policy(rewritten("policy.npz", **short))
        assert game == "skull_roses"  # too large to check until the rows are used
        skull_spiel.exploitability(game, loaded)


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


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stop_at_any_moment_leaves_a_checkpoint_that_resumes(stop):
    code = """
import signal, skull_spiel, skull_spiel.algorithms.solvers.checkpoint as checkpoint
signal.signal(signal.SIGINT, signal.default_int_handler)
checkpoint.SECONDS_APART, checkpoint.MOST_SHARE = 0, 1e9  # so it is nearly always writing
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


@pytest.mark.slow
def test_the_commands_save_and_evaluate():
    def command(line):
        return json.loads(run("-m", "skull_spiel", *line.split(), "--json").stdout)

    solved = command("solve tiny_truco --target 0.01 --output small.npz --plot curve.png")
    assert command("evaluate small.npz")["exploitability"] == solved["exploitability"] <= 0.01
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")
    skull_spiel.solve("skull_roses(players=3)", key="observation", iterations=10).save("large.npz")
    found = command("evaluate large.npz --iterations 20")
    assert found["exact"] is False
    assert found["lower_bound"]["low"] > 0


@pytest.mark.parametrize("name", ["extra", "keys"])
def test_an_array_of_zeros_is_never_inflated(name):
    arrays = dict(np.load(POLICY)) | {name: np.zeros(10**7, np.int64)}
    np.savez_compressed("policy.npz", **arrays)
    skull_spiel.load_policy(POLICY)
    tracemalloc.start()
    with (
        contextlib.nullcontext()
        if name == "extra"
        else pytest.raises(ValueError, match="too large")
    ):
        skull_spiel.load_policy("policy.npz")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10**7
