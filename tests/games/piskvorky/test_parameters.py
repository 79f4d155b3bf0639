"""What people type: boards and the other parameters."""

import pickle
import re

import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skull_spiel.games.piskvorky.notation import read_board, write_board
from tests.games.piskvorky.boards import board_tokens
from tests.support import run_code

CLEAN = "ooo_o.o_oo._a1W~b3S_b1S-c2E"


def tidy(text):
    return write_board(read_board(text))


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN,
        CLEAN.upper(),
        CLEAN.lower(),
        "\ufeffooo\r\no.o\r\n\r\noo\r\nb1S-c2E\r\na1W~b3S\r\n",
        "  ooo \n\to.o\xa0\n oo.\n\n c2E - b1S   b3S ~a1W ",
        "b1S-c2E__ooo o.o _ oo a1W~b3S_",
    ],
)
def test_a_typed_board_is_the_clean_game(typed):
    game = pyspiel.load_game("piskvorky", {"board": typed})
    assert game.get_parameters()["board"] == CLEAN
    assert str(pickle.loads(pickle.dumps(game))) == str(game)


@given(board_tokens())
def test_a_board_reads_back(tokens):
    board = read_board("_".join(tokens))
    assert len(board.cells) == sum(token.count("o") for token in tokens)
    assert list(map(str, board.tunnels)) == tokens[board.rows :]
    again = read_board(write_board(board))
    assert (again.cells, again.joins) == (board.cells, board.joins)
    assert write_board(again) == write_board(board)


@given(board_tokens(), st.data())
def test_case_and_spacing_do_not_matter(tokens, data):
    space = st.text(" \t", max_size=2)
    line_end = st.sampled_from(["_", "\n", "\r\n", "\r", "\r\n \r\n"])
    typed = ""
    for token in tokens:
        for sign in token:
            sign = data.draw(st.sampled_from([sign.lower(), sign.upper()]))
            typed += f"{data.draw(space)}{sign}{data.draw(space)}" if sign in "-~" else sign
        typed += data.draw(space) + data.draw(line_end) + data.draw(space)
    assert tidy(typed) == tidy(" ".join(tokens)) == tidy("_".join(tokens))


@given(board_tokens(), st.text("xz9,=(é", min_size=1, max_size=2), st.data())
def test_a_spoiled_token_is_named(tokens, rubbish, data):
    index = data.draw(st.integers(0, len(tokens) - 1))
    tokens[index] += rubbish
    with pytest.raises(ValueError, match=re.escape(repr(tokens[index]))):
        read_board("_".join(tokens))


@settings(max_examples=200)
@given(st.text() | st.lists(st.sampled_from([*"oO._ \n-~ſ٣", "a1N", "b1E", "a0W"])).map("".join))
def test_any_text_is_a_board_or_a_clear_error(text):
    try:
        clean = tidy(text)
    except ValueError as error:
        assert str(error).startswith("board ")
    else:
        assert tidy(clean) == clean
        assert re.fullmatch(r"[a-z0-9NESW._~-]+", clean)


@pytest.mark.parametrize(
    ("board", "message"),
    [
        ("ooo_oxo", "'oxo' is neither a row"),
        ("ooo_a1N=c1E", "'a1N=c1E' is neither a row"),
        ("ooo_a1N-c1", "'a1N-c1' is neither a row"),
        ("._..", r"'\._\.\.' has no cells"),
        (" \n", "has no cells"),
        ("o.o_a1N-B1n", "'a1N-B1n' names b1, which is not a cell"),
        ("ooo_a0S-a1N", "'a0S-a1N' names a0, which is not a cell"),
        ("ooo_a1N-a99N", "'a1N-a99N' names a99, which is not a cell"),
        ("ooo_a1E-c1E", "'a1E-c1E' names a1E, which is no border edge"),
        ("ooo_a1N-a1N", "'a1N-a1N' uses the edge a1N a second time"),
        ("ooo_a1N-c1E_b1N~c1E", "'b1N~c1E' uses the edge c1E a second time"),
        ("o" * 27, "'o{27}' has 27 columns"),
        ("o_" * 26 + "oo", "'oo' is row 27"),
        ("o o o\no . o\na1N-c1E", "'o o o' has spaces.*write 'ooo'"),
    ],
)
def test_bad_boards_are_refused_by_token(board, message):
    with pytest.raises(pyspiel.SpielError, match=f"board .*{message}"):
        pyspiel.load_game("piskvorky", {"board": board})


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("surface=donut", "surface must be one of plane, .*random, not 'donut'"),
        ("rows=0", "rows must be from 1 to 26"),
        ("cols=27", "cols must be from 1 to 26"),
        ("line=1", "line must be from 2 to 26"),
        ("line=27", "line must be from 2 to 26"),
        ("slip_percent=-1", "slip_percent must be from 0 to 99"),
        ("slip_percent=100", "slip_percent must be from 0 to 99"),
        ("rows=4", "rows and cols must be equal.*genus2, not 4 and 9"),
        ("rows=1,cols=1", "rows and cols must be equal, from 2 up"),
        ("surface=sphere,cols=3", "rows and cols must be equal.*sphere"),
    ],
)
def test_bad_parameters_are_refused_by_name(parameters, message):
    with pytest.raises(pyspiel.SpielError, match=message):
        pyspiel.load_game(f"piskvorky({parameters})")


def test_a_board_replaces_the_surface():
    game = pyspiel.load_game("piskvorky(board=o.o_.o,surface=sphere,rows=2)")
    assert [game.action_to_string(0, action) for action in range(3)] == ["a1", "c1", "b2"]
    assert game.num_distinct_actions() == game.max_game_length() == 3


def test_geometry_needs_no_compiler():
    run_code("""
        import sys
        from skull_spiel.games.piskvorky import Geometry
        assert Geometry.of({}).euler_characteristic == -2
        assert "numba" not in sys.modules
    """)
