"""The commands `match` and `reproduce` lose no work."""

import argparse
import json
from pathlib import Path

import pytest

from skull_spiel.algorithms.matches.scoring import Scorer
from skull_spiel.cli import matches
from skull_spiel.reproduce import skull_roses

OPTIONS = {"games": 100, "seed": 0, "workers": 1, "scheduler": None, "rows": False, "json": False}
OPTIONS |= {"mixed": False, "record": None}
MATCH = argparse.Namespace(game="kuhn_poker", bots=["random"] * 2, output="m.json", **OPTIONS)


def test_the_file_is_written_though_nobody_reads_the_output(monkeypatch):
    def closed_pipe(*_):
        raise BrokenPipeError

    monkeypatch.setattr(matches.output, "report", closed_pipe)
    with pytest.raises(BrokenPipeError):
        matches.match(MATCH)
    assert json.loads(Path("m.json").read_text())["games"] == 100


def test_a_stopped_match_is_saved_and_printed(monkeypatch, capsys):
    add = Scorer.add

    def add_until_ctrl_c(scorer, games):
        if scorer.games == 10:
            raise KeyboardInterrupt
        add(scorer, games)

    monkeypatch.setattr(Scorer, "add", add_until_ctrl_c)
    assert matches.match(MATCH) == 130
    saved = json.loads(Path("m.json").read_text())
    assert (saved["games"], saved["stopped_by"]) == (10, "interrupt")
    assert "interrupt" in capsys.readouterr().out


def test_a_stopped_report_keeps_its_rows_so_far(monkeypatch, capsys):
    play = skull_roses.random_play

    def play_until_ctrl_c(game, games, seed):
        if game.num_players() > 3:
            raise KeyboardInterrupt
        return play(game, 10, seed)

    monkeypatch.setattr(skull_roses, "random_play", play_until_ctrl_c)
    options = OPTIONS | {"paper": "skull_roses", "full": False, "plot": None, "json": True}
    assert matches.reproduce(argparse.Namespace(**options)) == 130
    printed = json.loads(capsys.readouterr().out)
    assert [len(section["rows"]) for section in printed["sections"]] == [11, 2]
    assert printed["stopped_by"] == "interrupt"
