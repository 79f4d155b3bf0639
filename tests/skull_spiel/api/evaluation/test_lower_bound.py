import itertools
from dataclasses import replace

import pyspiel
import pytest
from open_spiel.python.policy import Policy

import skull_spiel
from skull_spiel.algorithms.responses.tabular import TabularResponse
from tests.games.every_game import TINY
from tests.support import mostly_slow

SAMPLERS = ["external_mccfr", "outcome_mccfr"]


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize("name", mostly_slow(TINY[::-1], quick=1))
def test_the_bound_finds_nine_tenths_of_the_uniform_policys_figure(name):
    exact = skull_spiel.exploitability(name, pyspiel.UniformPolicy())
    bound = skull_spiel.exploitability_lower_bound(
        name, "random", iterations=150, response="tabular"
    )
    assert 0.9 * exact <= bound.mean <= exact + width(bound)
    assert "Lower bound" in str(bound)


@pytest.mark.parametrize("name", ["tiny_skull_roses", "tiny_truco", "tiny_hanafuda"])
def test_the_bound_finds_nothing_in_an_equilibrium(name):
    """A responder that peeked would."""
    solution = skull_spiel.solve(name)
    bound = skull_spiel.exploitability_lower_bound(
        name, solution.policy, iterations=40, response="tabular"
    )
    assert bound.mean <= solution.exploitability + width(bound)


@pytest.mark.slow
def test_the_search_gains_where_nothing_comes_up_twice():
    bound = skull_spiel.exploitability_lower_bound(
        "mini_tichu", "random", iterations=12, response="search", teams=False
    )
    assert set(bound.responses) == {"searched"}
    assert bound.low > 0
    assert "its partner keeps to the policy" in str(bound)


def test_a_bot_in_python_is_exploited_like_its_policy():
    class Cautious(pyspiel.Bot):
        def __init__(self, game, player, seed):
            super().__init__()

        def step(self, state):
            return state.legal_actions()[0]

    bound = skull_spiel.exploitability_lower_bound("tiny_skull_roses", Cautious, iterations=30)
    exact = skull_spiel.exploitability(
        "tiny_skull_roses", pyspiel.PreferredActionPolicy(list(range(20)))
    )
    assert 0.9 * exact <= bound.mean <= exact + width(bound)


def test_a_timed_bound_reports_the_count_that_repeats_it():
    timed = skull_spiel.exploitability_lower_bound(
        "skull_roses", "random", seconds=0.2, seed=2, response="tabular"
    )
    options = {"iterations": timed.iterations, "seed": 2, "response": "tabular"}
    assert skull_spiel.exploitability_lower_bound("skull_roses", "random", **options) == timed


def test_the_bound_keeps_each_seats_own_policy():
    game = "tiny_skull_roses"
    solved = skull_spiel.solve(game, iterations=2000).policy

    def weak_starter(game, player, seed):
        return skull_spiel.make_bot(solved if player else "random", game, player, seed)

    bound = skull_spiel.exploitability_lower_bound(game, weak_starter, iterations=40)
    assert bound.returns[0].low < skull_spiel.best_response(game, solved, 0).value
    assert bound.returns[1].low > 0.2


def test_a_bound_that_found_nothing_says_so_and_names_a_peeking_bot():
    found = skull_spiel.exploitability_lower_bound(
        "tiny_truco", "mcts(simulations=50,peek=true)", iterations=2
    )
    assert "does not show that none can" in str(found)
    assert "sees hidden cards" in str(found)
    assert "`seconds`" in found.advice
    assert found.high > found.low == 0


class Forwarding(Policy):
    def __init__(self, policy):
        super().__init__(policy.game, policy.player_ids)
        self.action_probabilities = policy.action_probabilities


@pytest.mark.slow
def test_a_python_policy_of_a_large_game_is_exploited():
    policy = skull_spiel.solve("skull_roses", "outcome_mccfr", iterations=100_000).policy
    bound = skull_spiel.exploitability_lower_bound(
        "skull_roses", Forwarding(policy), iterations=200
    )
    assert bound.low > 0.3
    assert not bound.advice


def test_ctrl_c_keeps_the_iterations_so_far(monkeypatch):
    expected = skull_spiel.exploitability_lower_bound(
        "tiny_truco", "random", iterations=4, response="tabular"
    )
    counts = itertools.count()
    iterate = TabularResponse.train

    def iterate_until_ctrl_c(trial):
        if next(counts) == 4:
            raise KeyboardInterrupt
        iterate(trial)

    monkeypatch.setattr(TabularResponse, "train", iterate_until_ctrl_c)
    with pytest.warns(RuntimeWarning, match="stopped by interrupt after 4 iterations"):
        stopped = skull_spiel.exploitability_lower_bound(
            "tiny_truco", "random", iterations=1e2, response="tabular"
        )
    assert stopped == replace(expected, stopped_by="interrupt")


def test_responses_that_all_lost_are_called_too_weak():
    options = {"iterations": 1, "response": "tabular"}
    found = skull_spiel.exploitability_lower_bound("truco", "network", **options)
    assert found.mean == 0
    assert "too weak to gain" in found.advice
    assert not {"equilibrium", "`certificate`", "`exploitability`"} & {*str(found).split()}


@pytest.mark.parametrize("response", ["search", "tabular"])
def test_a_bot_without_probabilities_is_modelled(response):
    def first_action(game, player, seed):
        return skull_spiel.make_bot(pyspiel.PreferredActionPolicy(list(range(20))), game, player)

    options = {"iterations": 20, "response": response}
    assert (
        skull_spiel.exploitability_lower_bound("tiny_skull_roses", first_action, **options).low
        > 0.3
    )


@pytest.mark.slow
@pytest.mark.parametrize("response", ["search", "tabular"])
def test_the_low_end_seldom_passes_the_exact_figure(response):
    """Against random play both all but find the best response, so the bound has no slack."""
    game = "tiny_truco(cards=1,top_value=2)"
    exact = skull_spiel.exploitability(game, pyspiel.UniformPolicy())
    options = {"iterations": 6, "response": response}
    bounds = [
        skull_spiel.exploitability_lower_bound(game, "random", seed=seed, **options)
        for seed in range(40)
    ]
    assert sum(bound.low > exact for bound in bounds) <= 2
    assert sum(bound.mean for bound in bounds) / len(bounds) > 0.9 * exact


@pytest.mark.slow
def test_the_search_finds_nothing_in_an_equilibrium():
    """One that peeked would."""
    policy = skull_spiel.solve("tiny_truco").policy
    bound = skull_spiel.exploitability_lower_bound(
        "tiny_truco", policy, iterations=40, response="search"
    )
    assert bound.low == 0 and bound.high < 0.3


@pytest.mark.slow
def test_nothing_is_found_in_the_shipped_equilibrium():
    bound = skull_spiel.exploitability_lower_bound(
        "skull_roses", "skull_equilibrium", iterations=30, response="tabular"
    )
    assert bound.low == 0 and bound.high < 0.2


def test_the_default_is_exact_where_that_can_be_had():
    solution = skull_spiel.solve("tiny_truco(top_value=4)", "dcfr", iterations=25)
    for policy in solution.policy, Forwarding(solution.policy):
        bound = skull_spiel.exploitability_lower_bound(solution.game, policy)
        assert bound.low == bound.mean == bound.high == pytest.approx(solution.exploitability)
    assert "(exact)" in str(bound)


@pytest.mark.slow
def test_the_default_is_a_certificates_low_end():
    bound = skull_spiel.exploitability_lower_bound("skull_roses", "skull_equilibrium")
    proven = skull_spiel.certificate(
        "skull_roses", skull_spiel.make_bot("skull_equilibrium", "skull_roses", 0).policy
    )
    assert (bound.low, bound.high, bound.games) == (proven.low, proven.high, 0)
