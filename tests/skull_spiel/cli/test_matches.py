"""The commands `match` and `reproduce` lose no work."""

import argparse
import itertools
import json
from argparse import Namespace
from pathlib import Path

import pyspiel
import pytest

from skull_spiel.api.bots import BOTS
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
    class Interrupted(pyspiel.Bot):
        games = itertools.count()

        def __init__(self, game, player, seed):
            super().__init__()

        def restart(self):
            if next(self.games) == 10:
                raise KeyboardInterrupt

        def step(self, state):
            return 0

    monkeypatch.setitem(BOTS, "interrupted", Interrupted)
    assert matches.match(Namespace(**vars(MATCH) | {"bots": ["interrupted", "random"]})) == 130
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
