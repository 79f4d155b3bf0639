import numpy as np
import pyspiel
import pytest
from scipy import stats

from skull_spiel.algorithms.analysis.estimates import RatioTally, Tally, wilson
from skull_spiel.algorithms.analysis.playouts import random_play
from skull_spiel.algorithms.analysis.tree_estimate import estimate_histories, roughly
from skull_spiel.algorithms.analysis.tree_size import count_histories


def test_intervals_agree_with_scipy():
    values, tally = np.random.default_rng(0).normal(size=12), Tally()
    tally.add_many(values)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (tally.estimate().low, tally.estimate().high) == pytest.approx(tuple(expected))
    expected = stats.binomtest(3, 20).proportion_ci(method="wilson")
    assert (wilson(0.15, 20).low, wilson(0.15, 20).high) == pytest.approx(tuple(expected))


def test_repeating_each_trial_does_not_narrow_a_proportion():
    once, twice = RatioTally(), RatioTally()
    for success in [0, 1, 1] * 10:
        once.add(success, 1)
        twice.add(2 * success, 2)
    assert twice.proportion().low == pytest.approx(once.proportion().low)


@pytest.mark.parametrize(("name", "size"), [("tiny_skull_roses", 8634), ("leduc_poker", 9457)])
def test_counts_and_estimates(name, size):
    game = pyspiel.load_game(name)
    assert count_histories(game, size) == size
    assert count_histories(game, size - 1) is None
    guesses = [estimate_histories(game, seed, effort=0.002) for seed in range(200)]
    assert len(set(guesses)) > 10
    assert np.mean(guesses) == pytest.approx(size, rel=0.1)


def test_counts_beyond_floats_are_printed():
    assert (roughly(8634), roughly(12 * 10**400)) == ("8,634", "1.2e401")


def test_random_play_has_the_exact_length_branching_and_returns():
    found = random_play(pyspiel.load_game("skull_roses(players=3)"), 200_000)
    for estimate, exact in (
        (found.length, 54.427904),
        (found.branching, 2.341115),
        (found.returns[0], 0.002236910),
    ):
        assert abs(estimate.mean - exact) < estimate.high - estimate.low
    assert found.length_deviation == pytest.approx(15.3, abs=0.1)


def test_random_play_of_a_foreign_game():
    found = random_play(pyspiel.load_game("kuhn_poker"), 5000)
    assert (found.length.mean, found.branching.mean) == pytest.approx((2.25, 2), abs=0.02)
    assert found.first_player_edge.mean == pytest.approx(1 / 8, abs=0.06)
