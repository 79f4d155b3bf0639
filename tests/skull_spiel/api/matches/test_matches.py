import csv
import itertools
import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyspiel
import pytest
from open_spiel.python.policy import FirstActionPolicy

import skull_spiel
from tests.support import ROOT

PAIR = ["ismcts(simulations=20)", "random"]


class Picker(pyspiel.Bot):
    def __init__(self, pick):
        super().__init__()
        self.pick = pick

    def step(self, state):
        return self.pick(state)


def first_action(game, player, seed):
    return Picker(lambda state: state.legal_actions()[0])


def test_any_number_of_workers_gives_the_same_result():
    results = [
        skull_spiel.match(
            "skull_roses(players=3)", PAIR, games=50, seed=3, workers=count, rows=True
        )
        for count in (1, None, 2)
    ]
    assert results[0] == results[1] == results[2]
    assert results[0].rows.equals(results[2].rows)
    assert results[0].games == len(results[0].rows) == 51
    assert list(results[0].rows.side[:4]) == [0, 1, 2, 0]
    other = skull_spiel.match("skull_roses(players=3)", PAIR, games=50, seed=4, workers=1)
    assert replace(other, seed=3) != results[0]
    assert other.rows is None


def test_shared_deals_cancel_the_luck_of_the_cards():
    result = skull_spiel.match("kuhn_poker", [first_action, first_action], games=200)
    assert (result.mean_return.mean, result.wins, result.losses) == (0, 100, 100)
    assert result.length.mean == 2


@pytest.mark.slow
def test_intervals_cover_the_exact_return():
    game = pyspiel.load_game("kuhn_poker")
    passive, uniform = pyspiel.PreferredActionPolicy([0, 1]), pyspiel.UniformRandomPolicy(game)
    exact = sum(
        pyspiel.expected_returns(game.new_initial_state(), seats, -1, False)[seat] / 2
        for seat, seats in enumerate([[passive, uniform], [uniform, passive]])
    )
    bots = [FirstActionPolicy(game), uniform]
    results = [skull_spiel.match(game, bots, games=400, seed=s, workers=1) for s in range(100)]
    assert 88 <= sum(r.mean_return.low <= exact <= r.mean_return.high for r in results) <= 100
    assert max(r.mean_return.high - r.mean_return.low for r in results) < 0.25


def test_a_clean_sweep_is_not_claimed_as_certain():
    result = skull_spiel.match("nim(pile_sizes=1;1)", ["random", "random"], games=20)
    side = result.table.loc["0"]
    assert (side.wins, side.mean_return, side.mean_return_high) == (10, 1, 1)
    assert side.mean_return_low < 0.5
    assert side.win_rate_low < 0.75


def test_draws_are_left_out_of_the_win_rate():
    result = skull_spiel.match("tic_tac_toe", ["mcts(simulations=30)", "random"], games=200)
    assert result.draws > 0
    assert result.win_rate.mean == result.wins / (result.games - result.draws)
    assert result.bots == ("mcts(simulations=30)", "random")


def test_a_peeking_bot_is_labelled():
    result = skull_spiel.match(
        "kuhn_poker", {"search": "mcts(peek=true)", "dice": "random"}, games=2
    )
    assert result.bots == ("search [sees hidden cards]", "dice")


def test_a_learner_keeps_its_memory_and_plays_in_order():
    made = []

    def learner(game, player, seed):
        bot = first_action(game, player, seed)
        bot.learns = True
        made.append(player)
        return bot

    skull_spiel.match("kuhn_poker", [learner, "random"], games=600, workers=2)
    assert made == [0, 0, 1]  # the first is the trial


@pytest.mark.parametrize(
    ("mistake", "cause", "workers"),
    [
        (lambda: 99, "illegal action 99", 1),
        (lambda: 1 / 0, "ZeroDivisionError", 2),
        (lambda: None, "None", 1),
    ],
)
def test_a_failing_bot_stops_the_match_with_its_history(mistake, cause, workers):
    def pick(state):
        return mistake() if state.move_number() > 8 else state.legal_actions()[0]

    bots = {"clumsy": lambda *_: Picker(pick), "random": "random"}
    with pytest.raises(skull_spiel.BotError, match=f"clumsy failed.*seed=7.*{cause}") as error:
        skull_spiel.match("skull_roses", bots, seed=7, workers=workers)
    assert error.value.seed == 7
    assert skull_spiel.replay("skull_roses", error.value.history).move_number() > 8


def test_files_keep_names_as_text():
    result = skull_spiel.match("kuhn_poker", {"=1+1": "random", 'a,"b"': "random"}, games=8)
    result.to_csv("match.csv")
    result.to_json("match.json")
    *_, whole = csv.DictReader(Path("match.csv").read_text().splitlines())
    assert (whole["bot"], whole["opponent"], whole["games"]) == ("'=1+1", 'a,"b"', "8")
    saved = json.loads(Path("match.json").read_text())
    assert (saved["version"], saved["mean_return"]["mean"]) == (1, result.mean_return.mean)


def test_a_tournament_orders_bots_by_strength():
    bots = {"<b>strong": "mcts(simulations=200)", "weak": "mcts(simulations=15)", "dice": "random"}
    result = skull_spiel.tournament("tic_tac_toe", bots, games=150)
    ratings = result.ratings
    assert list(ratings.index) == list(bots)
    assert ratings.rating_low["<b>strong"] > ratings.rating_high["dice"]
    assert (ratings.rating_low < ratings.rating).all()
    assert result.table.loc["dice", "weak"].low == -result.table.loc["weak", "dice"].high
    assert "<b>" not in result._repr_html_()


def test_two_bots_are_rated_by_elos_formula():
    result = skull_spiel.tournament("tiny_skull_roses", PAIR, games=2000)
    gap = result.ratings.rating[PAIR[0]] - result.ratings.rating["random"]
    assert 1 / (1 + 10 ** (-gap / 400)) == pytest.approx(result.matches[0].score.mean, abs=1e-3)


def test_without_teams_a_tournament_plays_both_ways_round():
    result = skull_spiel.tournament("kuhn_poker(players=3)", ["random", first_action], games=30)
    assert [each.bots[0] for each in result.matches] == ["random", "first_action"]


@pytest.mark.parametrize(
    ("bots", "options", "cause"),
    [
        (["random"], {}, "two bots"),
        ([Picker(None), "random"], {}, "function"),
        ([lambda *_: 3, "random"], {}, "not a pyspiel.Bot"),
        (["random"] * 2, {"games": 0}, "games"),
        (["random"] * 2, {"workers": 0}, "workers"),
    ],
)
def test_bad_matches_are_refused(bots, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        skull_spiel.match("kuhn_poker", bots, **options)


def interrupter(after_moves):
    """A bot that presses Ctrl-C."""
    moves = itertools.count()

    def pick(state):
        if next(moves) == after_moves:
            raise KeyboardInterrupt
        return state.legal_actions()[0]

    return lambda *_: Picker(pick)


def test_ctrl_c_keeps_the_deals_so_far():
    options = {"games": 1e4, "workers": 1, "rows": True}
    with pytest.warns(RuntimeWarning, match="match was stopped by interrupt after 2,... games"):
        stopped = skull_spiel.match("kuhn_poker", [interrupter(3700), "random"], **options)
    whole = skull_spiel.match("kuhn_poker", [first_action, "random"], **options)
    assert (stopped.stopped_by, whole.stopped_by, whole.games) == ("interrupt", None, 10_000)
    assert 3700 / 2 < stopped.games < 3700  # it makes one or two moves a game
    assert stopped.rows.equals(whole.rows[: stopped.games])
    assert stopped.mean_return.mean == pytest.approx(stopped.rows["return"].mean())
    assert "interrupt" in str(stopped)
    with pytest.raises(KeyboardInterrupt):
        skull_spiel.match("kuhn_poker", [interrupter(0), "random"], **options)


@pytest.mark.parametrize(("moves", "rated"), [(0, ["a", "b"]), (30, ["a", "b", "c"])])
def test_ctrl_c_keeps_a_tournaments_matches_so_far(moves, rated):
    bots = {"a": "random", "b": first_action, "c": interrupter(moves), "d": "random"}
    with pytest.warns(RuntimeWarning, match="tournament was stopped"):
        result = skull_spiel.tournament("kuhn_poker", bots, games=1e2, workers=1.0)
    assert sorted(result.ratings.index) == rated
    assert result.matches[0].games == 100
    assert "stopped by interrupt" in str(result)
    result.to_csv("stopped.csv")
    assert pd.read_csv("stopped.csv").stopped_by[0] == result.to_dict()["stopped_by"] == "interrupt"


def fields(facts):
    """Every path to a value."""
    if isinstance(facts, list):
        return set().union(*map(fields, facts))
    if isinstance(facts, dict):
        return {(name, *path) for name, value in facts.items() for path in fields(value)}
    return {()}


@pytest.mark.parametrize("kind", ["match", "tournament"])
def test_exports_keep_the_fields_of_version_1(kind):
    fixture = ROOT / "tests" / "fixtures" / f"{kind}_v1"
    old = json.loads(fixture.with_suffix(".json").read_text())
    if kind == "match":
        result = skull_spiel.match(old["game"], old["bots"], games=old["games"], rows=True)
        rows = result.to_dict()["rows"]
        assert [(row["deal"], row["side"]) for row in rows] == [
            (row["deal"], row["side"]) for row in old["rows"]
        ]
    else:
        result = skull_spiel.tournament(old["game"], dict.fromkeys("ab", "random"), games=8)
    result.to_json("new.json")
    result.to_csv("new.csv")
    assert fields(old) <= fields(json.loads(Path("new.json").read_text()))
    assert list(pd.read_csv("new.csv")) == list(pd.read_csv(fixture.with_suffix(".csv")))
