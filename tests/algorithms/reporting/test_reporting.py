"""Bars, tables and figures."""

import io
import itertools
import re
import time

import pandas as pd
import pytest

import skull_spiel
from skull_spiel.algorithms.reporting.progress import LongCall, Progress


def test_a_call_has_one_bar_that_fills_with_time_and_keeps_its_count():
    with LongCall("x" * 200, 1000, "games", seconds=0.2) as call, Progress("inner", 5):
        time.sleep(0.11)
        line = call.line(0.11, 88)
    assert "0 of 1,000 games |█████" in line and line.endswith("inner") and len(line) <= 88


def test_a_bar_shows_during_one_long_step_and_leaves_nothing(monkeypatch):
    monkeypatch.setattr("sys.stderr", screen := io.StringIO())
    screen.isatty = lambda: True
    with LongCall("match", 2, "games"), Progress("search"):
        while "search" not in screen.getvalue():
            time.sleep(0.05)
    *bars, last = screen.getvalue().split("\r\033[K")[1:]
    assert all(bar.startswith("match: 0 of 2") for bar in bars) and not last


@pytest.fixture(scope="module")
def table():
    return skull_spiel.compare(
        ["tiny_skull_roses", "kuhn_poker", "tiny_truco"], random_games=50, search_games=2
    )


def test_a_derived_table_is_a_plain_one(table):
    for derived in (
        table[["histories", "length"]].corr(),
        table.rank(pct=True),
        table.T,
        table[["histories"]],
    ):
        assert type(derived) is pd.DataFrame


def test_a_table_shows_only_columns_that_it_has():
    listed = skull_spiel.solve("tiny_truco", iterations=1).policy.table(reach=True, values=True)
    headings = re.findall(r"<thead>\s*<tr[^>]*>(.*?)</tr>", listed._repr_html_(), re.DOTALL)
    shown = set(re.findall(r"<th>([^<]+)</th>", "".join(headings)))
    assert "reach" in shown and shown <= {*listed.columns}


def test_a_comparison_is_fit_for_a_paper(table):
    figure = skull_spiel.plot_comparison(table)
    figure.savefig(file := io.BytesIO(), format="pdf")
    assert b"Type3" not in file.getvalue() and b"FontFile2" in file.getvalue()
    assert [each.get_text() for each in figure.legends[0].texts][1:] == ["rough guess", "par"]


def test_no_ticks_run_together_and_no_line_hides_another():
    result = skull_spiel.experiment("kuhn_poker", ["cfr", "cfr_plus"], iterations=6)
    for by in "iterations", "seconds":
        figure = result.plot(by)
        figure.draw_without_rendering()
        (axes,) = figure.axes
        least, most = axes.get_xlim()
        labels = [
            each
            for each in axes.get_xticklabels(which="both")
            if least < each.get_position()[0] < most
        ]
        boxes = [each.get_window_extent() for each in labels if each.get_text()]
        assert boxes and not any(
            one.overlaps(other) for one, other in itertools.combinations(boxes, 2)
        )
        assert len({line.get_linestyle() for line in axes.lines}) == 2
