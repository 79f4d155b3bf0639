"""Ctrl-C, a lack of memory and a failed file each leave the work that was done."""

import argparse
import errno
import math
import os
import shutil
import sys
from pathlib import Path

import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.profiles import figures
from skull_spiel.algorithms.solvers.cfr import WholeTreeCfr
from skull_spiel.algorithms.solvers.checkpoint import Checkpoint
from skull_spiel.algorithms.trees import building
from skull_spiel.api.solvers import solve as solving_module
from skull_spiel.cli import solving
from skull_spiel.system import stopping
from tests.support import run_code


@pytest.fixture
def strike(monkeypatch):
    """Makes one call of a function fail."""

    def arm(owner, name, call=1, error=KeyboardInterrupt):
        real, calls = getattr(owner, name), []

        def failing(*arguments, **options):
            calls.append(name)
            if len(calls) == call:
                raise error
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, failing)

    return arm


def stopped(call, *arguments, **options):
    stopping.latest.warning = -math.inf  # each press is a first one
    with pytest.warns(RuntimeWarning, match="was stopped by"):
        return call(*arguments, **options)


@pytest.mark.parametrize(
    "error", [KeyboardInterrupt, pyspiel.SpielError("Interrupted"), MemoryError]
)
@pytest.mark.parametrize(
    ("owner", "name", "call", "iterations"),
    [
        (WholeTreeCfr, "advance", 3, 2),
        (WholeTreeCfr, "measure", 3, 3),
        (WholeTreeCfr, "arrays", 1, 6),
        (WholeTreeCfr, "average_policy", 1, 6),
    ],
)
def test_each_step_of_solve_can_be_cut_short(strike, owner, name, call, iterations, error):
    expected = skull_spiel.solve("kuhn_poker", iterations=iterations).exploitability
    strike(owner, name, call, error)
    if (name, error) == ("arrays", MemoryError):
        with pytest.warns(RuntimeWarning, match="could not be written"):
            found = skull_spiel.solve("kuhn_poker", iterations=6, checkpoint="run.npz")
    else:
        found = stopped(skull_spiel.solve, "kuhn_poker", iterations=6, checkpoint="run.npz")
        assert found.stopped_by == ("memory" if error is MemoryError else "interrupt")
        assert Checkpoint("run.npz", found.game).saved["iterations"] == [iterations]
    assert found.iterations == iterations
    assert skull_spiel.exploitability("kuhn_poker", found.policy) == expected


def test_ctrl_c_in_the_set_up_gives_the_uniform_policy(strike):
    strike(building, "tree_within")
    found = stopped(skull_spiel.solve, "kuhn_poker")
    assert (found.stopped_by, found.iterations, found.value) == ("interrupt", 0, None)
    assert skull_spiel.exploitability("kuhn_poker", found.policy) == pytest.approx(11 / 24)


def test_ctrl_c_in_the_final_sampling_keeps_the_policy(strike):
    whole = skull_spiel.solve("skull_roses(players=3)", key="observation", iterations=100)
    strike(solving_module, "sample_self_play")
    found = stopped(skull_spiel.solve, "skull_roses(players=3)", key="observation", iterations=100)
    assert list(found.policy.rows.probabilities) == list(whole.policy.rows.probabilities)
    assert (found.stopped_by, found.value) == ("interrupt", None)
    assert "not measured: the run was stopped" in str(found)


def test_an_exact_measure_raises_keyboard_interrupt(strike):
    strike(building, "tree_within", error=pyspiel.SpielError("Interrupted"))
    with pytest.raises(KeyboardInterrupt):
        skull_spiel.exploitability("kuhn_poker", pyspiel.UniformPolicy())


def test_ctrl_c_keeps_the_figures_of_profile_and_compare(strike):
    strike(WholeTreeCfr, "advance", 3)
    found = stopped(skull_spiel.profile, "kuhn_poker", games=1e1)
    assert (found.stopped_by, found.information_states, found.value) == ("interrupt", 12, None)
    strike(figures, "random_play", 2)
    table = stopped(skull_spiel.compare, ["kuhn_poker", "leduc_poker", "pig"], random_games=10)
    assert dict(table.stopped_by.dropna()) == {"leduc_poker": "interrupt"}
    assert table.value["kuhn_poker"] == pytest.approx(-1 / 18, abs=1e-3)


def test_a_vanished_folder_costs_only_the_checkpoint(monkeypatch):
    def vanish(solver):
        shutil.rmtree("folder", ignore_errors=True)
        return {}

    os.mkdir("folder")
    monkeypatch.setattr(WholeTreeCfr, "arrays", vanish)
    monkeypatch.setattr("skull_spiel.algorithms.solvers.checkpoint.SECONDS_APART", 0)
    with pytest.warns(RuntimeWarning, match="could not be written.*No such folder") as heard:
        found = skull_spiel.solve("kuhn_poker", iterations=500, checkpoint="folder/run.npz")
    assert (found.stopped_by, found.iterations, len(heard)) == ("iterations", 500, 2)


def test_a_disk_that_was_full_is_tried_again(strike, monkeypatch):
    strike(os, "fsync", error=OSError(errno.ENOSPC, "No space left on device"))
    monkeypatch.setattr("skull_spiel.algorithms.solvers.checkpoint.SECONDS_APART", 0)
    with pytest.warns(RuntimeWarning, match="No space left"):
        found = skull_spiel.solve("kuhn_poker", iterations=9, checkpoint="run.npz")
    assert Checkpoint("run.npz", found.game).saved["iterations"] == [9]
    assert os.listdir() == ["run.npz"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it")
def test_under_ulimit_it_stops_by_memory():
    code = """
        import psutil, resource, skull_spiel
        skull_spiel.solve("skull_roses", key="observation", iterations=1)
        limit = psutil.Process().memory_info().vms + 60_000_000
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        found = skull_spiel.solve("skull_roses", "outcome_mccfr", seconds=60)
        found.save("policy.npz")
        print(found.stopped_by, len(found.policy.rows.keys) > 10_000, len(found.value))
    """
    assert run_code(code).stdout.split() == ["memory", "True", "2"]


def parse(line):
    parser = argparse.ArgumentParser()
    solving.add_commands(parser.add_subparsers(parser_class=Parser))
    return parser.parse_args(line)


class Parser(argparse.ArgumentParser):
    def __init__(self, inherited_absl_flags, **options):
        super().__init__(**options)


def test_the_command_writes_before_it_prints_and_outlives_a_failed_plot(strike, capsys):
    arguments = parse(
        ["solve", "kuhn_poker", "--iterations", "1e1", "--output", "a.npz", "--plot", "a.svg"]
    )
    strike(solving, "report", error=BrokenPipeError)
    with pytest.raises(BrokenPipeError):
        solving.solve(arguments)
    assert sorted(os.listdir()) == ["a.npz", "a.svg"]
    os.remove("a.npz")
    strike(solving, "save_plot", error=RuntimeError("no fonts"))
    assert solving.solve(arguments) == 1
    printed = capsys.readouterr()
    assert "a.svg was not saved: no fonts" in printed.err
    assert (
        f"{skull_spiel.exploitability('kuhn_poker', skull_spiel.load_policy('a.npz')):.6g}"
        in printed.out
    )


def test_the_command_keeps_an_older_file_if_it_is_stopped_before_the_work(strike):
    Path("a.npz").write_text("older")
    strike(building, "tree_within")
    with pytest.raises(KeyboardInterrupt):
        solving.solve(parse(["solve", "kuhn_poker", "--output", "a.npz"]))
    assert Path("a.npz").read_text() == "older"


@pytest.mark.parametrize("flag", ["--output", "--checkpoint", "--plot"])
@pytest.mark.parametrize("path", ["", "results/", "~nobody_here/x.png"])
def test_the_command_refuses_a_bad_path_before_the_work(flag, path):
    with pytest.raises(OSError, match=r"empty|folder"):
        solving.solve(parse(["solve", "kuhn_poker", "--iterations", "1e12", flag, path]))


def test_the_command_explains_a_bad_number(capsys):
    with pytest.raises(SystemExit):
        parse(["solve", "kuhn_poker", "--iterations", "2.5"])
    assert "--iterations: '2.5' is not a whole number, such as" in capsys.readouterr().err
