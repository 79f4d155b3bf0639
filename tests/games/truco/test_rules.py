import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skull_spiel
from tests.games.truco.table import after, deal, load, score
from tests.support import everything_seen, legal_names, random_states

BOTH_33 = "7e 6e 4c, 7o 6o 1b"
BOTH_FLOR = "7e 6e 5e, 10o 11o 12o"
ENVIDO_CALLS = ["envido", "real_envido", "falta_envido"]


def test_equal_counts_go_to_the_mao_and_the_other_stays_hidden():
    state = after(BOTH_33, "envido accept")
    assert score(state) == [2, 0]
    assert state.information_state_string(0) == (
        "p0 | 6e 7e 4c 0:envido 1:accept 0:has33 1:cannot-beat"
    )


@pytest.mark.parametrize(
    ("chain", "accepted", "refused"),
    [
        ("envido", 2, 1),
        ("real_envido", 3, 1),
        ("falta_envido", 17, 1),
        ("envido real_envido", 5, 2),
        ("envido falta_envido", 17, 2),
        ("real_envido falta_envido", 17, 3),
        ("envido real_envido falta_envido", 17, 5),
    ],
)
def test_envido_chains(chain, accepted, refused):
    assert score(after(BOTH_33, f"{chain} accept", score1=7)) == [accepted, 7]
    state = after(BOTH_33, f"{chain} refuse", score1=7)
    last_caller = (len(chain.split()) - 1) % 2
    assert score(state) == [[refused, 7], [0, 7 + refused]][last_caller]
    assert state.current_player() == 0
    assert legal_names(state) == ["6e", "7e", "4c", "fold", "truco"]
    assert "has" not in state.information_state_string(0)


def test_envido_comes_first():
    state = after(BOTH_33, "truco envido accept")
    assert score(state) == [2, 0]
    assert (state.current_player(), legal_names(state)) == (1, ["accept", "refuse", "retruco"])


def test_envido_can_end_the_match_with_truco_unanswered():
    state = after(BOTH_33, "truco envido accept", score0=22, score1=23)
    assert (score(state), state.returns()) == ([24, 23], [1, -1])


def test_no_envido_after_playing_a_card():
    assert legal_names(after(BOTH_33, "4c truco")) == ["accept", "refuse", "retruco"]
    assert legal_names(after(BOTH_33, "4c"))[-3:] == ENVIDO_CALLS


def test_only_the_team_that_accepted_may_raise_and_envido_is_gone():
    assert legal_names(after(BOTH_33, "truco accept")) == ["6e", "7e", "4c", "fold"]
    assert legal_names(after(BOTH_33, "truco accept 4c")) == ["1b", "6o", "7o", "fold", "retruco"]


def test_refusing_vale4_pays_three():
    assert score(after(BOTH_33, "truco retruco vale4 refuse")) == [3, 0]


def test_folding_pays_the_hand_value():
    assert score(after(BOTH_33, "fold")) == [0, 1]
    assert score(after(BOTH_33, "truco retruco accept 4c fold")) == [3, 0]


def test_falta_is_what_the_leader_lacks():
    state = after(BOTH_33, "envido falta_envido accept", score0=10, score1=20)
    assert (score(state), state.current_player()) == ([14, 20], 0)


@pytest.mark.parametrize(
    ("hands", "cards", "tricks", "result"),
    [
        ("3e 2b 4c, 3o 2c 5b", "3e 3o 2b 2c 4c 5b", ["tied", "tied", 1], [0, 1]),
        ("3e 2b 4c, 3o 2c 4b", "3e 3o 2b 2c 4c 4b", ["tied", "tied", "tied"], [1, 0]),
        ("4e 1b 2c, 5o 6c 2o", "4e 5o 6c 1b 2c 2o", [1, 0, "tied"], [0, 1]),
        ("3e 2b 4c, 3o 2c 5b", "3e 3o 4c 5b", ["tied", 1], [0, 1]),
        ("3e 2b 4c, 3o 2c 5b", "3e 5b 2b 2c", [0, "tied"], [1, 0]),
    ],
)
def test_ties(hands, cards, tricks, result):
    state = after(hands, cards, max_hands=1)
    assert state.is_terminal()
    assert (state.to_dict()["trick_winners"], score(state)) == (tricks, result)


@pytest.mark.parametrize(
    ("calls", "result"),
    [
        ("accept", [8, 14]),
        ("refuse", [6, 14]),
        ("contra_flor accept", [8, 14]),
        ("contra_flor refuse", [2, 18]),
        ("contra_flor contra_flor_resto refuse", [8, 14]),
        ("contra_flor contra_flor_resto accept", [18, 14]),
    ],
)
def test_flor_against_flor(calls, result):
    assert after(BOTH_FLOR).current_player() == 1
    state = after(BOTH_FLOR, calls, score0=2, score1=14)
    assert (score(state), state.current_player()) == (result, 0)
    assert legal_names(state) == ["5e", "6e", "7e", "fold", "truco"]


def test_a_lone_flor_scores_at_once_and_can_end_the_match():
    state = after("7e 6e 4c, 10o 11o 12o")
    assert score(state) == [0, 3]
    assert state.information_state_string(0) == "p0 | 6e 7e 4c 1:flor"
    assert after("7e 6e 4c, 10o 11o 12o", score1=21).returns() == [-1, 1]


def test_without_flor_three_of_a_suit_count_their_best_two():
    state = after(BOTH_FLOR, "envido accept", flor=False)
    assert [player["announced"] for player in state.to_dict()["players"]] == [33, "cannot beat"]


def test_partners_do_not_tie():
    state = after("3e 4b 5o, 2o 4c 5e, 3b 4o 5c, 12e 4e 5b", "3e 2o 3b 12e", players=4)
    assert (state.to_dict()["trick_winners"], state.current_player()) == ([0], 0)


def test_four_counts_are_announced_in_seat_order():
    state = after("5e 10e 4b, 7o 1o 4c, 3b 10b 4o, 6c 2c 4e", "envido accept", players=4)
    assert score(state) == [0, 2]
    assert state.observation_string(2).endswith("0:has25 1:has28 2:cannot-beat 3:cannot-beat")


def test_the_mao_moves_on_and_is_dealt_first():
    state = skull_spiel.replay("truco", [*deal(BOTH_33), "fold", *deal(BOTH_33)])
    assert state.current_player() == 1
    assert state.observation_string(1) == "p1 score 0 1 mao=1 | 6e 7e 4c"


def test_payoffs():
    moves, start = "truco accept fold", {"score0": 5, "score1": 3, "max_hands": 1}
    assert after(BOTH_33, moves, **start).returns() == [0, 0]
    assert after(BOTH_33, moves, payoff="points", **start).returns() == [-2, 2]
    assert after(BOTH_33, moves, payoff="points", score1=23).returns() == [-1, 1]


def test_the_longest_match_and_hands_fill_the_declared_lengths():
    assert load().max_game_length() == 47 * 16
    assert load(players=4).max_game_length() == 47 * 22
    state = skull_spiel.replay("truco", [*deal(BOTH_33), "fold"] * 47)
    assert score(state) == [23, 24]
    longest = (
        "envido real_envido falta_envido refuse truco accept 4c retruco accept 1b 6o vale4 accept "
        "7e 6e 7o"
    )
    assert len(longest.split()) == 16
    assert after(BOTH_33, longest, max_hands=1).is_terminal()


@pytest.mark.parametrize(
    ("one", "other", "moves"),
    [
        ("7o 6o 1b", "4e 5b 1b", ""),
        ("7o 6o 1b", "4e 5b 1b", "envido refuse truco accept 4c 1b"),
        ("7o 6o 1b", "4e 5b 1b", "envido accept 4c 1b fold"),
        ("7o 6o 5o", "1b 2b 3b", "4c"),
    ],
)
def test_unplayed_cards_and_losing_counts_stay_hidden(one, other, moves):
    states = [after(f"7e 6e 4c, {hand}", moves) for hand in (one, other)]
    assert everything_seen(states[0], 0) == everything_seen(states[1], 0)
    assert states[0].information_state_string(1) != states[1].information_state_string(1)
    assert states[0].information_state_tensor(1) != states[1].information_state_tensor(1)


def test_partners_cards_are_hidden_too():
    states = [
        after(f"7e 6e 4c, 7o 6o 1b, {partner}, 2e 2b 2o", "envido accept", players=4)
        for partner in ("3e 3b 3o", "5b 6b 1c")
    ]
    for player in (0, 1, 3):
        assert everything_seen(states[0], player) == everything_seen(states[1], player)


def test_nothing_shows_until_the_deal_ends():
    start, dealt = load().new_initial_state(), after("7e 6e 4c, 1b")
    assert all(everything_seen(start, seat) == everything_seen(dealt, seat) for seat in (0, 1))


@given(st.sampled_from([2, 4]), st.integers(1, 100), st.integers())
def test_a_match_ends_with_one_team_at_the_target(players, target, seed):
    *_, state = random_states(load(players=players, target=target), seed)
    loser, winner = sorted(score(state))
    assert loser < winner == target
    assert state.returns() == [1 if points == target else -1 for points in score(state)] * (
        players // 2
    )


@pytest.mark.parametrize(
    "parameters",
    [
        "players=4,cards=1,deck=1e_3e_3b_4c,target=5,payoff=points",
        "players=4,deck=1e_2e_7e_10e_1b_2b_7b_3o_4o_5o_6c_12c,target=9",
        "deck=1e_2e_3e_4e_5e_12e,top_value=1,fold=false,target=30,score0=11",
        "flor=false,top_value=3,max_hands=3,payoff=points,score1=20",
        "envido=false,flor=false,max_hands=2,payoff=points,fold=false",
        "target=1,envido=false",
    ],
)
def test_odd_parameters_keep_the_promises(parameters):
    histories = 400 if skull_spiel.backend() == "native" else 40
    report = skull_spiel.check(f"truco({parameters})", histories=histories)
    assert report.ok, report


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"players": 3}, "players must be one of 2, 4, not 3"),
        ({"target": 0}, "target must be from 1 to 100"),
        ({"target": 101}, "target must be from 1 to 100"),
        ({"score0": 24}, "score0 must be from 0 to 23"),
        ({"score1": 6, "target": 6}, "score1 must be from 0 to 5"),
        ({"score1": -1}, "score1 must be from 0"),
        ({"max_hands": -1}, "max_hands must be from 0"),
        ({"cards": 2}, "cards must be one of 1, 3"),
        ({"top_value": 5}, "top_value must be from 1 to 4"),
        ({"payoff": "money"}, "payoff must be one of win, points"),
        ({"deck": "1e_8e"}, "deck must be .* '8e' is not a card"),
        ({"deck": "1e_2e_1e"}, "deck must .* repeats 1e"),
        ({"deck": "1e_2e_3e_4e_5e"}, "deck must hold at least 6 cards"),
        ({"deck": "1e_2e_3e", "players": 4, "cards": 1}, "deck must hold at least 4 cards"),
    ],
)
def test_bad_parameters_are_refused_by_name(parameters, message):
    with pytest.raises(pyspiel.SpielError, match=message):
        load(**parameters)


def test_a_deck_is_read_as_people_type_it():
    assert load(deck="1E_ 7o", cards=1).get_parameters()["deck"] == "1e_7o"
