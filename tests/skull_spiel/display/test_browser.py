"""The widget and the results, in headless Chromium against a real JupyterLab."""

import re

import pytest

from tests.skull_spiel.display.lab import jupyter_lab
from tests.support import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as lab:
        lab.run("import skull_spiel")
        yield lab
        assert lab.errors == []


@pytest.fixture
def expect(lab):
    from playwright.sync_api import expect

    return expect


def play(lab, arguments):
    return lab.run(f"table = skull_spiel.play({arguments})\ntable").locator(".skull-spiel")


def button(widget, label):
    return widget.get_by_role("button", name=label, exact=True)


def history(lab):
    return lab.run("print(table.state.history())").inner_text().strip()


def test_the_manuals_examples_show_a_game(lab, expect):
    page = (ROOT / "docs" / "looking.md").read_text(encoding="utf-8")
    examples = [code for code in re.findall(r"```python\n(.*?)```", page, re.S) if ".play(" in code]
    for code in examples:
        expect(lab.run(code).locator(".skull-spiel .picture svg")).to_be_visible()
    assert examples


def test_a_round_is_played_by_its_cards_and_ends_on_screen(lab, expect):
    widget = play(lab, '"skull_roses", "skull_equilibrium", seed=7')
    widget.locator('.live[data-spot="hand 0 skull"]').click()
    # A click on the picture before the bot's reply would be for a position that has passed.
    expect(widget.locator(".log")).to_contain_text("Player 1 laid a card.")
    widget.locator('.live[data-spot="hand 0 rose"]').first.click()
    # No click brings the bot's moves, and each is a frame that marks its card.
    expect(widget.locator('.marked[data-spot="pile 0 0"]')).to_have_count(1)
    expect(button(widget, "Continue")).to_be_visible()
    expect(widget.locator(".picture")).to_contain_text("Round 1 is over")
    expect(widget.locator(".log")).to_contain_text("Player 1 turned your skull and lost a card.")
    button(widget, "Continue").click()
    expect(button(widget, "Lay a rose")).to_be_visible()
    expect(widget.locator(".picture")).to_contain_text("Round 2")


def test_a_double_click_makes_one_move(lab, expect):
    widget = play(lab, '"tiny_piskvorky", ["human", "human"]')
    first = widget.locator(".moves button").first
    first.hover()
    # The second half comes once the next position's button is under the pointer.
    for count in (1, 2):
        lab.page.mouse.down(click_count=count)
        lab.page.mouse.up(click_count=count)
        expect(first).to_have_text("b1")
    # These two are sent before any answer.
    first.evaluate("first => { first.click(); first.nextSibling.click(); }")
    expect(first).to_have_text("c1")
    assert history(lab) == "[0, 1]"


def test_the_keyboard_plays_and_does_not_reach_the_notebook(lab, expect):
    widget, keyboard = play(lab, '"tiny_piskvorky", ["human", "human"]'), lab.page.keyboard
    button(widget, "b2").focus()
    keyboard.press("Enter")
    expect(widget.locator(".prompt")).to_have_text("Your move, player 1.")
    for key in ("d", "d", "Tab", "Space"):
        keyboard.press(key)
    expect(widget.locator(".log")).to_contain_text("Player 1 put a stone on a1.")
    widget.locator(".typed").fill("<b>")
    keyboard.press("Enter")
    expect(widget.locator(".problem")).to_contain_text("'<b>' is not a legal move.")
    widget.locator(".typed").fill("C3")
    keyboard.press("Enter")
    expect(widget.locator('.marked[data-spot="c3"]')).to_have_count(1)
    assert history(lab) == "[4, 0, 8]"


def test_a_cell_is_clicked_after_a_hint_and_taken_back(lab, expect):
    widget = play(lab, '"tiny_piskvorky", "random", seed=1')
    button(widget, "Hint").click()
    expect(widget.locator(".hint tr")).to_have_count(10)
    widget.locator('[data-spot="b2"]').click()
    expect(widget.locator(".log p")).to_have_count(2)
    button(widget, "Undo").click()
    expect(widget.locator(".moves button")).to_have_count(9)


def test_clicks_in_mini_tichu_narrow_the_moves_and_wait_for_the_button(lab, expect):
    widget = play(lab, '"mini_tichu", "random", seed=3')
    for rank in "3K":
        widget.locator(f'.live[data-spot="{rank}"]').first.click()
    expect(widget.locator(".moves button")).to_have_text(["Three threes with two kings"])
    expect(widget.locator(".notes")).to_contain_text("no suit beats another")
    widget.locator(".moves button").click()
    expect(widget.locator(".log")).to_contain_text("You led three threes with two kings")


@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize("game", ["koi_koi", "hanafuda", "mini_tichu", "truco"])
def test_the_hand_the_buttons_and_the_hint_are_seen_together(lab, expect, game, player):
    widget = play(lab, f'"{game}", "random", seed=1, player={player}')
    button(widget, "Hint").click()
    expect(widget.locator(".hint")).to_be_visible()
    assert widget.bounding_box()["width"] == 848
    # Earlier outputs of this cell may have left the notebook scrolled.
    lab.page.locator(".jp-Cell").evaluate("cell => cell.scrollIntoView()")
    for part in (".picture svg", ".moves", ".notes", ".tools"):
        expect(widget.locator(part)).to_be_in_viewport(ratio=1, timeout=1000)
    widget.locator(".hint button").first.click()
    expect(widget.locator(".hint")).to_have_count(0)


def test_two_people_each_ask_for_their_cards(lab, expect):
    widget = play(lab, '"truco", ["human", "human"], seed=1')
    button(widget, "Show player 0's cards").click()
    widget.locator(".live").first.click()
    expect(widget.locator(".prompt")).to_have_text("Pass the screen to player 1.")
    expect(widget.locator("[data-spot]")).to_have_count(1)
    button(widget, "Show player 1's cards").click()
    expect(widget.locator(".live")).to_have_count(3)


def test_a_bar_fills_and_a_saved_notebook_keeps_nothing_of_it(lab, expect):
    outputs = lab.start('import skull_spiel\nsolved = skull_spiel.solve("leduc_poker", seconds=5)')
    expect(outputs).to_contain_text(re.compile(r"solve: [\d,]+ iterations \|█{3}.*<00:0[1-4]"))
    lab.page.evaluate("running")
    expect(outputs).to_have_text("")
    saved = lab.page.evaluate("jupyterapp.shell.currentWidget.content.model.toJSON()")
    assert not any(output.get("data") for output in saved["cells"][0]["outputs"])


def test_next_stays_under_the_pointer_and_in_the_window(lab, expect):
    lab.run('skull_spiel.match("truco", ["network", "random"], games=2, record="games.jsonl");')
    widget = play(lab, 'next(skull_spiel.read_games("games.jsonl"))')
    box, slider = button(widget, "Next").bounding_box(), widget.locator(".frame")
    for frame in range(1, 25):
        lab.page.mouse.click(box["x"] + 5, box["y"] + 5)
        expect(slider).to_have_value(str(frame), timeout=5000)
    assert button(widget, "Next").bounding_box() == box


def test_clicks_and_typing_wait_while_a_bot_thinks(lab, expect):
    lab.run(
        "import time, pyspiel\n"
        "class Slow(pyspiel.Bot):\n"
        "    def step(self, state):\n"
        "        time.sleep(4)\n"
        "        return state.legal_actions()[0]\n"
    )
    widget = play(lab, '"tiny_skull_roses", Slow()')
    widget.locator(".moves button").first.click()
    expect(widget.locator(".prompt")).to_have_text("Player 1 is thinking…", timeout=3000)
    expect(widget.locator(".log")).to_contain_text("You laid a rose.")
    button(widget, "Back").click()
    widget.locator(".typed").fill("bid")
    expect(widget.locator(".prompt")).to_have_text("Your move.")
    expect(widget.locator(".problem")).to_have_text("")
    expect(widget.locator(".typed")).to_have_value("bid")


@pytest.mark.parametrize("theme", ["Dark", "Light"])
def test_text_stands_out_and_nothing_runs_off_the_screen(lab, expect, theme):
    lab.set_theme(theme)
    games = '["tiny_piskvorky(surface=plane)", "kuhn_poker"]'
    outputs = lab.run(
        f"display(skull_spiel.compare({games}, random_games=10))\n"
        'display(skull_spiel.analyse(skull_spiel.play("hanafuda", "random").state))\n'
        'skull_spiel.play("koi_koi", "random")'
    )
    for part in (".skull-spiel .moves button", "td"):
        colour = outputs.locator(part).first.evaluate("each => getComputedStyle(each).color")
        assert (int(re.findall(r"\d+", colour)[0]) > 127) == (theme == "Dark")
    overflows = "all => all.map(each => each.scrollWidth - each.clientWidth)"
    assert set(outputs.locator(".jp-OutputArea-output").evaluate_all(overflows)) == {0}


def test_a_move_after_a_restart_says_to_run_the_cell_again(lab, expect):
    widget = play(lab, '"tiny_piskvorky", "random"')
    lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    button(widget, "b2").click()
    expect(widget.locator(".problem")).to_contain_text("run this cell again")
    expect(widget.locator(".prompt")).to_have_text("Your move.")
    lab.run("import skull_spiel")
