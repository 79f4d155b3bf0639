import numpy as np
import pytest
from scipy import stats

from skull_spiel.algorithms.statistics.estimates import RatioTally, Tally, share_of


def test_intervals_agree_with_scipy():
    values, tally = np.random.default_rng(0).normal(size=12), Tally()
    tally.add_many(values)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (tally.estimate().low, tally.estimate().high) == pytest.approx(tuple(expected))
    expected = stats.binomtest(3, 20).proportion_ci(method="exact")
    assert (share_of(3, 20).low, share_of(3, 20).high) == pytest.approx(tuple(expected))


def test_repeating_each_trial_does_not_narrow_a_proportion():
    once, twice = RatioTally(), RatioTally()
    for success in [0, 1, 1] * 10:
        once.add(success, 1)
        twice.add(2 * success, 2)
    assert twice.proportion().low == pytest.approx(once.proportion().low)
