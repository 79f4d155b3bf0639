"""Whole games: strength, every size of game, and the report."""

import dataclasses
import json
import math

import pyspiel
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import skull_spiel
from skull_spiel.algorithms.per_game.mini_tichu.parts import Parts
from skull_spiel.algorithms.reporting.results import as_json
from skull_spiel.algorithms.statistics.estimates import Z_95
from skull_spiel.reproduce.mini_tichu import reproduce
from skull_spiel.reproduce.report import Effort
from tests.games.mini_tichu.table import load

PARTS = [part.name for part in dataclasses.fields(Parts)]


@pytest.mark.parametrize("games", [80, pytest.param(2000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("opponent", "points", "standard_error"),
    [("random", 249, 9), ("tichu_fsm(endgame=false,aggressive=false)", 64, 3)],
)
def test_strength_agrees_with_an_independent_implementation(
    opponent, points, standard_error, games
):
    bots = ["tichu_fsm(endgame=false)", opponent]
    found = skull_spiel.match("mini_tichu", bots, games=games, workers=1).mean_return
    assert found.low > 0
    assert abs(found.mean - points) < math.hypot(found.mean - found.low, Z_95 * standard_error)


@given(
    size=st.tuples(
        st.sampled_from([2, 4]), st.integers(1, 13), st.integers(1, 4), st.integers(1, 13)
    ),
    off=st.sets(st.sampled_from(PARTS), max_size=2),
    seed=st.integers(0, 1000),
)
def test_it_plays_any_size_of_game_with_any_parts(size, off, seed):
    players, ranks, suits, hand_size = size
    assume(players <= ranks * suits)
    game = load(players, ranks, suits, min(hand_size, ranks * suits // players))
    spec = f"tichu_fsm(samples=2,{','.join(f'{part}=false' for part in sorted(off))})"
    bots = [skull_spiel.make_bot(spec, game, seat, seed) for seat in range(players)]
    # An illegal move would raise.
    assert sum(pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)) == 0


def test_the_report():
    report = reproduce(Effort(workers=1, scale=0.005))
    examples, baselines, parts = (section.table for section in report.sections)
    assert examples["ours"].tolist() == examples["paper"].tolist()
    assert baselines["against"].tolist() == ["random", "sheds_lowest"]
    assert parts["without"].tolist() == PARTS
    assert all(each.low < each.mean < each.high for each in parts["points"])
    assert json.loads(as_json(report.to_dict()))["sections"][2]["rows"][0]["games"] == 4
    assert "pass_state" in str(report)
