import pyspiel
import pytest

from skull_spiel.algorithms.profiles.play import random_play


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
