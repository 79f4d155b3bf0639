import random
import re
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pyspiel
import pytest

import skull_spiel
from skull_spiel.display.terminal import read_move
from skull_spiel.games.drawing import svg
from tests.games.every_game import ALL_SIZES, FULL_SIZE, TINY
from tests.support import random_states, run, run_code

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


def buttons(table):
    return {button.description: button for button in table._moves.children}


def test_the_widget_plays_undoes_and_steps_through():
    table = skull_spiel.play("tiny_skull_roses", "random", seed=1)
    assert (list(buttons(table)), table._undo.disabled) == (["rose", "skull"], True)
    buttons(table)["skull"].click()
    assert "1:card" in table._log.value
    table._undo.click()
    assert table.state.history() == []
    while not table.state.is_terminal():
        list(buttons(table).values())[-1].click()
    assert "Returns" in table._status.value
    assert table._step.value == table._step.max == len(table.state.history())
    table._step.value = 2
    early = skull_spiel.replay("tiny_skull_roses", table.state.history()[:2])
    assert skull_spiel.render(early).svg in table._picture.value


def test_the_browser_hears_of_the_sliders_new_end_before_its_value():
    table, told = skull_spiel.play("tiny_skull_roses", "random", seed=1), []
    table._step.observe(lambda change: told.append(change.name), ["value", "max"])
    buttons(table)["rose"].click()
    assert told == ["max", "value"]


def test_undoing_does_not_reshuffle():
    table = skull_spiel.play("truco", "random", seed=3)
    hands = set()
    for _ in range(2):
        buttons(table)["fold"].click()
        hands.add(tuple(table.state.history()[7:13]))
        table._undo.click()
    assert len(hands) == 1


def test_a_failing_bot_loses_nothing_and_its_words_stay_text():
    class Broken(pyspiel.Bot):
        def step(self, state):
            raise RuntimeError("<script>")

    table = skull_spiel.play("skull_roses", Broken())
    buttons(table)["rose"].click()
    assert table.state.history() == []
    assert table._status.value == "RuntimeError: &lt;script&gt;"


def test_a_large_board_takes_typed_moves():
    table = skull_spiel.play("piskvorky(rows=12,cols=12)", "random")
    box, button = table._moves.children
    box.value = " L12"
    button.click()
    assert table.state.history()[0] == 143


def test_bots_alone_give_a_finished_game_also_of_a_foreign_game():
    assert skull_spiel.play("kuhn_poker", ["random", "mcts"]).state.is_terminal()


def test_the_terminal_survives_typos_and_the_end_of_input():
    typed = "rsoe\n99\n\nundo\n  ROSE \r\nundo\n[2]\nlog\n"
    done = run("-m", "skull_spiel", "play", "skull_roses", "random", "--seed=1", stdin=typed)
    assert "Did you mean rose?" in done.stdout
    assert "nothing to undo" in done.stdout
    assert re.search(r"Stopped at replay\(.*, \[1, \d\]\)", done.stdout)
    assert "Error" not in done.stderr


def test_a_rank_is_never_read_as_a_place_in_the_list():
    states = random_states(pyspiel.load_game("mini_tichu"), 0)
    state = next(s for s in states if s.is_player_node() and 1 not in s.legal_actions())
    assert read_move(state, "2") is None
    assert read_move(state, "[2]") == state.legal_actions()[1]
