"""What an onlooker hears and sees. `test_backends.py` runs this on the fallback too."""

import random

import pyspiel
import pytest
from open_spiel.python import observation

import skull_spiel
from tests.games.every_game import ALL_SIZES
from tests.support import random_states


def observers(game):
    nothing_private = pyspiel.PrivateInfoType.NONE
    return [
        observation.make_observation(
            game, pyspiel.IIGObservationType(perfect_recall=recall, private_info=nothing_private)
        )
        for recall in (True, False)
    ]


def public(state, watchers, player=0):
    for each in watchers:
        each.set_from(state, player)
    return [(each.string_from(state, player), each.tensor.tobytes()) for each in watchers]


@pytest.mark.parametrize("name", ALL_SIZES)
def test_it_is_one_view_and_no_players_hidden_cards_change_it(name):
    game, sampler = pyspiel.load_game(name), random.Random(0).random
    watchers = observers(game)
    states = [state for state in random_states(game, 5) if state.is_player_node()]
    for state in states[:: 1 + len(states) // 6]:
        view = public(state, watchers)
        for player in (0, game.num_players() - 1):
            assert public(state, watchers, player) == view
            assert public(state.resample_from_infostate(player, sampler), watchers) == view
    whole = public(states[-1], watchers)[0][0]
    assert all(whole.startswith(public(state, watchers)[0][0]) for state in states[:20])


@pytest.mark.parametrize(
    ("name", "actions", "heard", "seen"),
    [
        (
            "skull_roses",
            ["skull", "rose", "bid 1", "pass", "discard rose"],
            "| 0:card 1:card 0:bid1 1:pass 0:shows-skull 0:discards-card |",
            "cards 3 4 wins 0 0 starter=0 |",
        ),
        (
            "truco",
            [*(f"deal {card}" for card in ("6e", "7e", "4c", "1b", "6o", "7o")), "4c"],
            "| dealt 0:4c",
            "score 0 0 mao=0 | dealt 0:4c",
        ),
        (
            "tiny_mini_tichu",
            ["to 0"] * 3 + ["to 1"] * 3 + ["aside"] * 2 + ["Q"],
            "| 0:Q",
            "cards0=2 cards1=3 points0=0 points1=0 played Q | 0:Q",
        ),
        (
            "tiny_hanafuda",
            ["deal susuki-moon", "deal yanagi-ribbon", "deal yanagi-poet", "deal susuki-geese"],
            "table susuki-moon yanagi-ribbon hand",
            "steps=0 table susuki-moon yanagi-ribbon hand 0:pile 1:pile",
        ),
        ("tiny_piskvorky", ["b2"], "b2", "turn=1 | . . . | . 0 . | . . ."),
    ],
)
def test_it_holds_all_that_is_done_in_the_open(name, actions, heard, seen):
    state = skull_spiel.replay(name, actions)
    strings = [string for string, _ in public(state, observers(state.get_game()))]
    assert strings == [f"public {heard}", f"public {seen}"]


@pytest.mark.parametrize("name", ["truco", "mini_tichu", "hanafuda", "koi_koi"])
def test_its_tensor_is_a_players_without_the_hand(name):
    game = pyspiel.load_game(name)
    state = [state for state in random_states(game, 1) if state.is_player_node()][5]
    mine, (_, theirs) = observation.make_observation(game), observers(game)
    for each in (mine, theirs):
        each.set_from(state, 1 - state.current_player() % 2)
    differing = {piece for piece in mine.dict if (mine.dict[piece] != theirs.dict[piece]).any()}
    assert differing - {"recent"} == {"player", "hand"}
    assert not theirs.dict["player"].any() and not theirs.dict["hand"].any()
