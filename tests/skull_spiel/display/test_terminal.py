import io
import re

import pyspiel
import pytest

from skull_spiel.display.interactive_game import InteractiveGame
from skull_spiel.display.terminal import play_in_terminal
from skull_spiel.display.typed_moves import read_move
from tests.support import run


@pytest.fixture
def play(monkeypatch, capsys):
    def play(game, bots, typed, seed=7):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        play_in_terminal(InteractiveGame(pyspiel.load_game(game), bots, 0, seed))
        return capsys.readouterr().out

    return play


def test_the_command_survives_typos_and_the_end_of_input():
    typed = "rsoe\n99\n\nundo\n  ROSE \r\nundo\n[2]\nlog\n"
    done = run("-m", "skull_spiel", "play", "skull_roses", "random", "--seed=1", stdin=typed)
    assert "Did you mean rose?" in done.stdout
    assert "nothing to undo" in done.stdout
    assert re.search(r"Stopped at replay\(.*, \[1, \d\]\)", done.stdout)
    assert "Error" not in done.stderr


def test_a_round_ends_in_sentences_and_a_picture_before_the_next(play):
    said = play("skull_roses", "skull_equilibrium", "lay a skull\nrose\nrules\n")
    order = "You laid a skull.*Player 1 turned.*Round 1 is over.*turned: .*Round 2 began"
    assert re.search(f"{order}.*You start with 3 roses", said, re.DOTALL)


def test_a_hint_is_a_table(play):
    said = play("tiny_piskvorky", "random", "hint\n")
    assert re.search(r"move +probability +value +basis\n(\* [a-c]\d +11% +1.00 +proven\n){9}", said)


def test_a_finished_game_is_itemised(play):
    said = play("tiny_mini_tichu", "random", "[1]\n" * 9)
    assert re.search(r" won, \d+ points.*went out first = 100.*Returns: ", said, re.DOTALL)


def test_the_next_person_asks_before_their_cards_show(play):
    said = play("truco", ["human", "human"], "\n[1]\n", seed=1)
    assert said.count("You got") == 1
    assert said.index("Player 0, press Enter") < said.index("You got")
    assert "Player 1, press Enter" in said


def test_a_script_for_two_people_needs_no_blank_lines(play):
    assert "[0, 1])" in play("skull_roses", ["human", "human"], "rose\nskull\n")


def test_a_rank_is_never_read_as_a_place_in_the_list():
    games = (InteractiveGame(pyspiel.load_game("mini_tichu"), "random", 0, n) for n in range(20))
    playing = next(each for each in games if 1 not in each.state.legal_actions())
    assert read_move(playing, "2") is None
    assert read_move(playing, "[2]") == playing.state.legal_actions()[1]


def test_a_ten_is_typed_as_its_card_reads():
    playing = InteractiveGame(pyspiel.load_game("mini_tichu"), "random", 0, 3)
    for typed, name in {"10": "T", "Ten": "T", "jack jack": "JJ", "single king": "K"}.items():
        assert read_move(playing, typed) == playing.state.string_to_action(name)
    assert read_move(playing, "10 10") is None
