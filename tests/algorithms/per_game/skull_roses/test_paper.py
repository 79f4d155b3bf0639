import json

import numpy as np
import pytest

from skull_spiel.algorithms.per_game.skull_roses.size_bounds import SkullBounds, exponent
from skull_spiel.algorithms.reporting.results import as_json
from skull_spiel.reproduce.report import Effort
from skull_spiel.reproduce.skull_roses import reproduce


def test_the_tables():
    report = reproduce(Effort(scale=0.02))
    bounds, play, _ = (section.table for section in report.sections)
    assert list(bounds["by the lemmas"]) == [9, 12, 16, 19, 23, 26, 29, 33, 36, 39, 43]
    assert list(bounds["combined"]) == [9, 13, 17, 21, 24, 28, 32, 35, 39, 43, 46]
    stated = [51, 177, 397, 721, 1158, 1714, 2396, 3208, 4154, 5239, 6466]
    assert list(bounds["as stated"]) == stated
    repaired = [66, 226, 506, 919, 1475, 2181, 3044, 4069, 5262, 6627, 8169]
    assert list(bounds["repaired"]) == repaired
    for column, references in (
        ("length", (24.846307, 54.427904, 203.85, 422.42, 700.72)),
        ("branching", (2.275699, 2.341115, 2.7086, 3.0610, 3.3539)),
    ):
        for found, reference in zip(play[column], references, strict=True):
            assert abs(found.mean - reference) < found.high - found.low
    assert "2858" in str(report)
    assert json.loads(as_json(report.to_dict()))["sections"][1]["rows"][0]["length"]["low"] > 24


def test_bounds_are_exact_for_any_size():
    assert SkullBounds(2, 2, 2, 1).tree_as_stated == 16384**10
    assert SkullBounds(np.int64(12)).tree_repaired == SkullBounds(12).tree_repaired
    assert [exponent(number) for number in (1, 10**500, 10**500 + 1)] == [0, 500, 501]
    with pytest.raises(ValueError, match="players"):
        SkullBounds(1)
