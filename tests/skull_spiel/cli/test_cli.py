import json

import pytest

import skull_spiel
from tests.games.every_game import NAMES
from tests.support import mostly_slow, run


def command(line, **options):
    return run("-m", "skull_spiel", *line.split(), **options)


def test_list():
    games = json.loads(command("list --json").stdout)["games"]
    assert {game["name"] for game in games} == {*NAMES, *skull_spiel.suite().index}
    assert "players=2 skulls=1 roses=3" in command("list").stdout


@pytest.mark.slow
def test_check_sets_the_status():
    assert "ok on all 58 histories" in command("check kuhn_poker").stdout
    found = json.loads(command("check tic_tac_toe --histories 500 --json", status=1).stdout)
    assert found["ok"] is False
    assert found["faults"][0]["history"]


def test_solve_prints_value_and_exploitability():
    line = "solve tiny_skull_roses --algorithm openspiel_cfr_plus --iterations 1"
    printed = command(line).stdout
    assert "0.056179, -0.056179" in printed
    assert "exploitability  0.612847" in printed


def test_run_starts_openspiel_examples():
    line = "run open_spiel.python.examples.cfr_cpp_example --game=tiny_skull_roses --iterations=2"
    assert "exploitability: 0.612847" in command(line).stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    mostly_slow(
        [
            ("solve skull_rose", "Did you mean skull_roses?"),
            ("solve skull_roses(players=13)", "players must be from 2 to 12"),
            ("solve skull_roses(colour=red)", "colour"),
            ("solve skull_roses --algorithm openspiel_cfr", "an estimated"),
            ("solve kuhn_poker --output missing/policy.npz", "No such folder"),
            ("solve kuhn_poker --iterations many", "--iterations"),
            (
                "solve connect_four --algorithm openspiel_outcome_mccfr --output policy.npz",
                "cannot be saved",
            ),
            ("dance", "invalid choice"),
            ("run no_such_module", "no module no_such_module"),
        ],
        quick=3,
    ),
)
def test_a_mistake_is_one_line_and_status_2(line, cause):
    done = command(line, status=2)
    (message,) = [said for said in done.stderr.splitlines() if "compiling" not in said]
    assert cause in message
    assert done.stdout == ""


@pytest.mark.slow
def test_options_as_people_type_them():
    found = command("solve tiny_truco --key Observation --iterations 1e2 --json")
    assert json.loads(found.stdout)["key"] == "observation"
    found = command(
        "experiment kuhn_poker --algorithms CFR,dcfr(alpha=2,beta=1) --iterations 2 --json"
    )
    assert len(json.loads(found.stdout)["summary"]) == 2
