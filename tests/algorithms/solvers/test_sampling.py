"""The sampling solvers and the lower bound."""

import statistics

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.compiled_game import engine_of
from skull_spiel.algorithms.solvers import line as lines
from skull_spiel.algorithms.solvers.keys import key_of
from tests.games.every_game import FULL_SIZE, TINY
from tests.support import random_states

SAMPLERS = ["external_mccfr", "outcome_mccfr"]


@pytest.mark.parametrize("name", FULL_SIZE)
def test_compiled_keys_equal_the_keys_of_the_strings(name):
    game = pyspiel.load_game(name)
    engine, states = engine_of(game), list(random_states(game, 0))
    line = lines.new_line(engine)
    lines.begin(engine.record, line)
    for state, action in zip(states, states[-1].history(), strict=False):
        if state.is_player_node():
            for recall, text in (
                (True, state.information_state_string),
                (False, state.observation_string),
            ):
                assert lines.key_at(engine.record, line, 0, recall, 3) == key_of(text(), 3)
        lines.play(engine.record, line, 0, action)


@pytest.mark.parametrize(
    ("algorithm", "peer_class", "iterations"),
    [
        ("external_mccfr", pyspiel.ExternalSamplingMCCFRSolver, 1000),
        ("outcome_mccfr", pyspiel.OutcomeSamplingMCCFRSolver, 8000),
    ],
)
def test_they_converge_as_fast_as_openspiels_do(algorithm, peer_class, iterations):
    game = pyspiel.load_game("mini_tichu(players=2,ranks=3,suits=2,hand_size=2)")

    def peer(seed):
        solver = peer_class(game, seed=seed)
        for _ in range(iterations):
            solver.run_iteration()
        return pyspiel.nash_conv(game, solver.average_policy(), True) / 2

    ours = [skull_spiel.solve(game, algorithm, iterations=iterations, seed=s) for s in range(15)]
    expected = statistics.median(map(peer, range(15)))
    assert statistics.median(run.exploitability for run in ours) < 1.2 * expected


@pytest.mark.parametrize("key", ["information_state", "observation"])
@pytest.mark.parametrize("algorithm", SAMPLERS)
def test_the_average_keeps_learning_where_the_opponent_has_stopped_going(algorithm, key):
    game = "skull_roses(wins=1,max_rounds=1)"
    for seed in range(3):
        solution = skull_spiel.solve(game, algorithm, key=key, iterations=100_000, seed=seed)
        assert solution.exploitability < 0.02  # a frozen average stays above 0.1


@pytest.mark.parametrize("key", ["information_state", "observation"])
@pytest.mark.parametrize("algorithm", SAMPLERS)
def test_the_stated_exploitability_is_openspiels(algorithm, key):
    from open_spiel.python.algorithms import exploitability

    solution = skull_spiel.solve("tiny_skull_roses", algorithm, key=key, iterations=3000)
    expected = exploitability.nash_conv(solution.game, solution.policy, use_cpp_br=True) / 2
    assert solution.exploitability == pytest.approx(expected, abs=1e-9)
    assert ("no convergence guarantee" in str(solution)) == (key == "observation")


def test_a_large_game_just_works_and_says_how():
    solution = skull_spiel.solve("skull_roses(players=3)", iterations=50_000)
    assert (solution.algorithm, solution.key) == ("outcome_mccfr", "observation")
    assert solution.exploitability is None
    assert 0.01 < solution.unvisited.low < solution.unvisited.high < 0.99
    assert skull_spiel.match(solution.game, [solution.policy, "random"]).mean_return.low > 0


def test_a_time_limit_works_inside_an_iteration():
    solution = skull_spiel.solve("truco", "external_mccfr", seconds=0.05)
    assert (solution.iterations, solution.ends_mid_iteration) == (0, True)
    assert len(solution.policy.rows.keys) > 0


@pytest.mark.parametrize("algorithm", SAMPLERS)
def test_a_memory_limit_keeps_what_was_learned(algorithm):
    with pytest.warns(RuntimeWarning, match="stopped by memory"):
        solution = skull_spiel.solve("truco", algorithm, iterations=10**9, memory_mb=20)
    assert solution.stopped_by == "memory"
    assert 1000 < len(solution.policy.rows.keys) < 10**6


def test_very_long_games_do_not_overflow():
    solution = skull_spiel.solve("skull_roses(players=12)", "outcome_mccfr", iterations=20)
    assert np.isfinite(solution.policy.rows.probabilities).all()


def test_other_games_are_sent_to_openspiels_solvers():
    with pytest.raises(ValueError, match="openspiel_outcome_mccfr"):
        skull_spiel.solve("kuhn_poker", "outcome_mccfr")


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize("name", TINY)
def test_the_bound_finds_nine_tenths_of_the_uniform_policys_figure(name):
    exact = skull_spiel.exploitability(name, pyspiel.UniformPolicy())
    bound = skull_spiel.exploitability_lower_bound(name, "random", iterations=150)
    assert 0.9 * exact <= bound.mean <= exact + width(bound)
    assert "Lower bound" in str(bound)


@pytest.mark.parametrize("name", ["tiny_skull_roses", "tiny_truco", "tiny_hanafuda"])
def test_the_bound_finds_nothing_in_an_equilibrium(name):
    """A responder that peeked would."""
    solution = skull_spiel.solve(name)
    bound = skull_spiel.exploitability_lower_bound(name, solution.policy, iterations=40)
    assert bound.mean <= solution.exploitability + width(bound)


def test_the_search_gains_where_nothing_comes_up_twice():
    bound = skull_spiel.exploitability_lower_bound("mini_tichu", "random", iterations=100)
    assert "searched" in bound.responses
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
    timed = skull_spiel.exploitability_lower_bound("skull_roses", "random", seconds=0.2, seed=2)
    options = {"iterations": timed.iterations, "seed": 2}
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
        "tiny_truco", "mcts(simulations=50)", iterations=2
    )
    assert "does not show that none can" in str(found)
    assert "sees hidden cards" in str(found)
