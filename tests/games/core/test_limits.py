"""The engine's buffers have limits, which are checked at load and wherever they are written."""

import runpy
from dataclasses import replace

import pyspiel
import pytest

from skull_spiel.games.core import (
    EVERYONE,
    many_hot,
    mark,
    new_record,
    offer,
    offer_chance,
    one_hot,
    tell,
)
from skull_spiel.games.core.limits import require_sound
from skull_spiel.games.core.options import MAX_OPTIONS, OPTIONS
from skull_spiel.games.core.tensors import MAX_ONES, TENSOR
from skull_spiel.games.core.words import MAX_NEWS, NEWS, WORD_NUMBERS
from tests.support import ROOT, random_states

KUHN = runpy.run_path(str(ROOT / "docs/examples/kuhn.py"))
(LISTING,) = KUHN["LISTINGS"]
SOUND = KUHN["define"](LISTING.defaults)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"action_names": ["a"] * 1025}, "action_names must be from 1 to 1024, not 1025"),
        ({"chance_names": ["a"] * 1025}, "chance_names must be from 0 to 1024"),
        ({"pieces": {"board": (64, 65)}}, "at most 4096 marks.*4160.*max_marks"),
        ({"teams": range(15)}, "players must be from 2 to 14"),
        ({"told_words": {16384: "a"}}, "from 0 to 16383"),
        ({"shown_words": {99: "bet"}}, "a text of its own"),
        ({"shown_words": {99: "a b"}}, "without spaces"),
        ({"rules": replace(SOUND.rules, resample=None)}, "needs the rule resample"),
        ({"rules": replace(SOUND.rules, chance_outcomes=None)}, "needs the rule chance_outcomes"),
        ({"tables": None}, "tables must be"),
        ({"seat_axes": {"card": 1}}, "must name axes of pieces"),
        ({"seat_axes": {"pot": 0}, "pieces": {"pot": (2,)}}, "first piece must be player"),
        ({"seat_axes": {"pot": 0}, "pieces": {"player": (2,), "pot": (1,)}}, "too short"),
        ({"seat_actions": (0, 0)}, "a different action for each seat"),
        ({"seat_actions": (0, 1)}, "needs seat_axes"),
    ],
)
def test_a_definition_past_a_limit_is_refused(changes, message):
    require_sound(LISTING, replace(SOUND, pieces={"board": (64, 65)}, max_marks=64))
    with pytest.raises(ValueError, match=message):
        require_sound(LISTING, replace(SOUND, **changes))


@pytest.mark.parametrize(
    ("write", "kind", "room", "arguments"),
    [
        (offer, OPTIONS, MAX_OPTIONS, (0,)),
        (offer_chance, OPTIONS, MAX_OPTIONS, (0, 0.5)),
        (tell, NEWS, MAX_NEWS, (EVERYONE, 0)),
        (mark, TENSOR, MAX_ONES, (0,)),
    ],
)
def test_a_buffer_fills_to_its_limit_and_no_further(write, kind, room, arguments):
    buffer = new_record(kind, count=room - 1)
    write(buffer, *arguments)
    with pytest.raises(IndexError, match=f"at most {room}"):
        write(buffer, *arguments)
    assert buffer["count"] == room


def test_a_word_or_an_index_out_of_range_is_refused():
    for word in (-1, WORD_NUMBERS):
        with pytest.raises(IndexError, match="a word's number"):
            tell(new_record(NEWS), EVERYONE, word)
    with pytest.raises(IndexError, match="past the end"):
        one_hot(new_record(TENSOR), 3, 3)


@pytest.mark.parametrize(
    ("members", "size"), [(0, 5), (0b10110, 5), (0b10110, 3), (-1, 63), (-(2**63), 64), (6, 70)]
)
def test_many_hot_marks_only_the_members_within_its_row(members, size):
    tensor = new_record(TENSOR, offset=7)
    many_hot(tensor, members, size)
    expected = [7 + index for index in range(size) if members >> index & 1]
    assert tensor["ones"][: tensor["count"]].tolist() == expected
    assert tensor["offset"] == 7 + size


@pytest.mark.parametrize(
    "largest",
    [
        "skull_roses(players=12,roses=12,skulls=12,wins=12,max_rounds=1000)",
        "truco(players=4,target=100,max_hands=1000)",
        "mini_tichu(first_bonus=10000,double_victory=10000)",
        "koi_koi(rounds=100,points=1000,payoff=points)",
        "piskvorky(players=8,rows=26,cols=26,slip_percent=50)",
    ],
)
def test_our_largest_games_keep_within_the_limits(largest):
    game = pyspiel.load_game(largest)
    state = next(state for state in random_states(game, 0) if state.is_player_node())
    assert 0 < sum(state.observation_tensor()) <= MAX_ONES
