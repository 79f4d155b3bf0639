"""The benchmark's floors decide its exit status."""

import sys

import pytest

from scripts.benchmarks import __main__ as benchmark
from scripts.benchmarks.harness import Outcome, Row


def test_every_row_has_a_usual_figure():
    assert [row.name for row in benchmark.all_rows()] == list(benchmark.usual_figures())


@pytest.mark.parametrize(
    ("outcome", "verdict", "status"),
    [
        (Outcome("", 8.1, is_met=False), "short", 0),
        (Outcome("", 7.9, is_met=True), "FAILED", 1),
        (Outcome("", 12.4, is_met=True, is_cost=True), "met", 0),
        (Outcome("", 12.6, is_cost=True), "FAILED", 1),
        (Outcome("", float("nan")), "FAILED", 1),
        (Outcome("the peer is not installed"), "row:", 0),
    ],
)
def test_only_a_row_below_its_floor_fails(outcome, verdict, status, monkeypatch, capsys):
    monkeypatch.setattr(benchmark, "all_rows", lambda: [Row("row", lambda: outcome)])
    monkeypatch.setattr(benchmark, "usual_figures", lambda: {"row": 10})
    monkeypatch.setattr(sys, "argv", ["benchmark"])
    assert benchmark.main() == status
    assert capsys.readouterr().out.splitlines()[-1].split()[0] == verdict
