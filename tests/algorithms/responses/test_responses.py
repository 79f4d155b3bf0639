"""The luck of a response's games, the choice among responses, and adding one."""

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.parallel.jobs import Job
from skull_spiel.algorithms.parallel.workers import run_tasks
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.responses import harness, luck
from skull_spiel.algorithms.responses.harness import Candidate, Task, best_by_side
from skull_spiel.algorithms.responses.opponent import Opponent
from skull_spiel.algorithms.responses.response import Response
from skull_spiel.algorithms.responses.search import SearchResponse
from skull_spiel.algorithms.statistics.estimates import Tally
from skull_spiel.api.bots import enter
from tests.networks import Linear

SEATS = np.eye(2, dtype=bool)


class Folds(Response):
    spec = name = "folds"
    is_slow = True

    @staticmethod
    def suits(opponent):
        return False

    def __call__(self, batch, rows):
        return np.full(len(rows), 40)


def played(policy, games, kind=SearchResponse):
    """Returns, and scores without luck."""
    candidate = Candidate(kind(Opponent(Entrant(policy.game, policy), 0), SEATS, 0))
    won, lucky = np.hstack([candidate.play(Task(0, number, 0, 1))[:2] for number in range(games)])
    return won, won - lucky


@pytest.mark.parametrize(
    ("name", "games"),
    [
        ("tiny_truco", 300),
        pytest.param("tiny_truco(max_hands=0,target=5,payoff=win)", 1000, marks=pytest.mark.slow),
    ],
)
def test_the_luck_is_nothing_on_average(name, games):
    returns, scores = played(skull_spiel.TensorPolicy(name, Linear(), "position"), games)
    error = (returns - scores).std() / games**0.5
    assert returns.mean() > 6 * error, "there is a gain that could be lost"
    assert scores.mean() == pytest.approx(returns.mean(), abs=3 * error)


def test_most_of_a_good_policys_variance_is_luck():
    returns, scores = played(skull_spiel.solve("tiny_truco", iterations=100).policy, 60)
    assert scores.var() < returns.var() / 2


def test_the_score_of_a_known_response_has_its_exact_value(monkeypatch):
    """The values of later scores are nonsense here, which must not matter."""
    game = pyspiel.load_game(
        "tiny_truco(deck=1e_7o_3e_3b_12c_7c,top_value=1,fold=true,max_hands=2)"
    )

    def nonsense(batch, rows):
        return np.tile([1.5, -1.5], (len(rows), 1))

    monkeypatch.setattr(luck, "values_under", lambda policy: nonsense)
    returns, scores = played(KeyedPolicy(game), 300, Folds)
    # It folds the first hand, and the second unless the opponent has folded first.
    exact = -1 + (1 / 4 - 3 / 4)
    assert returns.mean() == pytest.approx(exact, abs=3 * returns.std() / 300**0.5)
    assert scores.mean() == pytest.approx(exact, abs=3 * scores.std() / 300**0.5)


@pytest.mark.slow
def test_workers_give_the_same_games():
    game = pyspiel.load_game("truco(target=4)")
    candidate = Candidate(SearchResponse(Opponent(enter(game, "random"), 0), SEATS, 0))
    tasks = [Task(0, number, number % 2, 1) for number in range(6)]
    here, there = (list(run_tasks(Job(candidate.play, [game]), tasks, count)) for count in (1, 2))
    assert here == there


def test_a_new_kind_of_response_needs_only_its_moves(monkeypatch):
    class Last(Response):
        spec = name = "last"
        suits = staticmethod(lambda opponent: False)

        def __call__(self, batch, rows):
            return batch.legal[rows].cumsum(axis=1).argmax(axis=1)

    monkeypatch.setattr(harness, "KINDS", [*harness.KINDS, Last])
    game = pyspiel.load_game("tiny_skull_roses")
    bound = skull_spiel.exploitability_lower_bound(game, "random", iterations=3, response="last")
    last = pyspiel.PreferredActionPolicy(list(range(game.num_distinct_actions()))[::-1])
    policies = [last, pyspiel.UniformPolicy()]
    exact = pyspiel.expected_returns(game.new_initial_state(), policies, -1, False)[0]
    assert bound.responses == ("last", "last")
    assert bound.returns[0].low < exact < bound.returns[0].high < exact + 0.1


def tally(mean, count):
    return Tally(count, mean * count, count * (1 + mean**2))


def test_a_seat_with_many_games_picks_its_own_best():
    first, second = [tally(0.3, 1e5), tally(0.1, 1e5)], [tally(0.2, 1e5), tally(0.15, 1e5)]
    assert best_by_side([first, second], 2) == [0, 1]


def test_a_seat_with_few_games_goes_by_all_seats():
    steady, noisy = [tally(0.1, 1e5)] * 2, [tally(0.9, 30), tally(0.0, 30)]
    assert best_by_side([steady, noisy], 2) == [1, 1]
    assert best_by_side([steady, [tally(0.12, 30)] * 2], 2) == [0, 0]


def test_two_games_that_end_alike_are_not_taken_as_exact():
    two_wins, two_losses = Tally(2, 2, 2), Tally(2, -2, 2)
    assert best_by_side([[tally(-0.05, 30)] * 2, [two_wins, two_losses]], 2) == [0, 0]
