import json

import pytest

from skull_spiel.algorithms.reporting.results import as_json
from skull_spiel.reproduce import piskvorky
from skull_spiel.reproduce.report import Effort


def test_report(monkeypatch):
    monkeypatch.setattr(piskvorky, "LARGEST_TREE", 100)
    monkeypatch.setattr(piskvorky, "ALPHA_BETA", "alpha_beta(depth=2)")
    monkeypatch.setattr(piskvorky, "DEPTH", 3)
    report = piskvorky.reproduce(Effort(workers=1, scale=0.01))
    wins, moves, _, nodes, positions = (section.table for section in report.sections)

    assert "172 of 200" in str(report)
    scores = [list(map(int, text.split()[0].split("-"))) for text in wins["ours"][:4]]
    assert list(map(sum, scores)) == [4] * 4
    assert set(wins["ours"][4:]) == {"not run"}
    # The first player makes one move more in the games that they win, and only in those.
    for index, (won, _, lost) in enumerate(scores):
        alpha_beta, mcts = moves["ours"][2 * index : 2 * index + 2]
        assert 4 * (alpha_beta.mean - mcts.mean) == (-lost if index % 2 else won)
    assert nodes.set_index("search")["to solve tiny_piskvorky"]["minimax"] == "23013"
    means = nodes.set_index("search")["to look 3 ahead"].str.split().str[0]
    ratio = nodes.set_index("search")["over alpha_beta"]["scout"].mean
    assert ratio == pytest.approx(int(means["scout"]) / int(means["alpha_beta"]), abs=1e-3)
    assert positions["depth first"].sum() == 138_538
    assert len(json.loads(as_json(report.to_dict()))["sections"]) == 5
