"""The searched response's score, and the choice among responses."""

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.evaluation.responses import search, searcher
from skull_spiel.algorithms.evaluation.responses.opponent_model import OpponentModel
from skull_spiel.algorithms.evaluation.responses.response import best_by_seat
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.runtime.keys import BY_OBSERVATION
from skull_spiel.algorithms.statistics.estimates import Tally
from skull_spiel.api.bots import enter
from tests.networks import Linear


def played(policy, games):
    """Returns, and scores without luck."""
    own, rng = searcher.Searcher(policy, is_exact=True), np.random.default_rng(0)
    won, luck = np.array([own.play(0, policy.play, rng) for _ in range(games)]).T
    return won, won - luck


@pytest.mark.parametrize(
    ("name", "games"),
    [
        ("tiny_truco", 300),
        pytest.param("tiny_truco(max_hands=0,target=5,payoff=win)", 1000, marks=pytest.mark.slow),
    ],
)
def test_the_luck_is_nothing_on_average(name, games, monkeypatch):
    monkeypatch.setattr(searcher, "NODES", 300)
    returns, scores = played(skull_spiel.TensorPolicy(name, Linear(), "position"), games)
    error = (returns - scores).std() / games**0.5
    assert returns.mean() > 6 * error, "there is a gain that could be lost"
    assert scores.mean() == pytest.approx(returns.mean(), abs=3 * error)


def test_most_of_a_good_policys_variance_is_luck(monkeypatch):
    monkeypatch.setattr(searcher, "NODES", 300)
    returns, scores = played(skull_spiel.solve("tiny_truco", iterations=100).policy, 60)
    assert scores.var() < returns.var() / 2


def test_the_score_of_a_known_response_has_its_exact_value(monkeypatch):
    """The values of later scores are nonsense here, which must not matter."""
    game = pyspiel.load_game(
        "tiny_truco(deck=1e_7o_3e_3b_12c_7c,top_value=1,fold=true,max_hands=2)"
    )

    def fold(own, rng):
        return 40

    def nonsense(batch, rows):
        return np.tile([1.5, -1.5], (len(rows), 1))

    monkeypatch.setattr(searcher.Searcher, "_search", fold)
    monkeypatch.setattr(searcher.Searcher, "_guess", staticmethod(nonsense))
    returns, scores = played(KeyedPolicy(game), 300)
    # It folds the first hand, and the second unless the opponent has folded first.
    exact = -1 + (1 / 4 - 3 / 4)
    assert returns.mean() == pytest.approx(exact, abs=3 * returns.std() / 300**0.5)
    assert scores.mean() == pytest.approx(exact, abs=3 * scores.std() / 300**0.5)


@pytest.mark.slow
def test_workers_give_the_same_games(monkeypatch):
    game, run_tasks, found = pyspiel.load_game("truco(target=4)"), search.run_tasks, []
    for count in (1, 2):
        monkeypatch.setattr(
            search, "run_tasks", lambda job, tasks, _, n=count: run_tasks(job, tasks, n)
        )
        response = search.SearchResponse(enter(game, "random"), 0, OpponentModel(BY_OBSERVATION))
        response.iterate()
        response.score(tallies := {0: Tally(), 1: Tally()})
        found.append(tallies)
    assert found[0] == found[1]


def tally(mean, count):
    return Tally(count, mean * count, count * (1 + mean**2))


def test_a_seat_with_many_games_picks_its_own_best():
    first, second = [tally(0.3, 1e5), tally(0.1, 1e5)], [tally(0.2, 1e5), tally(0.15, 1e5)]
    assert best_by_seat([first, second], 2) == [0, 1]


def test_a_seat_with_few_games_goes_by_all_seats():
    steady, noisy = [tally(0.1, 1e5)] * 2, [tally(0.9, 30), tally(0.0, 30)]
    assert best_by_seat([steady, noisy], 2) == [1, 1]
    assert best_by_seat([steady, [tally(0.12, 30)] * 2], 2) == [0, 0]


def test_two_games_that_end_alike_are_not_taken_as_exact():
    two_wins, two_losses = Tally(2, 2, 2), Tally(2, -2, 2)
    assert best_by_seat([[tally(-0.05, 30)] * 2, [two_wins, two_losses]], 2) == [0, 0]
