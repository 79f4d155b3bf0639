import json
import re
import sys

import pytest

import skull_spiel
from skull_spiel import cli


def command(*words):
    return cli._run(cli._parse(["skull-spiel", "analyse", *words]))


@pytest.fixture(autouse=True)
def keep_the_warnings(monkeypatch):
    warnings = sys.modules["warnings"]
    monkeypatch.setattr(warnings, "showwarning", warnings.showwarning)


@pytest.mark.parametrize("actions", [["Rose", "rose", "bid1"], ["0", "0", "7"]])
def test_it_gives_the_calls_table(actions, capsys):
    assert command("tiny_skull_roses", "--json", *actions, "--simulations", "1e2") == 0
    state = skull_spiel.replay("tiny_skull_roses", ["rose", "rose", "bid 1"])
    expected = skull_spiel.analyse(state, simulations=100).to_dict()["table"]
    assert json.loads(capsys.readouterr().out)["table"] == expected


def test_it_prints_the_bot_and_the_columns(capsys):
    assert command("tiny_skull_roses", "--bot", "ismcts(simulations=2)", "--simulations", "2") == 0
    assert re.search(
        r"as ismcts\(simulations=2\)\s+move probability +value", capsys.readouterr().out
    )


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["tiny_skull_roses", "rose", "tulip"], "Step 2: Illegal action 'tulip'"),
        (["tiny_truco"], "add its moves"),
    ],
)
def test_mistakes_are_named(words, cause, capsys):
    assert command(*words) == cli.MISTAKE
    assert cause in capsys.readouterr().err
