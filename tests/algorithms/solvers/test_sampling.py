"""The sampling solvers and the lower bound."""

import statistics

import numpy as np
import pyspiel
import pytest

import skull_spiel

SAMPLERS = ["external_mccfr", "outcome_mccfr"]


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
