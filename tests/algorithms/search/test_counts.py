from collections import Counter

import pyspiel
import pytest

from skull_spiel.algorithms.game_access.traversal import walk
from skull_spiel.algorithms.search import counts


def test_the_known_counts_of_noughts_and_crosses():
    game = pyspiel.load_game("tiny_piskvorky(surface=plane)")
    assert counts.breadth_first(game) == [1, 9, 72, 252, 756, 1260, 1520, 1140, 390, 78]
    assert sum(counts.depth_first(game)) == 549_946
    assert sum(counts.depth_first(pyspiel.load_game("tiny_piskvorky"))) == 138_538


@pytest.mark.parametrize("depth", [0, 4, 99])
def test_counts_agree_with_openspiels_own_game(depth):
    theirs = walk(pyspiel.load_game("mnk(m=3,n=2,k=2)").new_initial_state())
    boards = [(state.move_number(), str(state)) for state in theirs if state.move_number() <= depth]
    ours = pyspiel.load_game("piskvorky(surface=plane,rows=2,cols=3,line=2)")
    for count, seen in (counts.depth_first, boards), (counts.breadth_first, set(boards)):
        assert dict(enumerate(count(ours, depth))) == Counter(stones for stones, _ in seen)


def test_limits_are_named(monkeypatch):
    game = pyspiel.load_game("piskvorky")
    monkeypatch.setattr(counts, "MAX_LAYER_BYTES", 1_000_000)
    with pytest.raises(ValueError, match="depth 2 has more"):
        counts.breadth_first(game)
    with pytest.raises(ValueError, match="over 1,000 nodes"):
        counts.depth_first(game, nodes=1000)
    with pytest.raises(ValueError, match="without chance"):
        counts.depth_first(pyspiel.load_game("piskvorky(slip_percent=10)"))
