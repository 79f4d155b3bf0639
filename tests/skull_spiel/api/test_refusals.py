"""What would give a plausible wrong answer is refused, with advice that works."""

import json
import re
from argparse import Namespace
from pathlib import Path

import pyspiel
import pytest

import skull_spiel
from skull_spiel.cli import display
from tests.games.every_game import FULL_SIZE
from tests.support import random_states

DEAL = [f"deal {card}" for card in ("3e", "4c", "7o", "12b", "2o", "5e")]


@pytest.mark.parametrize(
    "call",
    [
        skull_spiel.subgame,
        skull_spiel.dataset,
        skull_spiel.review,
        skull_spiel.narrate,
        skull_spiel.play,
        lambda state: skull_spiel.write_games("games.jsonl", state),
    ],
)
def test_a_state_that_began_from_a_position_is_refused(call):
    game = pyspiel.load_game("tic_tac_toe")
    state = game.new_initial_state(skull_spiel.replay(game, [0, 3, 1, 4]).to_dict())
    with pytest.raises(ValueError, match="began from a position"):
        call(state.child(8))
    assert skull_spiel.analyse(state, simulations=20).table.value["x(0,2)"] == 1


@pytest.mark.parametrize(
    ("game", "key", "typed"),
    [
        ("truco", "information_state", "p0 | 3e 4c 7o"),
        ("truco", "information_state", "p0 3e 3e 3e 3e 3e"),
        ("truco", "information_state", "p0 | 3e 7o"),
        ("truco", "observation", "p0 score 0 0 mao=0 | 3e 4c 7o"),
        ("skull_roses", "observation", "p0 roses=3 skulls=1 cards 4 4 wins 0 0 starter=0"),
        ("skull_roses", "information_state", "p0 | 0:rose 1:card 0:bid2 1:bid1"),
        ("mini_tichu", "information_state", "p0 3c 2s 3h 5d 5h 5s 6s 9h Td Js Qh Qs Kh |"),
    ],
)
def test_a_string_that_is_no_state_is_refused_in_a_large_game(game, key, typed):
    with pytest.raises(ValueError, match=re.escape(f"{typed!r} is not the {key}")):
        skull_spiel.table_policy(game, {typed: {0: 1}}, key=key)


@pytest.mark.parametrize(
    "key", [pytest.param("information_state", marks=pytest.mark.slow), "observation"]
)
@pytest.mark.parametrize("name", FULL_SIZE)
def test_every_true_string_is_taken(name, key):
    game = pyspiel.load_game(name)
    states = [each for each in random_states(game, 5) if each.is_player_node()][::4]
    rows = {getattr(each, f"{key}_string")(): {each.legal_actions()[-1]: 1} for each in states}
    policy = skull_spiel.table_policy(game, rows, key=key)
    assert all(policy.action_probabilities(each)[each.legal_actions()[-1]] == 1 for each in states)


@pytest.mark.slow
def test_a_walk_finds_a_row_that_no_state_has():
    policy = skull_spiel.table_policy("liars_dice", {"nonsense": {0: 1}})
    with pytest.raises(ValueError, match="'nonsense' is not the information_state"):
        skull_spiel.exploitability("liars_dice", policy)


@pytest.mark.parametrize(
    "game", ["tiny_skull_roses(players=3)", "skull_roses(players=3)", "truco(players=4)"]
)
@pytest.mark.slow
def test_the_smaller_game_that_is_named_can_be_solved(game):
    with pytest.raises(ValueError, match="too large") as refusal:
        skull_spiel.solve(game, "cfr_plus")
    smaller = re.search(r"Use (\S+), or", str(refusal.value))[1]
    assert skull_spiel.solve(smaller, "cfr_plus", iterations=1).exploitability > 0
    assert "skull" not in game or "players=3" in smaller


@pytest.mark.parametrize("leaf_value", [None, lambda state: (0, 0)])
def test_leaf_value_is_advised_only_where_it_was_not_given(leaf_value):
    part = skull_spiel.subgame(
        skull_spiel.replay("truco", [*DEAL, "3e", "5e", "4c", "12b"]), leaf_value=leaf_value
    )
    with pytest.raises(ValueError, match="too large") as refusal:
        skull_spiel.solve(part, memory_mb=1)
    assert str(refusal.value).count("a later state") == 1
    assert ("leaf_value" in str(refusal.value)) == (leaf_value is None)


@pytest.mark.parametrize(
    "facts",
    [
        {"returns": [10**400, 0]},
        {"actions": ["r" * 10**6]},
        {"format": "other"},
        {"version": 2},
        {"players": ["x" * 10**6]},
    ],
)
def test_a_bad_line_gets_a_short_message(facts):
    Path("games.json").write_text(json.dumps({"game": "kuhn_poker", "actions": [], **facts}))
    with pytest.raises(ValueError, match="line 1") as refusal:
        list(skull_spiel.read_games("games.json"))
    assert len(str(refusal.value)) < 700


@pytest.mark.parametrize("version", [None, "1", 1.0])
def test_a_line_as_pandas_writes_it_is_read(version, capsys):
    facts = {"game": "kuhn_poker", "actions": [0, 1, 0, 0], "version": version, "format": None}
    Path("games.json").write_text(json.dumps(facts))
    display.play(Namespace(game="games.json", number=1, bots=[], player=0, seed=0))
    assert "Returns" in capsys.readouterr().out
