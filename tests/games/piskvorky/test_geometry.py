"""Boards: their tunnels, winning sets and topology."""

import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skull_spiel.games.piskvorky.geometry import Geometry
from skull_spiel.games.piskvorky.lines import Walk, walks
from skull_spiel.games.piskvorky.notation import read_board
from skull_spiel.games.piskvorky.surfaces import SURFACES, named_board
from tests.games.piskvorky.boards import board_tokens

SIZES = [(3, 3, 3), (4, 4, 4), (4, 6, 4), (5, 5, 5), (9, 9, 5), (15, 15, 5)]
# Winning sets at each of those sizes, Euler characteristic, and whether orientable.
REFERENCE = {
    "plane": ((8, 10, 24, 12, 140, 572), 1, True),
    "cylinder": ((12, 16, 42, 20, 216, 720), 0, True),
    "mobius": ((16, 28, 42, 36, 216, 720), 0, False),
    "torus": ((12, 16, 78, 20, 324, 900), 0, True),
    "klein": ((22, 52, 78, 66, 324, 900), 0, False),
    "projective": ((28, 58, 90, 84, 316, 892), 1, False),
    "sphere": ((26, 50, None, 78, 302, 878), 2, True),
    "genus2": ((34, 57, None, 104, 344, 924), -2, True),
    "random": ((29, 63, 106, 112, 406, 1087), None, False),
}


def named(surface, rows, cols, line=3):
    return Geometry.of({"surface": surface, "rows": rows, "cols": cols, "line": line, "seed": 1})


def named_sets(board, line):
    geometry = Geometry.of({"board": board, "line": line})
    return {" ".join(sorted(geometry.cells[c] for c in cells)) for cells in geometry.winning_sets}


@pytest.mark.parametrize("surface", SURFACES)
def test_winning_sets_and_topology(surface):
    counts, euler, orientable = REFERENCE[surface]
    for size, count in zip(SIZES, counts, strict=True):
        if count is None:
            with pytest.raises(ValueError, match="rows and cols must be equal"):
                named(surface, *size)
            continue
        geometry = named(surface, *size)
        assert len(geometry.winning_sets) == count
        assert geometry.orientable == orientable
        assert euler in (None, geometry.euler_characteristic)


@pytest.mark.parametrize(
    ("surface", "side", "euler"),
    [("random", 3, -3), ("random", 9, -14), ("genus2", 2, -2), ("sphere", 1, 2), ("torus", 1, 0)],
)
def test_more_euler_characteristics(surface, side, euler):
    assert named(surface, side, side).euler_characteristic == euler


@pytest.mark.parametrize(
    ("board", "euler", "orientable"),
    [
        ("ooo_o.o_ooo", 0, True),  # a ring
        ("o._.o", 2, True),  # two discs: a shared corner joins nothing
        ("o_a1N~a1S", 0, False),  # a Möbius strip
        ("o.o_a1E~c1W", 1, True),  # a twist that no closed walk crosses
        ("o.o_a1E~c1W_a1W~c1E", 0, True),  # two twists cancel
        ("o.o_c1N~c1S", 1, False),  # a disc beside a Möbius strip
    ],
)
def test_topology_of_custom_boards(board, euler, orientable):
    geometry = Geometry.of({"board": board})
    assert (geometry.euler_characteristic, geometry.orientable) == (euler, orientable)


def test_tunnels():
    genus2 = "a1N-c1E b1N-c3E c1N-c2E c3S-a3W b3S-a1W a3S-a2W"
    assert " ".join(named("genus2", 3, 3).tunnels) == genus2
    assert " ".join(named("random", 2, 2).tunnels) == "a1W-b2S a2W-a2S b1E~b2E a1N~b1N"


@pytest.mark.parametrize(
    ("board", "line", "count"),
    [
        ("ooo_o.o_ooo", 3, 4),
        ("oo._.oo_..o", 3, 1),
        ("o._.o", 2, 0),
        ("oooo_o.oo_oooo_b1S-d3E_a1W~c3S", 4, 7),
    ],
)
def test_winning_sets_of_custom_boards(board, line, count):
    assert len(named_sets(board, line)) == count


@pytest.mark.parametrize(("glue", "third"), [("-", "b1 b3 c2"), ("~", "a1 b2 c1")])
def test_one_tunnel_adds_three_sets(glue, third):
    expected = named_sets("ooo_ooo_ooo", 3) | {"a1 b2 c2", "a1 a2 c2", third}
    assert named_sets(f"ooo_ooo_ooo_a1N{glue}c2E", 3) == expected


@pytest.mark.parametrize("surface", SURFACES)
def test_a_named_surface_written_out_is_the_same_board(surface):
    geometry = named(surface, 4, 4)
    game = pyspiel.load_game(f"piskvorky(board={geometry.board},line=3)")
    copy = Geometry.of(game.get_parameters())
    assert (copy.board, copy.winning_sets) == (geometry.board, geometry.winning_sets)


@pytest.mark.parametrize("surface", SURFACES)
def test_where_the_two_diagonal_rules_differ(surface):
    by_rule = {1: set(), 3: set()}
    for walk in walks(named_board(surface, 5, 5, 1), 3):
        if len(walk.steps) == 4:
            first, second = walk.steps[:2]
            turn = (second.exit.side - first.carry(first.exit.side)) % 4
            by_rule[4 - turn if first.is_cross_cap else turn].add(walk.cells)
    assert by_rule[1]
    assert (by_rule[1] != by_rule[3]) == (surface in ("genus2", "random"))


def assert_walks_reverse(board, line):
    found = set(walks(board, line))
    for cells, steps in found:
        assert Walk(cells[::-1], tuple(step.backwards() for step in steps[::-1])) in found
        passed = [steps[0].exit.cell, *(step.entry.cell for step in steps)]
        assert passed[:-1] == [step.exit.cell for step in steps]
        assert cells in (tuple(passed), tuple(passed[::2]))
    return len(found)


@pytest.mark.parametrize("surface", SURFACES)
def test_walks_reverse_on_named_surfaces(surface):
    assert assert_walks_reverse(named_board(surface, 5, 5, 1), 4) > 0


@given(board_tokens(), st.integers(2, 5))
def test_walks_reverse_on_any_board(tokens, line):
    assert_walks_reverse(read_board("_".join(tokens)), line)
