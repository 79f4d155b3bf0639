"""Both backends, each in a process of its own."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pyspiel
import pytest

import skull_spiel
from skull_spiel.games.jit.cache import cache_folder
from tests.games.every_game import ALL_SIZES
from tests.support import ROOT, environment, run, run_code

BOTH = pytest.mark.parametrize("backend", ["native", "python"])
PLAY = """
import pyspiel, skull_spiel
state = skull_spiel.replay("tiny_skull_roses", ["rose", "rose", "bid 1", "pass"])
print(skull_spiel.backend(), state.returns())
"""
AUTOMATIC = {"SKULL_SPIEL_BACKEND": ""}


SUITES = "test_every_game.py", "test_openspiel_tools.py", "test_public_view.py"


@pytest.fixture
def warm_cache(tmp_path):
    """A private copy of what PLAY needs from the cache."""
    skull_spiel.replay("tiny_skull_roses", [])
    (tmp_path / "cache").mkdir()
    for start in ("bridge-*.so", "games.core.*", "games.skull_roses.*", "openspiel.*"):
        for path in cache_folder().glob(start):
            shutil.copy(path, tmp_path / "cache")
    return tmp_path / "cache"


@pytest.mark.slow
def test_the_game_suites_pass_on_the_fallback():
    suites = *SUITES, "skull_roses/test_rules.py"
    paths = [str(ROOT / "tests" / "games" / suite) for suite in suites]
    options = "-q", "-p", "no:cacheprovider"
    run("-m", "pytest", *options, *paths, SKULL_SPIEL_BACKEND="python")


def test_seeded_games_are_identical_on_both_backends():
    code = f"""
    import hashlib, pyspiel
    from tests.games.test_public_view import observers, public
    from tests.playthrough import views_checksum
    from tests.support import random_states
    for name in {ALL_SIZES}:
        states = list(random_states(pyspiel.load_game(name), 7))
        print(views_checksum(states[:: 1 + len(states) // 20] + states[-1:]))
        state = [state for state in states if state.is_player_node()][-1]
        print(state.resample_from_infostate(1, lambda: 0.37).history())
        print(hashlib.sha256(repr(public(state, observers(state.get_game()))).encode()).digest())
    """
    native, python = (run_code(code, SKULL_SPIEL_BACKEND=b).stdout for b in ("native", "python"))
    assert native == python
    assert len(native.splitlines()) == 3 * len(ALL_SIZES)


@pytest.mark.slow
@BOTH
def test_threads_spawned_workers_and_a_clean_exit(backend, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("""
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

def views(state):
    return [(str(state), state.information_state_tensor(p)) for p in (0, 1) for _ in range(5)]

if __name__ == "__main__":  # so the workers never import skull_spiel themselves
    import pyspiel, skull_spiel
    from tests.support import random_states
    with ThreadPoolExecutor(4) as pool:
        game, *_ = pool.map(pyspiel.load_game, ["skull_roses"] * 4)
        states = list(random_states(game, 0))
        expected = list(map(views, states))
        assert list(pool.map(views, states)) == expected
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(views, states[:5])) == expected[:5]
        assert pool.submit(str, game).result() == str(game)
    solver = pyspiel.OutcomeSamplingMCCFRSolver(game)
    del game
    assert str(states[-1].clone()) == expected[-1][0][0]
""")
    done = run(str(script), SKULL_SPIEL_BACKEND=backend)
    assert "Error" not in done.stderr


@BOTH
def test_stored_states_of_format_1_still_open(backend):
    code = f"""
    import pickle, pathlib, pyspiel, skull_spiel
    folder = pathlib.Path({str(ROOT / "tests" / "fixtures")!r})
    text = (folder / "state_v1_python.txt").read_text()
    for state in (
        pickle.loads((folder / "state_v1.pickle").read_bytes()),
        pyspiel.deserialize_game_and_state(text)[1],
    ):
        print(state.information_state_string(0), state.legal_actions())
    """
    expected = "p0 | 0:rose 1:card 0:bid2 0:shows-rose [6]"
    assert run_code(code, SKULL_SPIEL_BACKEND=backend).stdout.splitlines() == [expected] * 2


def test_a_newer_pickle_is_refused():
    restore, (_, *rest) = pickle.dispatch_table[pyspiel.Game](pyspiel.load_game("skull_roses"))
    with pytest.raises(pyspiel.SpielError, match="Upgrade"):
        restore(2, *rest)


def test_other_games_pickle_as_before():
    state = skull_spiel.replay("kuhn_poker", [0, 1])
    assert b"skull_spiel" not in pickle.dumps((state, state.get_game()))
    assert pickle.loads(pickle.dumps(state)).history() == [0, 1]


def test_the_fallback_guards_wrapped_games_too():
    code = """
    import pyspiel, skull_spiel
    game = pyspiel.load_game("misere(game=tiny_skull_roses())")
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2, 10, 10, False, 0, False)
    print(bot.step(game.new_initial_state()))
    """
    assert run_code(code, SKULL_SPIEL_BACKEND="python").stdout.strip() in ("0", "1")


@BOTH
def test_ctrl_c_stops_openspiel_on_the_full_game(backend):
    code = """
import signal, pyspiel, skull_spiel
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
game = pyspiel.load_game("skull_roses")
game.new_initial_state().child(0).information_state_string()
print("ready", flush=True)
pyspiel.CFRPlusSolver(game)
"""
    variables, pipe = environment(SKULL_SPIEL_BACKEND=backend), subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", code], env=variables, stdout=pipe, stderr=pipe, text=True
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            # Only a guard against filling the memory: the benchmark has the timed target.
            _, errors = process.communicate(timeout=10)
        finally:
            process.kill()
    assert "Interrupt" in errors


def test_importing_compiles_nothing(tmp_path):
    code = "import sys, skull_spiel; print({'numba', 'pandas', 'scipy'} & set(sys.modules))"
    assert run_code(code, SKULL_SPIEL_CACHE=str(tmp_path / "cache")).stdout == "set()\n"
    assert not (tmp_path / "cache").exists()


def test_a_warm_cache_is_silent():
    skull_spiel.replay("tiny_skull_roses", [])
    done = run_code(PLAY, **AUTOMATIC)
    assert (done.stdout, done.stderr) == ("native [1.0, -1.0]\n", "")


def test_without_a_compiler_it_warns_once_and_runs(warm_cache):
    for bridge in warm_cache.glob("bridge-*"):
        bridge.unlink()
    variables = {"SKULL_SPIEL_CACHE": str(warm_cache), "CXX": "no-such-compiler"}
    done = run_code(PLAY * 2, **variables, **AUTOMATIC)
    assert done.stdout == "python [1.0, -1.0]\n" * 2
    assert done.stderr.count("Install a C++20 compiler") == 1
    forced = run_code(PLAY, status=1, SKULL_SPIEL_BACKEND="native", **variables)
    assert "cannot use its native backend" in forced.stderr


@pytest.mark.slow
def test_two_first_uses_at_once_mend_a_damaged_cache(warm_cache):
    for index, path in enumerate(sorted(warm_cache.iterdir())):
        whole = path.read_bytes()
        path.write_bytes(whole[: len(whole) // 2] if index % 2 else whole[:-99] + bytes(99))
    for bridge in warm_cache.glob("bridge-*"):
        bridge.write_bytes(b"damaged")
    variables = {"SKULL_SPIEL_CACHE": str(warm_cache), **AUTOMATIC}
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: run_code(PLAY, **variables), range(2)))
    for done in runs:
        assert done.stdout == "native [1.0, -1.0]\n"
        assert done.stderr.count("\n") == done.stderr.count("compiling")
    assert run_code(PLAY, **variables).stderr == ""


@pytest.mark.slow
@BOTH
def test_an_unwritable_cache_still_runs(backend, tmp_path):
    (tmp_path / "file").touch()
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    variables = {"SKULL_SPIEL_CACHE": str(tmp_path / "file" / "cache"), "TMPDIR": str(temporary)}
    done = run_code(PLAY, SKULL_SPIEL_BACKEND=backend, **variables)
    assert done.stdout == f"{backend} [1.0, -1.0]\n"
    assert "SKULL_SPIEL_CACHE" in done.stderr
    assert os.listdir(temporary) == []


def test_an_unknown_backend_is_refused():
    assert "must be native or python" in run_code(PLAY, status=1, SKULL_SPIEL_BACKEND="c").stderr


def test_the_private_name_loads_nothing():
    if skull_spiel.backend() == "native":
        with pytest.raises(pyspiel.SpielError, match="private"):
            pyspiel.load_game("skull_spiel_bridge")
    assert "skull_spiel_bridge" not in pyspiel.registered_concrete_names()


@BOTH
def test_openspiels_playthroughs_and_observers_work(backend):
    code = """
    import pyspiel, skull_spiel
    from open_spiel.python.algorithms.generate_playthrough import playthrough
    from open_spiel.python.observation import make_observation

    text = playthrough("tiny_skull_roses", [0, 1], seed=1)
    assert 'PrivateObservationString(1) = "p1 roses=1 skulls=1 1:skull"' in text, text
    state = skull_spiel.replay("tiny_skull_roses", [0])
    single = make_observation(state.get_game(), params={"name": "single_tensor"})
    single.set_from(state, 1)
    assert single.dict["observation"].tolist() == state.observation_tensor(1)
    """
    run_code(code, SKULL_SPIEL_BACKEND=backend)


@pytest.mark.parametrize("backend", ["native", pytest.param("python", marks=pytest.mark.slow)])
@pytest.mark.skipif(sys.platform != "linux", reason="ulimit is read only on Linux")
def test_openspiels_whole_tree_tools_stop_before_the_memory_is_full(backend):
    code = """
    import psutil, pyspiel, pytest, skull_spiel
    from open_spiel.python.algorithms.get_all_states import get_all_states

    game, process = pyspiel.load_game("skull_roses"), psutil.Process()
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 550 * 10**6,) * 2)
    for tool in pyspiel.CFRSolver, get_all_states:
        with pytest.raises(pyspiel.SpielError, match=r"e\\d+ histories.*Use tiny_skull_roses;"):
            tool(game)
    states = [game.new_initial_state()] * 100_000
    with pytest.raises(pyspiel.SpielError, match="tensors of skull_roses"):
        [state.information_state_tensor(0) for state in states]
    kept = [game.new_initial_state().child(0) for _ in range(5000)]
    pyspiel.CFRSolver(pyspiel.load_game("tiny_skull_roses")).evaluate_and_update_policy()
    """
    run_code(code, SKULL_SPIEL_BACKEND=backend)
