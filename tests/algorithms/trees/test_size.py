import numpy as np
import pyspiel
import pytest

from skull_spiel.algorithms.trees.size import (
    count_histories,
    estimate_histories,
    estimate_size,
    roughly,
)


@pytest.mark.parametrize(("name", "size"), [("tiny_skull_roses", 8634), ("leduc_poker", 9457)])
def test_counts_and_estimates(name, size):
    game = pyspiel.load_game(name)
    assert count_histories(game, size) == size
    assert count_histories(game, size - 1) is None
    guesses = [estimate_histories(game, seed, effort=0.002) for seed in range(200)]
    assert len(set(guesses)) > 10
    assert np.mean(guesses) == pytest.approx(size, rel=0.1)


def test_a_very_uneven_tree_gets_only_a_lower_bound(monkeypatch):
    monkeypatch.setattr("skull_spiel.algorithms.trees.size.COMPILED_MOVES", 20_000)
    size = estimate_size(pyspiel.load_game("truco"), 0)
    assert str(size).startswith("at least ") and size.low < size.mean < size.high == np.inf


def test_counts_beyond_floats_are_printed():
    assert (roughly(8634), roughly(12 * 10**400)) == ("8,634", "1.2e401")
