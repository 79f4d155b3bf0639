"""The sampling solvers and the lower bound."""

import random
import statistics

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.runtime.keys import key_of
from tests.support import random_action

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
@pytest.mark.parametrize(
    ("iterations", "summary"),
    # Outcome sampling has a long tail: after 100,000 iterations its median is under 0.0005, but
    # about one seed in eight is still above 0.005. Later, every seed must pass.
    [(100_000, statistics.median), pytest.param(2_000_000, max, marks=pytest.mark.slow)],
)
def test_the_average_keeps_learning_where_the_opponent_has_stopped_going(
    algorithm, key, iterations, summary
):
    game = "skull_roses(wins=1,max_rounds=1)"
    runs = [
        skull_spiel.solve(game, algorithm, key=key, iterations=iterations, seed=s) for s in range(3)
    ]
    assert summary(run.exploitability for run in runs) < 0.005
    assert max(run.exploitability for run in runs) < 0.02  # a frozen average stays above 0.1


@pytest.mark.parametrize("key", ["information_state", "observation"])
@pytest.mark.parametrize("algorithm", SAMPLERS)
def test_the_stated_exploitability_is_openspiels(algorithm, key):
    from open_spiel.python.algorithms import exploitability

    solution = skull_spiel.solve("tiny_skull_roses", algorithm, key=key, iterations=3000)
    expected = exploitability.nash_conv(solution.game, solution.policy, use_cpp_br=True) / 2
    assert solution.exploitability == pytest.approx(expected, abs=1e-9)
    assert ("no convergence guarantee" in str(solution)) == (key == "observation")


@pytest.mark.parametrize("algorithm", ["outcome_mccfr", "openspiel_outcome_mccfr"])
def test_exploration_changes_the_samples_and_not_the_answer(algorithm):
    game = "mini_tichu(players=2,ranks=3,suits=2,hand_size=2)"
    start = skull_spiel.exploitability(game, pyspiel.UniformPolicy())
    specs = [f"{algorithm}(exploration={share})" for share in (0.2, 0.6, 1)]
    found = {skull_spiel.solve(game, spec, iterations=8000).exploitability for spec in specs}
    assert len(found) == len(specs)
    assert max(found) < start / 5
    for share in (0, 1.5, "nan"):
        with pytest.raises(ValueError, match="exploration must be above 0 and at most 1"):
            skull_spiel.solve(game, f"{algorithm}(exploration={share})")


@pytest.mark.slow
def test_a_key_picks_the_sampler_for_a_large_game():
    solution = skull_spiel.solve("skull_roses(players=3)", key="observation", iterations=50_000)
    assert (solution.algorithm, solution.key) == ("outcome_mccfr", "observation")
    assert solution.exploitability is None
    # The same share, counted through OpenSpiel's interface.
    rng, known, lacked = random.Random(0), set(solution.policy.rows.keys.tolist()), []
    for _ in range(200):
        state = solution.game.new_initial_state()
        while not state.is_terminal():
            actions = state.legal_actions()
            if state.is_chance_node():
                state.apply_action(random_action(state, rng))
                continue
            if len(actions) > 1:
                lacked.append(key_of(state.observation_string(), len(actions)) not in known)
            chances = solution.policy.action_probabilities(state).values()
            state.apply_action(rng.choices(actions, chances)[0])
    assert solution.unvisited.mean == pytest.approx(statistics.mean(lacked), rel=0.25)
    assert skull_spiel.match(solution.game, [solution.policy, "random"]).mean_return.low > 0


def test_a_time_limit_works_inside_an_iteration():
    solution = skull_spiel.solve("mini_tichu", "external_mccfr", seconds=0.05)
    assert (solution.iterations, solution.ends_mid_iteration) == (0, True)
    assert len(solution.policy.rows.keys) > 0


@pytest.mark.parametrize("algorithm", SAMPLERS)
def test_a_memory_limit_keeps_what_was_learned(algorithm):
    with pytest.warns(RuntimeWarning, match="stopped by memory"):
        solution = skull_spiel.solve("truco", algorithm, iterations=10**9, memory_mb=20)
    assert solution.stopped_by == "memory"
    assert solution.iterations > 0
    # It may have stopped inside the next iteration, in which it only adds states.
    unlimited = skull_spiel.solve("truco", algorithm, iterations=solution.iterations)
    assert np.isin(unlimited.policy.rows.keys, solution.policy.rows.keys).all()
    # The table gets half of the memory and grows by doubling. The policy is a part of the table.
    assert 20e6 / 50 < sum(array.nbytes for array in solution.policy.rows) < 20e6 / 2


@pytest.mark.slow
def test_very_long_games_do_not_overflow():
    solution = skull_spiel.solve("skull_roses(players=12)", "outcome_mccfr", iterations=20)
    _, starts, chances = solution.policy.rows
    assert len(starts) > 1000
    assert np.add.reduceat(chances, np.sort(starts)) == pytest.approx(1)


def test_other_games_are_sent_to_openspiels_solvers():
    with pytest.raises(ValueError, match="openspiel_outcome_mccfr"):
        skull_spiel.solve("kuhn_poker", "outcome_mccfr")
