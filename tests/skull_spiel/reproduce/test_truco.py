"""`skull-spiel reproduce truco`, on small samples."""

import json

import matplotlib.pyplot as plt
import numpy as np
import pytest

from skull_spiel.algorithms.reporting.results import as_json
from skull_spiel.algorithms.statistics.estimates import Tally
from skull_spiel.reproduce import truco
from skull_spiel.reproduce.report import Effort


@pytest.fixture(scope="module")
def report():
    return truco.reproduce(Effort(workers=1, scale=0.01))


def test_the_tables(report):
    counts, record, heat = (section.table for section in report.sections)
    assert counts.published.tolist() == [9880, 560, 29, 64]
    assert counts.ours.tolist() == [9880, 502, 30, 64]
    assert record.matches.tolist() == [200, 400, 16, 16, 16]
    assert [share.mean for share in record["% won"]] == pytest.approx(
        (100 * record.wins / record.matches).tolist()
    )
    assert heat.weakest.iloc[-1].startswith("0.861 to ")
    assert "cannot be compared" in " ".join(str(report).split())
    assert len(json.loads(as_json(report.to_dict()))["sections"]) == 3


def test_the_heat_maps_show_what_was_learned(report):
    figure = report.plot()
    maps = {axes.get_title(): axes.images[0].get_array() for axes in figure.axes if axes.images}
    plt.close(figure)
    before, after = maps["Truco, at the start"], maps["Truco, after 4 matches"]
    assert np.allclose(before + before.T, 1)
    assert f"{(after > before).sum():,} rose" in str(report)
    assert 0 < (after != before).mean() < 0.1


@pytest.mark.parametrize(("rate", "verdict"), [(0.86, "within"), (0.83, "beyond")])
def test_a_disagreement_is_reported(rate, verdict):
    ours = Tally()
    ours.add_many(rate + np.array([-0.01, 0, 0, 0.01]))
    assert f"{verdict} sampling error" in truco._comparison(ours, 400)
