"""Game strings and histories as people type them."""

import itertools
import random

import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.game_access.game_strings import as_game
from skull_spiel.games.core import registry
from skull_spiel.system.quiet import quiet_openspiel
from tests.support import random_states


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("skull_roses(3)", r"skull_roses\(players=3\)"),
        ("skull_roses(players=3),wins=1", r"skull_roses\(players=3,wins=1\)"),
        ("skull_roses(wins=1,wins=2)", r"twice; write skull_roses\(wins=1\) or"),
        ("skull_roses(players=3", r"skull_roses\(players=3\)"),
        ("skull_roses(player=3)", r"Did you mean skull_roses\(players=3\)"),
        ("skull_rose", "Did you mean skull_roses"),
        ("kuhn_poker(3)", r"kuhn_poker\(players=3\)"),
        ("misere(game=skull_roses(3))", r"skull_roses\(players=3\)"),
        ("misere(game=skull_roses(wins=1,wins=2))", "twice"),
        ("skull_roses(wins=1.5)", "wins must be a whole number"),
        ("piskvorky(surface=random,seed=99999999999999)", "seed must be from -2147483648 to 21"),
        ("piskvorky(board=o o o_o o o_o o o,line=3)", "'o o o' has spaces.*write 'ooo'"),
        ("piskvorky(board=ooo_o . o_ooo,line=3)", "'o . o' has spaces"),
    ],
)
def test_no_part_of_a_game_string_is_dropped(typed, message):
    with pytest.raises(pyspiel.SpielError, match=message):
        as_game(typed)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        (" Skull_Roses ( Players = 3 , wins = 1e0 ) ", "skull_roses(players=3,wins=1)"),
        ("truco(flor=false, payoff='points')", "truco(flor=False,payoff=points)"),
        ("misere(game=Tiny_Skull_Roses( wins = 2 ))", "misere(game=tiny_skull_roses(wins=2))"),
        ("tiny_truco(players=4, cards=1)", "tiny_truco(cards=1,players=4)"),
    ],
)
def test_a_typed_string_gives_the_clean_game(typed, clean):
    assert str(as_game(typed)) == str(pyspiel.load_game(clean))


def test_the_strings_of_openspiels_own_games_read_back():
    names = [kind.short_name for kind in pyspiel.registered_games() if kind.default_loadable]
    read = 0
    for name in names:
        if name in registry.listings():
            continue
        with quiet_openspiel():
            text = str(pyspiel.load_game(name))
            assert str(as_game(text)) == str(pyspiel.load_game(text)), name
        read += 1
    assert read > 80


def test_a_truco_hand_may_come_as_it_was_dealt():
    for hands in itertools.product(
        *map(itertools.permutations, [["6e", "7e", "4c"], ["1b", "6o", "7o"]])
    ):
        state = skull_spiel.replay("truco", [f"Deal {card}" for hand in hands for card in hand])
        assert state.information_state_string(0) == "p0 | 6e 7e 4c"
        assert state.information_state_string(1) == "p1 | 1b 6o 7o"


@pytest.mark.parametrize(
    ("name", "sizes"),
    [("truco(players=4)", [3] * 4), ("hanafuda", [8] * 3), ("tiny_hanafuda", [2, 1, 1])],
)
def test_every_hand_of_a_game_may_be_shuffled(name, sizes):
    *_, end = random_states(pyspiel.load_game(name), 0)
    rng, shuffled = random.Random(0), []
    for player, moves in itertools.groupby(end.full_history(), lambda move: move.player):
        actions = [move.action for move in moves]
        if player == pyspiel.PlayerId.CHANCE and len(actions) > 1:
            assert len(actions) == sum(sizes)
            ends = list(itertools.accumulate(sizes, initial=0))
            hands = [actions[first:last] for first, last in itertools.pairwise(ends)]
            actions = [card for hand in hands for card in rng.sample(hand, len(hand))]
        shuffled += actions
    assert skull_spiel.replay(name, shuffled).history() == end.history()


@pytest.mark.parametrize(("second", "step"), [("deal 9z", 2), ("deal 7e", 2), ("envido", 2)])
def test_a_bad_card_in_a_hand_is_named_by_its_own_step(second, step):
    with pytest.raises(pyspiel.SpielError, match=f"Step {step}: Illegal action '{second}'"):
        skull_spiel.replay("truco", ["deal 7e", second, "deal 4c"])
