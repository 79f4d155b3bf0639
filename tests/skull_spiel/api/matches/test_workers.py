"""Matches on worker processes and on Dask, with bots as users write them."""

import contextlib
import importlib
import json
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.parallel import workers
from skull_spiel.algorithms.parallel.jobs import Job, WorkerError
from skull_spiel.system import cores
from tests.support import environment, needs_torch, run, run_code

GAME = "kuhn_poker"
LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
FIXED_BOT = """
import pyspiel
CHOICE = {choice}

class Fixed(pyspiel.Bot):
    def __init__(self, game, player, seed):
        super().__init__()

    def step(self, state):
        return state.legal_actions()[CHOICE]
"""

pytestmark = pytest.mark.filterwarnings("error:.*only one core")


class Doing(pyspiel.Bot):
    def __init__(self, deed):
        super().__init__()
        self.deed = deed

    def step(self, state):
        self.deed()
        return state.legal_actions()[0]


def doing(deed):
    return lambda *_: Doing(deed)


def play(bot, games=40, game=GAME, **options):
    return skull_spiel.match(game, {"mine": bot, "random": "random"}, games=games, **options)


def wait_until(holds, seconds=120):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_short_run_stays_here_and_a_long_one_moves(monkeypatch):
    monkeypatch.setattr(workers, "all_cores", lambda: 2)
    job = Job(lambda seconds: time.sleep(seconds) or os.getpid())
    assert set(workers.run_tasks(job, [0.3] + [0.01] * 20)) == {os.getpid()}
    first, *_, last = workers.run_tasks(job, [0.2] * 2 + [0] * 100)
    assert first == os.getpid() != last


@pytest.mark.slow
def test_workers_follow_the_callers_folder():
    for iterations in (1, 300):
        os.mkdir(str(iterations))
        os.chdir(str(iterations))
        skull_spiel.solve(GAME, iterations=iterations).save("policy.npz")
        bot = "policy(path=policy.npz)"
        assert play(bot, workers=2) == play(bot, workers=1)


@pytest.mark.slow
def test_a_users_module_plays_as_it_is_in_memory(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    Path("my_bots.py").write_text(FIXED_BOT.format(choice=0))
    module = importlib.import_module("my_bots")
    try:
        passing = play(module.Fixed, workers=1)
        Path("my_bots.py").write_text(FIXED_BOT.format(choice=-1))
        assert play(module.Fixed, workers=2) == passing
        importlib.reload(module)
        assert play(module.Fixed, workers=2) == play(module.Fixed, workers=1) != passing
        module.CHOICE = 0
        assert play(module.Fixed, workers=2) == passing
    finally:
        del sys.modules["my_bots"]


@pytest.mark.slow
def test_a_module_that_does_not_pickle_is_imported_afresh_after_an_edit(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    source = FIXED_BOT.replace("[CHOICE]", "[LOCK and CHOICE]")
    source += "import threading\nLOCK = threading.Lock()\n"
    results = []
    try:
        for choice in (0, -1):
            Path("locked_bots.py").write_text(source.format(choice=choice))
            bot = importlib.reload(importlib.import_module("locked_bots")).Fixed
            results.append(play(bot, workers=2))
            assert results[-1] == play(bot, workers=1)
    finally:
        del sys.modules["locked_bots"]
    assert results[0] != results[1]


class Unopenable:
    def __call__(self, *_):
        return Doing(int)

    def __reduce__(self):
        return int, ("not a number",)


def unsendable():
    return doing(threading.Lock().locked)


@pytest.mark.parametrize("make", [unsendable, Unopenable])
def test_a_bot_that_cannot_travel_plays_here_with_a_warning(make):
    with pytest.warns(RuntimeWarning, match="the bot mine.*only one core"):
        assert play(make(), workers=2) == play(doing(int), workers=1)


def test_threads_take_any_bot():
    with ThreadPoolExecutor(2) as threads:
        assert play(unsendable(), executor=threads) == play(doing(int), workers=1)


@pytest.mark.slow
def test_a_killed_workers_games_are_replayed():
    Path("life").touch()

    def die_once():
        with contextlib.suppress(FileNotFoundError):
            os.remove("life")
            os.kill(os.getpid(), signal.SIGKILL)

    assert play(doing(die_once), workers=2) == play(doing(int), workers=1)
    assert not Path("life").exists()


@pytest.mark.slow
def test_a_bot_that_always_crashes_ends_in_an_error():
    with pytest.raises(WorkerError, match="died 4 times in a row"):
        play(doing(lambda: os._exit(1)), workers=2)


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/job/step", {"job/cpu.max": "250000 100000", "job/step/cpu.max": "max 100000"}, 3),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("3:cpu:/a/b", {"cpu/a/cpu.cfs_quota_us": "500", "cpu/a/cpu.cfs_period_us": "1000"}, 1),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "1000"}, 64),
    ],
)
def test_the_default_obeys_a_cpu_quota(membership, files, expected, monkeypatch, tmp_path):
    for name, text in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(cores.cgroups, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(cores.cgroups, "ROOT", tmp_path)
    monkeypatch.setattr(cores.loky, "cpu_count", lambda: 64)
    assert cores.all_cores() == expected


SCRIPT = """
import os, sys, time, warnings
import skull_spiel

warnings.filterwarnings("error", ".*only one core")
skull_spiel.register_bot("fixed", Fixed)
results = [skull_spiel.match("kuhn_poker", ["fixed", "random"], workers=n) for n in (1, 2)]
assert results[0] == results[1]

class Slow(Fixed):
    def step(self, state):
        open(f"worker {os.getpid()}", "a").write(".")
        time.sleep(0.01)
        return super().step(state)

result = skull_spiel.match("kuhn_poker", [Slow, "random"], games=2560, workers=2)
print(result.stopped_by, 0 < result.games < 2560)
"""


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.slow
@pytest.mark.parametrize("how", ["SIGTERM", pytest.param("SIGINT", marks=pytest.mark.slow)])
def test_a_script_without_a_guard_works_and_leaves_nothing_when_stopped(how, tmp_path):
    Path("script.py").write_text(FIXED_BOT.format(choice=-1) + SCRIPT)
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        [sys.executable, "script.py"],
        env=environment(TMPDIR=str(scratch)),
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as script:

        def moves():
            assert script.poll() is None
            return sum(path.stat().st_size for path in Path().glob("worker *"))

        wait_until(lambda: moves() > 150)
        children = psutil.Process(script.pid).children(recursive=True)
        assert len(children) >= 2
        if how == "SIGINT":
            os.killpg(script.pid, signal.SIGINT)  # as a terminal does
            assert script.stdout.read() == "interrupt True\n"
        else:
            script.terminate()
    wait_until(lambda: not any(map(is_alive, children)), seconds=20)
    assert not list(scratch.iterdir())


@pytest.mark.slow
@needs_torch
def test_a_torch_policy_plays_after_torch_has_started_its_threads():
    run_code(
        """
        import os, warnings, torch, skull_spiel, pyspiel
        from open_spiel.python.policy import Policy

        warnings.filterwarnings("error", ".*only one core")
        torch.set_num_threads(2)
        game, caller = pyspiel.load_game("skull_roses"), os.getpid()
        sizes = game.observation_tensor_size(), 512, 512, game.num_distinct_actions()
        network = torch.nn.Sequential(*map(torch.nn.Linear, sizes, sizes[1:]))
        network(torch.ones(256, sizes[0]))

        class Network(Policy):
            def action_probabilities(self, state, player_id=None):
                assert os.getpid() == caller or torch.get_num_threads() == 1
                legal = state.legal_actions()
                logits = network(torch.tensor(state.observation_tensor()))[legal]
                return dict(zip(legal, logits.double().softmax(0).tolist()))

        bots = [Network(game, [0, 1]), "random"]
        here, there = (skull_spiel.match(game, bots, games=20, workers=n) for n in (1, 2))
        assert here == there
        """
    )


@pytest.mark.slow
def test_a_users_openspiel_game_plays_in_workers():
    from open_spiel.python.games import kuhn_poker

    source = Path(kuhn_poker.__file__).read_text().replace("python_kuhn_poker", "my_kuhn")
    Path("my_kuhn.py").write_text(source)
    check = """
        import warnings, skull_spiel
        warnings.filterwarnings("error", ".*only one core")
        here, there = (skull_spiel.match("my_kuhn", ["random"] * 2, workers=n) for n in (1, 2))
        assert here == there
        """
    run("-c", "import my_kuhn" + textwrap.dedent(check))


@pytest.fixture(scope="module")
def client():
    from distributed import Client, LocalCluster

    with LocalCluster(n_workers=1, **LOCAL) as cluster, Client(cluster) as client:
        yield client


class Counted:
    """A large entrant that leaves a mark whenever it is pickled or opened."""

    def __init__(self, folder):
        self.folder, self.weights = folder, bytes(20_000_000)

    def __call__(self, *_):
        return Doing(int)

    def mark(self, deed):
        with (self.folder / deed).open("a") as file:
            print(os.getpid(), file=file)

    def __getstate__(self):
        self.mark("pickled")
        return vars(self)

    def __setstate__(self, state):
        vars(self).update(state)
        self.mark("opened")


def marks(deed):
    return Path(deed).read_text().split() if Path(deed).exists() else []


@pytest.mark.slow
def test_a_cluster_is_sent_a_large_bot_once(client, tmp_path):
    assert play(Counted(tmp_path), executor=client) == play(doing(int), workers=1)
    assert len(marks("pickled")) == len(marks("opened")) == 1


@pytest.mark.parametrize("make", [unsendable, Unopenable])
def test_a_bot_that_cannot_reach_a_cluster_is_named(make, client):
    with pytest.raises(WorkerError, match="the bot mine"):
        play(make(), executor=client)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("parallel.jobs._SOURCES", "another version"),
        ("game_access.game_identity._PLAYED_STATES", "other rules for kuhn"),
    ],
)
def test_a_worker_that_differs_is_refused(name, cause, client, monkeypatch):
    monkeypatch.setattr(f"skull_spiel.algorithms.{name}", 1)
    with pytest.raises(WorkerError, match=cause):
        play("random", executor=client)


@pytest.mark.slow
def test_the_command_plays_on_a_cluster(client):
    expected = play("random", workers=1)
    arguments = "match", GAME, "random", "random", "--games=4e1", "--json", "--output=out.csv"
    done = run("-m", "skull_spiel", *arguments, "--scheduler", client.cluster.scheduler_address)
    assert json.loads(done.stdout)["mean_return"]["mean"] == expected.mean_return.mean
    assert Path("out.csv").read_text().startswith("game,bot,opponent")


@pytest.mark.slow
def test_a_cluster_that_grows_is_used_and_a_killed_worker_is_made_up_for(client, tmp_path):
    """The first worker is too slow to finish, until the new one has played and killed it."""
    (first,) = client.run(os.getpid).values()

    def crawl_or_kill():
        if os.getpid() == first:
            (tmp_path / "started").touch()
            time.sleep(0.5)
        elif not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(first, signal.SIGKILL)

    def grow():
        wait_until((tmp_path / "started").exists)
        client.cluster.scale(2)

    threading.Thread(target=grow, daemon=True).start()
    assert play(doing(crawl_or_kill), 256, executor=client) == play(doing(int), 256, workers=1)
    assert (tmp_path / "killed").exists()


@pytest.mark.slow
def test_a_scripts_bot_plays_through_a_scheduler_that_lacks_the_package():
    scheduler = """
import asyncio, sys
sys.modules["skull_spiel"] = sys.modules["pyspiel"] = None
from distributed import Scheduler

async def serve():
    async with Scheduler(
        host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0", scheduler_file="address.json"
    ) as scheduler:
        await scheduler.finished()

asyncio.run(serve())
"""
    script = """
import skull_spiel
from distributed import Client

skull_spiel.register_bot("fixed", Fixed)
with Client(scheduler_file="address.json") as client:
    there = skull_spiel.match("skull_roses", ["fixed", "random"], games=20, executor=client)
assert there == skull_spiel.match("skull_roses", ["fixed", "random"], games=20)
"""
    worker = "-m distributed.cli.dask_worker --scheduler-file address.json --no-nanny --nthreads 1"
    worker += " --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    with contextlib.ExitStack() as stack:
        for arguments in (["-c", scheduler], worker.split()):
            process = subprocess.Popen([sys.executable, *arguments], env=environment())
            stack.enter_context(process)
            stack.callback(process.kill)
        run("-c", FIXED_BOT.format(choice=0) + script)
