"""Random matches that github.com/baixada-cards/truco-engine played."""

import skull_spiel
from tests.support import recorded


def test_every_recorded_match_replays_to_its_result():
    """A record has no scores, but a wrong one would move a mão de onze or the match's end."""
    rows = recorded("paulista_matches.jsonl")
    assert len(rows) == 100
    for row in rows:
        state = skull_spiel.replay(row["game"], row["actions"])
        assert state.is_terminal(), row
        assert state.returns() == row["returns"], row
        score = state.to_dict()["score"]
        assert score[row["returns"].index(1)] == 12 > min(score), row
