import random
import re
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pyspiel
import pytest

import skull_spiel
from skull_spiel.games.drawing import svg
from tests.games.every_game import ALL_SIZES, FULL_SIZE, TINY
from tests.support import random_states, run_code

SHAPES = {"svg", "title", "g", "rect", "circle", "path", "text"}
ODD_BOARDS = ["piskvorky(board=oooo_o.oo_oooo_b1S-d3E_a1W~c3S,line=3,slip_percent=30)"]


def some_states(name, count=25):
    states = list(random_states(pyspiel.load_game(name), 4))
    return [*states[:: 1 + len(states) // count], states[-1]]


@pytest.mark.parametrize("name", ALL_SIZES + ODD_BOARDS)
def test_pictures_are_self_contained_svg(name):
    for state in some_states(name, 8):
        for player in (None, 1):
            picture = skull_spiel.render(state, player)
            elements = list(ElementTree.fromstring(picture._repr_svg_()).iter())
            assert {element.tag.partition("}")[2] for element in elements} <= SHAPES
            assert not re.search(r"href|url\(|style| id=|nan", picture.svg)


@pytest.mark.parametrize("name", [name for name in ALL_SIZES if "piskvorky" not in name])
def test_a_players_picture_holds_only_what_they_know(name):
    sampler, truths_differ = random.Random(0).random, False
    for state in some_states(name):
        for player in (0, 1) if not state.is_chance_node() else ():
            twin = state.resample_from_infostate(player, sampler)
            assert skull_spiel.render(twin, player) == skull_spiel.render(state, player)
            truths_differ |= skull_spiel.render(twin) != skull_spiel.render(state)
    assert truths_differ


@pytest.mark.parametrize("name", FULL_SIZE + TINY)
def test_one_information_state_has_one_picture_at_chance_nodes_too(name):
    seen = {}
    for seed in range(3):
        for state in list(random_states(pyspiel.load_game(name), seed))[:70]:
            picture = skull_spiel.render(state, 1)
            assert seen.setdefault(state.information_state_string(1), picture) == picture


def test_a_winning_line_is_traced_through_its_tunnel():
    game = "piskvorky(surface=cylinder,rows=3,cols=5,line=3)"
    state = skull_spiel.replay(game, ["a1", "a3", "e1", "c3", "d1"])
    paths = re.findall(r'<path d="([^"]*)"', skull_spiel.render(state).svg)
    assert [path.count("M") for path in paths] == [2]


def test_text_stays_text():
    assert ElementTree.fromstring(svg.label("<b>&", 0, 0, fill='"<')).text == "<b>&"


def test_bad_requests_are_refused():
    with pytest.raises(ValueError, match="player must be from 0 to 1"):
        skull_spiel.render(skull_spiel.replay("truco", []), 2)
    with pytest.raises(ValueError, match="own games"):
        skull_spiel.render(skull_spiel.replay("kuhn_poker", []))


def test_ipython_draws_our_states_and_leaves_others_alone():
    code = """
    from IPython import InteractiveShell
    shell = InteractiveShell.instance()
    import skull_spiel
    for name in ("skull_roses", "kuhn_poker"):
        print(sorted(shell.display_formatter.format(skull_spiel.replay(name, [0]))[0]))
    """
    shown = run_code(code, IPYTHONDIR=str(Path.cwd())).stdout.splitlines()
    assert shown == ["['image/svg+xml', 'text/plain']", "['text/plain']"]
