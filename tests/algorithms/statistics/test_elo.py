import itertools

import numpy as np
import pyspiel
import pytest

from skull_spiel.algorithms.statistics import elo
from skull_spiel.algorithms.statistics.estimates import share_of


@pytest.mark.parametrize("truth", [[-800, 0, 800], [-1500, -1400, 100, 1300, 1500], [-5, 5]])
def test_exact_scores_give_the_true_ratings_however_far_apart(truth):
    pairs = list(itertools.combinations(range(len(truth)), 2))
    shares = [1 / (1 + 10 ** ((truth[second] - truth[first]) / 400)) for first, second in pairs]
    assert elo.fit(pairs, np.array([shares]))[0] == pytest.approx(truth, abs=0.01)


def test_the_fit_is_openspiels_where_that_converges():
    wins = [[0, 70, 40], [30, 0, 55], [60, 45, 0]]
    expected = np.array(pyspiel.elo.compute_ratings_from_matrices(wins))
    found = elo.fit([(0, 1), (0, 2), (1, 2)], np.array([[0.7, 0.4, 0.55]]))[0]
    assert found == pytest.approx(expected - expected.mean(), abs=0.1)


def test_two_bots_gap_has_their_scores_interval():
    score = share_of(70, 100)
    gaps = 2 * elo.ratings({(0, 1): (score, 100)}, seed=0)[:, 0]
    assert 1 / (1 + 10 ** (-gaps / 400)) == pytest.approx([0.7, score.low, score.high], abs=2e-3)


def test_sweeps_are_rated_finitely_and_leave_the_gap_open():
    scores = dict.fromkeys(itertools.combinations(range(8), 2), (share_of(20, 20), 20))
    rating, low, high = elo.ratings(scores, seed=0)
    assert np.isfinite([low, high]).all()
    assert (np.diff(rating) < 0).all()
    assert high[0] > rating[0] + 1000
