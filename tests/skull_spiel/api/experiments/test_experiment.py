"""`experiment`, its folder, its plot and its command."""

import json
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.parallel import workers
from skull_spiel.algorithms.solvers.run import Run
from skull_spiel.algorithms.solvers.sweep import Folder
from skull_spiel.algorithms.trees import building
from skull_spiel.cli import solving
from tests.skull_spiel.api.solvers.test_stopping import parse
from tests.support import ROOT

pytestmark = pytest.mark.usefixtures("forget_solvers")

SMALL = "skull_roses(roses=1,wins=1,max_rounds=1)"


@pytest.fixture
def made(monkeypatch):
    """The algorithm and seed of each run that is made in this process."""
    real, runs = Run.__init__, []

    def begin(run, game, algorithm, limits, seed=0, *others, **named):
        runs.append((algorithm.spec, seed))
        real(run, game, algorithm, limits, seed, *others, **named)

    monkeypatch.setattr(Run, "__init__", begin)
    yield runs
    plt.close("all")


def register_mine():
    class Mine:
        def __init__(self, game, seed, fate="live"):
            if fate == "die":
                os._exit(1)
            if fate == "fail" and seed == 1:
                raise RuntimeError("no luck")
            if fate == "interrupt" and seed == 1:
                raise KeyboardInterrupt
            self.form, self.rng = skull_spiel.sequence_form(game), np.random.default_rng(seed)

        def evaluate_and_update_policy(self):
            sizes = enumerate(self.form.sizes)
            self.strategies = [self.form.strategy(p, self.rng.random(size)) for p, size in sizes]

        def average_policy(self):
            return self.form.policy(self.strategies)

    skull_spiel.register_solver("mine", Mine)


def sweep(**options):
    register_mine()
    algorithms = ["dcfr(alpha=2)", "outcome_mccfr", "mine(fate=fail)"]
    options = {"seeds": [5, 1], "iterations": 120, "workers": 1} | options
    return skull_spiel.experiment([SMALL, "kuhn_poker"], algorithms, **options)


def timeless(result):
    return result.table.drop(columns="seconds")


def test_the_table_holds_the_curves_of_solve_and_the_failures(made):
    result = sweep()
    assert made.count(("dcfr(alpha=2.0)", 0)) == 2 == len(made) - 8
    for (game, spec, seed), rows in result.table.groupby(["game", "algorithm", "seed"]):
        if (spec, seed) == ("mine(fate=fail)", 1):
            assert list(rows.error) == ["RuntimeError: no luck"]
        elif (game, spec) == ("kuhn_poker", "outcome_mccfr"):
            assert "our own games" in rows.error.item()
            assert rows.exploitability.isna().all()
        else:
            curve = skull_spiel.solve(game, spec, iterations=120, seed=seed).curve
            assert list(rows.iterations) == list(curve.iterations)
            assert list(rows.exploitability) == list(curve.exploitability)
            assert rows.error.isna().all()
    summary = result.summary
    assert list(summary.seeds) == [2, 2, 1, 2, 0, 1]
    assert list(summary.failed) == [0, 0, 1, 0, 2, 1]
    ends = result.table.query("algorithm == 'outcome_mccfr' and iterations == 120").exploitability
    figures = summary.loc[1, ["low", "exploitability", "high"]]
    assert list(figures) == pytest.approx(np.percentile(ends, [25, 50, 75]))
    assert "mine(fate=fail) failed on kuhn_poker: RuntimeError: no luck" in str(result)


@pytest.mark.slow
def test_workers_give_the_same_table_and_write_the_files():
    assert timeless(sweep(workers=2, folder="runs")).equals(timeless(sweep()))
    assert len(os.listdir("runs")) == 6


@pytest.mark.slow
def test_a_cluster_gives_the_same_table():
    from distributed import Client, LocalCluster

    with LocalCluster(n_workers=2, dashboard_address=None) as cluster, Client(cluster) as client:
        assert timeless(sweep(executor=client, folder="runs")).equals(timeless(sweep()))
    assert len(os.listdir("runs")) == 6


@pytest.mark.slow
def test_a_run_that_kills_its_worker_is_a_row(monkeypatch):
    monkeypatch.setattr(workers, "REPLAYS", 0)
    register_mine()
    specs = ["cfr", "mine(fate=die)", "mine"]
    summary = skull_spiel.experiment("kuhn_poker", specs, iterations=3, workers=2).summary
    assert list(summary.failed) == [0, 1, 0]
    assert "a worker died" in summary.error[1]


def test_a_folder_resumes_only_the_same_runs(made):
    def run(game="kuhn_poker", spec="dcfr", **options):
        made.clear()
        options = {"iterations": 5, "folder": "my runs/a", "workers": 1} | options
        return skull_spiel.experiment(game, spec, **options).table, len(made)

    first, _ = run()
    again, runs = run(spec="DCFR(alpha=1.5)", iterations=5.0)
    assert (runs, list(again.seconds)) == (0, list(first.seconds))
    for other in {"iterations": 4}, {"seconds": 9}, {"spec": "dcfr(beta=1)"}, {"game": SMALL}:
        assert [run(**other)[1], run(**other)[1]] == [1, 0]
    assert run(SMALL, "outcome_mccfr", seeds=2)[1] == 2
    assert run(SMALL, "outcome_mccfr", seeds=3)[1] == 1
    assert run(SMALL, "outcome_mccfr(key=observation)")[1] == 1
    for payoff in 1, 2:  # games with one string
        matrix = pyspiel.create_matrix_game([[payoff, 0], [0, 1]], [[-payoff, 0], [0, -1]])
        assert run(pyspiel.convert_to_turn_based(matrix))[1] == 1
    for path in Path("my runs/a").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    with pytest.warns(RuntimeWarning, match="damaged.*made again"):
        assert run()[1] == 1


def test_an_edited_solver_is_run_again(made):
    code = """
import pyspiel
def helper(game):
    return pyspiel.CFRSolver(game) if RATE else None
class Mine:
    def __init__(self, game, seed):
        self.solver = helper(game)
    def evaluate_and_update_policy(self):
        [self.solver.evaluate_and_update_policy() for _ in range(1)]
    def average_policy(self):
        return self.solver.average_policy()
RATE = 1
"""
    edits = [
        ("", ""),
        ("\n", "  # comment\n\n"),
        ("CFRS", "CFRPlusS"),
        ("(1)", "(2)"),
        ("= 1", "= 2"),
    ]
    counts = []
    for edit in edits:
        exec(code.replace(*edit), cell := {"__name__": "__main__"})
        skull_spiel.register_solver("mine", cell["Mine"])
        skull_spiel.experiment("kuhn_poker", "mine", iterations=2, folder="runs", workers=1)
        counts.append(len(list(Path("runs").iterdir())))
    assert counts == [1, 1, 2, 3, 4]


def test_a_run_of_format_1_is_still_taken(made):
    shutil.copytree(ROOT / "tests" / "fixtures" / "experiment_v1", "runs")
    result = skull_spiel.experiment("kuhn_poker", "cfr_plus", iterations=5, folder="runs")
    assert not made
    expected = skull_spiel.solve("kuhn_poker", iterations=5).curve.exploitability
    assert list(result.table.exploitability) == pytest.approx(list(expected))


def test_ctrl_c_keeps_the_finished_runs():
    register_mine()
    with pytest.warns(RuntimeWarning, match="after 1 of 3 runs"):
        result = skull_spiel.experiment(
            "kuhn_poker", "mine(fate=interrupt)", seeds=3, iterations=2, folder="runs", workers=1
        )
    assert (result.stopped_by, set(result.table.seed)) == ("interrupt", {0})
    assert len(os.listdir("runs")) == 1


def test_a_large_tree_is_built_once_and_a_larger_is_a_row(monkeypatch):
    real, built = building._build, []
    monkeypatch.setattr(building.limits, "KEPT", 0)
    monkeypatch.setattr(building, "_build", lambda *tree: built.append(tree) or real(*tree))
    specs = ["cfr", "lp", "outcome_mccfr"]
    result = skull_spiel.experiment([SMALL, "skull_roses"], specs, seeds=2, iterations=2, workers=1)
    assert len(built) == 1
    assert list(result.summary.failed) == [0, 0, 0, 2, 2, 2]


@pytest.mark.parametrize("by", ["iterations", "seconds"])
def test_the_plot_has_a_panel_for_each_game(by, made):
    specs = ["lp", "outcome_mccfr"]
    result = skull_spiel.experiment([SMALL, "kuhn_poker"], specs, seeds=3, iterations=500)
    figure = result.plot(by)
    figure.savefig("plot.png")
    first, second = figure.axes
    assert (first.get_title(), second.get_title()) == (SMALL, "kuhn_poker")
    assert (first.get_xscale(), first.get_yscale(), len(first.collections)) == ("log", "log", 2)
    if by == "iterations":
        rows = result.table.query("algorithm == 'outcome_mccfr' and game == @SMALL")
        medians = rows.groupby(by).exploitability.median()
        assert first.lines[1].get_xydata() == pytest.approx(np.array(list(medians.items())))


def test_plot_convergence_takes_a_curve_of_your_own(made):
    solution, heights = skull_spiel.solve("kuhn_poker", iterations=3), [0.5, 0.25]
    columns = {"iterations": [1, 2], "exploitability": heights}
    for own in (
        *(columns, pd.DataFrame(columns), pd.Series(heights, [1, 2])),
        *(heights, np.array(heights), [(1, 0.5), (2, 0.25)]),
    ):
        for given in own, [own, solution], {"mine": own, "ours": solution}:
            axes = skull_spiel.plot_convergence(given, axes=plt.figure(1, clear=True).gca())
            assert axes.lines[0].get_xydata().tolist() == [[1, 0.5], [2, 0.25]]
    assert list(axes.lines[1].get_ydata()) == list(solution.curve.exploitability)
    with pytest.raises(ValueError, match="needs seconds and exploitability"):
        skull_spiel.plot_convergence(columns, by="seconds")
    with pytest.raises(ValueError, match="cannot be scaled"):
        skull_spiel.plot_convergence([columns, solution], scaled=True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"algorithms": ["cfr", "dfcr"]}, "Did you mean dcfr"),
        ({"algorithms": []}, "must not be empty"),
        ({"seeds": 0}, "seeds must be a whole number"),
        ({"seeds": [0, -1]}, "a seed must be"),
        ({"seeds": 1e12}, "at most 100,000 runs"),
        ({"iterations": 0}, "iterations must be"),
        ({"folder": ""}, "empty"),
    ],
)
def test_a_mistake_is_refused_before_any_run(options, cause, made):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.experiment(**{"games": "kuhn_poker", "algorithms": "cfr"} | options)
    assert not made


def test_the_command(capsys, made):
    line = "experiment kuhn_poker --algorithms cfr outcome_mccfr --seeds 2 --iterations 1e1 --json"
    assert solving.experiment(parse([*line.split(), "--output", "a.csv", "--plot", "a.svg"])) == 0
    facts = json.loads(capsys.readouterr().out)
    assert [row["failed"] for row in facts["summary"]] == [0, 2]
    assert list(pd.read_csv("a.csv").seed) == [row["seed"] for row in facts["table"]]
    assert "<svg" in Path("a.svg").read_text()


def test_ctrl_c_keeps_finished_runs_behind_an_unfinished_one():
    def slow(game, seed):
        if seed == 0:
            assert released.wait(60)
        return pyspiel.CFRSolver(game)

    def write_then_press(folder, outcome):
        real(folder, outcome)
        if len(os.listdir("runs")) == 2:
            signal.raise_signal(signal.SIGINT)

    released, real = threading.Event(), Folder.write
    skull_spiel.register_solver("slow", slow)
    with ThreadPoolExecutor(2) as pool, pytest.MonkeyPatch.context() as patch:
        patch.setattr(Folder, "write", write_then_press)
        with pytest.warns(RuntimeWarning, match="2 of 3 runs"):
            result = skull_spiel.experiment(
                "kuhn_poker", "slow", seeds=3, iterations=2, folder="runs", executor=pool
            )
        released.set()
    assert set(result.table.seed) == {1, 2}


@pytest.mark.parametrize(
    ("words", "seeds"),
    [(["3"], 3), (["1e3"], 1000), (["100", "200"], [100, 200]), (["1,2", "3"], [1, 2, 3])],
)
def test_seeds_as_people_type_them(words, seeds):
    assert solving._read_seeds(words) == seeds


def test_seeds_that_may_be_one_number_or_two_are_refused():
    with pytest.raises(ValueError, match="write 100200 or 100 200"):
        solving._read_seeds(["100,200"])
