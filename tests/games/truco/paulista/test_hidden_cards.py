import itertools
import random
from collections import Counter

import pytest
from open_spiel.python.observation import make_observation
from scipy import stats

import skull_spiel
from tests.games.test_public_view import observers, public
from tests.games.truco.paulista.table import after, load, steps
from tests.support import everything_seen

DRAWS_A_WORLD = 60


def all_shown(state, player):
    told = skull_spiel.render(state, player), skull_spiel.narrate(state, player)
    return everything_seen(state, player), told


@pytest.mark.parametrize(
    ("opening", "start"),
    [
        ("", {}),
        ("truco accept", {}),
        ("accept", {"score0": 11}),
        ("accept", {"score1": 11}),
        ("", {"score0": 11, "score1": 11}),
    ],
)
def test_cards_that_are_hidden_or_held_change_nothing_for_the_others(opening, start):
    """The mão shows only the 3e, and loses. The second hand follows where the match goes on."""
    game = load(**start)
    watchers, histories = observers(game), []
    for first, second in [("4o", "5p"), ("5p", "4o"), ("7e", "Ac")]:
        moves = f"{opening} 3e Kc -{first} 2p 5o -{second}"
        histories.append(steps(moves, f"{first} {second} 3e, 5o Kc 2p, 4c") + steps())
    length = len(histories[0]) - len(steps()) * (start.get("score1") == 11)
    for end in range(3, length + 1):
        states = [skull_spiel.replay(game, history[:end]) for history in histories]
        for other in states[1:]:
            assert all_shown(other, 1) == all_shown(states[0], 1)
            assert public(other, watchers) == public(states[0], watchers)
    assert len({state.information_state_string(0) for state in states}) == len(states)


@pytest.mark.parametrize("moves", ["", "refuse"])
def test_the_mao_de_onze_shows_its_chooser_only_their_own_cards(moves):
    first, second = (
        after(moves, f"{cards}, 5o Kc 2p, 4c", score1=11) for cards in ("4o 5p 3e", "6o 7o Qo")
    )
    assert all_shown(first, 1) == all_shown(second, 1)
    assert all_shown(first, 0) != all_shown(second, 0)


def test_a_hidden_card_is_in_its_owners_views_alone():
    state = after("3e Kc -4o")
    assert state.information_state_string(0) == "p0 | 4o 5p 3e vira=4c 0:3e 1:Kc 0:hide-4o"
    assert state.information_state_string(1) == "p1 | 5o Kc 2p vira=4c 0:3e 1:Kc 0:hide"
    assert public(state, observers(state.get_game()))[0][0] == (
        "public | dealt vira=4c 0:3e 1:Kc 0:hide"
    )
    seen = make_observation(state.get_game())
    for player, cards in enumerate([[0], []]):
        seen.set_from(state, player)
        assert seen.dict["played"][1, 0].nonzero()[0].tolist() == cards
        assert seen.dict["face_down"].tolist() == [[0, 0], [1, 0], [0, 0]]
        assert seen.dict["vira"].nonzero()[0].tolist() == [2]
        assert ("4o" in str(skull_spiel.render(state, player))) == bool(cards)


@pytest.mark.native
@pytest.mark.parametrize("hand_number", [0, 1])
@pytest.mark.parametrize(
    "moves", ["truco", "3e Kc -{0}", "3e Kc -{0} 2p 5o -{1}", "3e Kc -{0} 2p truco accept"]
)
def test_every_world_comes_up_equally_often(moves, hand_number):
    """The mão's cards are guessed, in the first hand of two or in the second."""
    unseen, player = ["4o", "5p", "7e", "Qc", "3e"], 1 - hand_number
    game = load(deck="_".join([*unseen, "5o", "Kc", "2p", "4c"]))
    before = steps("truco refuse") * hand_number
    worlds = set()
    for cards in itertools.permutations(unseen, 3):
        if cards[2] == "3e" or "3e" not in moves:
            hand = steps(moves.format(*cards), f"{' '.join(cards)}, 5o Kc 2p, 4c")
            state = skull_spiel.replay(game, before + hand)
            worlds.add(tuple(state.history()[len(before) :]))
    if state.is_chance_node():
        state = skull_spiel.replay(game, before + hand + steps())

    sampler, drawn = random.Random(0).random, Counter()
    for _ in range(DRAWS_A_WORLD * len(worlds)):
        history = state.resample_from_infostate(player, sampler).history()
        drawn[tuple(history[len(before) :][: len(hand)])] += 1
    assert drawn.keys() == worlds
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-4
