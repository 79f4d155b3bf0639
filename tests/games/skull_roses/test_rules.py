import functools
import itertools
import random
from collections import Counter

import numpy as np
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skull_spiel
from tests.support import census, cfr_plus_value, everything_seen, legal_names, random_states


def load(players, skulls, roses, wins, max_rounds):
    values = {"skulls": skulls, "roses": roses, "wins": wins, "max_rounds": max_rounds}
    return pyspiel.load_game("skull_roses", {"players": players, **values})


def after(moves, game="skull_roses"):
    return skull_spiel.replay(game, moves.split(", "))


def slow(*row):
    return pytest.param(*row, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("size", "terminals", "returns", "nash_conv", "choices"),
    [
        ((2, 1, 1, 1, 0), 2466, [0.056179470], 1.225694444, [510, 535]),
        ((2, 1, 1, 2, 2), 3084, [-0.066281919], 1.213541667, [512, 556]),
        ((2, 1, 3, 1, 1), 14993, [0.072140849], 0.638888889, [1414, 1326]),
        ((3, 1, 1, 1, 1), 5900, [0.036702486, -0.007751905], 0.388182292, [355, 319, 465]),
        slow((2, 2, 1, 1, 2), 351227, [0.106482757], 1.053240741, [23622, 23342]),
        slow((2, 1, 2, 2, 2), 466425, [0.011278301], 0.402777778, [39030, 39859]),
        slow((3, 1, 2, 1, 1), 287270, [0.026933877, -0.003682564], 5 / 12, [6876, 7477, 13910]),
    ],
)
def test_reference_values(size, terminals, returns, nash_conv, choices):
    game = load(*size)
    found = census(game)
    assert found.nodes["terminal"] == terminals
    assert found.uniform_returns[:-1] == pytest.approx(returns, abs=1e-9)
    assert found.states_with_a_choice() == choices
    if size == (2, 1, 1, 1, 0):
        assert found.nodes.total() == 8634
        assert [len(states) for states in found.information_states.values()] == [1259, 1333]
    if skull_spiel.backend() == "native" or size == (2, 1, 1, 1, 0):
        uniform = pyspiel.UniformRandomPolicy(game)
        assert pyspiel.nash_conv(game, uniform) == pytest.approx(nash_conv, abs=1e-9)


@pytest.mark.native
@pytest.mark.parametrize(
    ("size", "terminals", "returns"),
    [
        ((2, 1, 2, 1, 0), 166611915, [0.082258457]),
        ((3, 1, 1, 1, 0), 876123312, [0.008685269, -0.005792151]),
        slow((2, 1, 3, 2, 0), 122043970103147921333, [0.037705758]),
    ],
)
def test_reference_values_of_games_too_large_to_walk(size, terminals, returns):
    known = {}

    def summary(state):
        if state.is_terminal():
            return 1, np.array(state.returns())
        # Without the round's number and the history, the text is the position.
        position = str(state).partition(",")[2].rpartition("History")[0]
        key = position, state.observation_string(0).partition("starter=")[2][:1]
        if key not in known:
            actions = state.legal_actions()
            odds = state.chance_outcomes() if state.is_chance_node() else None
            odds = odds or [(action, 1 / len(actions)) for action in actions]
            below = [(summary(state.child(action)), chance) for action, chance in odds]
            known[key] = sum(n for (n, _), _ in below), sum(v * p for (_, v), p in below)
        return known[key]

    count, value = summary(load(*size).new_initial_state())
    assert count == terminals
    assert value[:-1] == pytest.approx(returns, abs=1e-9)


@pytest.mark.native
@pytest.mark.parametrize(
    ("iterations", "most"),
    # OpenSpiel's CFR+ is deterministic. It is at 0.0065 after 400 iterations, and needs about
    # 1,500 to pass 0.002, which takes too long for the quick suite.
    [(400, 0.01), pytest.param(2000, 2e-3, marks=pytest.mark.slow)],
)
def test_cfr_plus_reaches_the_value(iterations, most):
    value, nash_conv = cfr_plus_value(pyspiel.load_game("tiny_skull_roses"), iterations)
    assert value == pytest.approx(19 / 194, abs=1e-3)
    assert nash_conv < most


@pytest.mark.parametrize("players", [2, 3, 6, 12])
def test_openspiel_random_simulation(players):
    pyspiel.random_sim_test(load(players, 1, 3, 2, 0), num_sims=1, serialize=True, verbose=False)


def test_a_skull_below_the_bid_does_no_harm():
    state = after("skull, rose, rose, rose, bid 1, pass")
    assert state.to_dict()["players"][0]["wins"] == 1


def test_a_passed_player_bids_no_more_but_their_pile_can_be_turned():
    state = after("rose, rose, rose, bid 1, pass, bid 2, pass", "skull_roses(players=3)")
    assert state.current_player() == 2
    assert legal_names(state) == ["flip 0", "flip 1"]


def test_an_empty_hand_must_open():
    assert legal_names(after("rose, rose, skull, skull", "tiny_skull_roses")) == [
        f"bid {amount}" for amount in (1, 2, 3, 4)
    ]


def test_a_blind_loss_follows_the_cards_owned():
    assert after("rose, skull, bid 2, flip 1").chance_outcomes() == [(0, 0.75), (1, 0.25)]


def test_others_cannot_tell_what_was_laid_or_lost():
    states = [
        after(f"{under}, skull, rose, rose, bid 1, bid 2, pass, discard {lost}, {laid}")
        for under, lost, laid in [("rose", "rose", "skull"), ("rose", "skull", "rose")]
    ]
    assert everything_seen(states[0], 0) == everything_seen(states[1], 0)
    assert all(a != b for a, b in zip(*(everything_seen(s, 1) for s in states), strict=True))
    buried = [after(f"{card}, rose, rose, rose, bid 1, pass") for card in ("rose", "skull")]
    assert everything_seen(buried[0], 1) == everything_seen(buried[1], 1)


@pytest.mark.native
def test_resampled_losses_follow_their_chances():
    """Player 0 lost one card of four blind, then another. They have since shown one rose."""
    failure = "rose, skull, bid 2, flip 1, lose rose"
    state = after(f"{failure}, {failure}, rose, rose, bid 1, pass")
    sampler, draws = random.Random(0).random, 4000
    skulls = Counter(
        state.resample_from_infostate(1, sampler).to_dict()["players"][0]["skulls"]
        for _ in range(draws)
    )
    assert skulls[1] / draws == pytest.approx(3 / 4 * 2 / 3, abs=0.03)


@pytest.mark.native
@given(*map(functools.partial(st.integers, 1), (5, 3, 4, 3)), st.integers(0, 5), st.integers())
def test_resampling_keeps_every_view(opponents, skulls, roses, wins, max_rounds, seed):
    game, sampler = load(opponents + 1, skulls, roses, wins, max_rounds), random.Random(seed).random
    states = [state for state in random_states(game, seed) if not state.is_chance_node()]
    for state, player in zip(states[::-9], itertools.cycle(range(opponents + 1))):
        guess = state.resample_from_infostate(player, sampler)
        assert guess.information_state_string(player) == state.information_state_string(player)
        assert guess.observation_tensor(player) == state.observation_tensor(player)


@pytest.mark.parametrize(
    ("name", "value", "allowed"),
    [("skulls", 0, "1 to 12"), ("roses", 13, "1 to 12"), ("wins", 0, "1"), ("max_rounds", -1, "0")],
)
def test_bad_parameters_are_refused_by_name(name, value, allowed):
    with pytest.raises(pyspiel.SpielError, match=f"{name} must be from {allowed}"):
        pyspiel.load_game("skull_roses", {name: value})


@pytest.mark.native
def test_the_largest_game_plays():
    *_, state = random_states(load(12, 12, 12, 12, 1000), 0)
    assert sum(state.returns()) == pytest.approx(0)
    guess = state.resample_from_infostate(0, random.Random(0).random)
    assert guess.information_state_string(0) == state.information_state_string(0)
