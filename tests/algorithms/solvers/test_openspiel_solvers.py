import gc
import random
import re
import statistics
from functools import partial

import pyspiel
import pytest
from open_spiel.python.algorithms import exploitability

import skull_spiel

ALGORITHMS = {
    "openspiel_cfr": 200,
    "openspiel_cfr_plus": 200,
    "openspiel_external_mccfr": 5_000,
    "openspiel_outcome_mccfr": 20_000,
}
PEERS = {
    "openspiel_cfr": pyspiel.CFRSolver,
    "openspiel_cfr_plus": pyspiel.CFRPlusSolver,
    "openspiel_external_mccfr": partial(pyspiel.ExternalSamplingMCCFRSolver, seed=0),
    "openspiel_outcome_mccfr": partial(pyspiel.OutcomeSamplingMCCFRSolver, seed=0),
}


@pytest.mark.parametrize(("algorithm", "iterations"), ALGORITHMS.items())
def test_the_policy_outlives_its_solver_and_has_the_stated_worth(algorithm, iterations):
    solution = skull_spiel.solve("kuhn_poker", algorithm, iterations=iterations)
    gc.collect()
    assert solution.iterations == solution.curve.iterations.iloc[-1] == iterations
    assert solution.value[0] == pytest.approx(-1 / 18, abs=0.01)
    measured = exploitability.exploitability(solution.game, solution.policy)
    assert solution.exploitability == pytest.approx(measured, abs=1e-9)
    peer = PEERS[algorithm](solution.game)
    for _ in range(iterations):
        (getattr(peer, "run_iteration", None) or peer.evaluate_and_update_policy)()
    assert measured == pytest.approx(
        pyspiel.nash_conv(solution.game, peer.average_policy(), True) / 2
    )


def test_a_timed_run_reports_the_count_that_repeats_it():
    timed = skull_spiel.solve("kuhn_poker", "openspiel_outcome_mccfr", seconds=0.1, seed=4)
    again = skull_spiel.solve("kuhn_poker", timed.algorithm, iterations=timed.iterations, seed=4)
    assert (timed.stopped_by, timed.exploitability) == ("seconds", again.exploitability)


def test_a_target_stops_the_run():
    solution = skull_spiel.solve("tiny_skull_roses", "openspiel_cfr_plus", target=0.2)
    assert solution.stopped_by == "target"
    assert solution.exploitability <= 0.2 < solution.curve.exploitability.iloc[-2]


def test_a_large_game_gets_a_sampled_value():
    solution = skull_spiel.solve("skull_roses", "openspiel_outcome_mccfr", iterations=10)
    assert solution.exploitability is None
    rng, returns = random.Random(1), []
    for _ in range(1000):
        state = solution.game.new_initial_state()
        while not state.is_terminal():
            is_chance = state.is_chance_node()
            odds = dict(state.chance_outcomes()) if is_chance else solution.policy(state)
            state.apply_action(rng.choices(list(odds), odds.values())[0])
        returns.append(state.returns()[0])
    # Three standard errors of the difference.
    assert solution.value[0] == pytest.approx(statistics.mean(returns), abs=0.1)
    assert solution.sampled_value[0].high - solution.value[0] == pytest.approx(0.03, abs=0.005)
    assert "value (sampled)" in str(solution)


@pytest.mark.parametrize("algorithm", ["openspiel_cfr", "openspiel_cfr_plus"])
def test_a_large_tree_is_refused_with_its_size(algorithm):
    with pytest.raises(ValueError, match=r"tiny_skull_roses.*outcome_mccfr") as error:
        skull_spiel.solve("skull_roses", algorithm)
    # The terminal histories alone number 1.2e20.
    assert 1e19 < float(re.search(r"estimated (\S+)\. ", str(error.value))[1]) < 1e22


def test_a_large_iteration_is_refused():
    with pytest.raises(ValueError, match=r"one iteration would visit an estimated.*outcome_mccfr"):
        skull_spiel.solve("skull_roses", "openspiel_external_mccfr")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"algorithm": "magic"}, "algorithm must be one of"),
        ({"iterations": 0}, "iterations"),
        ({"iterations": 2.5}, "iterations"),
        ({"seconds": float("nan")}, "seconds"),
        ({"target": -1}, "target"),
        ({"key": "hunch"}, "key must be one of"),
        ({"algorithm": "openspiel_cfr", "key": "observation"}, "needs external_mccfr"),
        ({"algorithm": "openspiel_cfr_plus", "checkpoint": "run.npz"}, "cannot resume"),
    ],
)
def test_bad_requests_are_refused_by_name(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.solve(pyspiel.load_game("kuhn_poker"), **arguments)
