import itertools

import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import snapshot_of
from skull_spiel.algorithms.search.sensible import sensible_actions
from tests.games.truco.paulista.table import after, load, steps
from tests.games.truco.table import score
from tests.support import legal_names

RANKS, SUITS = "4567QJKA23", "oecp"


def first_trick(led, answered, vira):
    spare = [rank + suit for rank in "7QJK" for suit in SUITS]
    spare = [card for card in spare if card not in (led, answered, vira)]
    cards = f"{led} {spare[0]} {spare[1]}, {answered} {spare[2]} {spare[3]}, {vira}"
    return after(f"{led} {answered}", cards).to_dict()["trick_winners"][0]


@pytest.mark.parametrize(("turned", "manilha"), list(itertools.pairwise(RANKS + RANKS[0])))
def test_the_rank_after_the_viras_beats_all_and_alone_goes_by_suit(turned, manilha):
    plain = [rank for rank in RANKS if rank != manilha]
    rising = [rank + "p" for rank in plain] + [manilha + suit for suit in SUITS]
    for weaker, stronger in itertools.pairwise(rising):
        assert first_trick(weaker, stronger, turned + "e") == 1
        assert first_trick(stronger, weaker, turned + "e") == 0
    assert {first_trick(rank + "o", rank + "p", turned + "e") for rank in plain} == {"tied"}


def test_a_rank_that_the_deck_lacks_leaves_no_manilhas():
    state = after("6o 3o", "6o 6e 6c, 3o 3e 3c, 4o", deck="4o_6o_6e_6c_3o_3e_3c")
    assert state.to_dict()["trick_winners"] == [1]


def test_the_vira_is_any_card_that_was_not_dealt():
    state = skull_spiel.replay("truco_paulista", steps()[:-1])
    chances = {state.action_to_string(card): chance for card, chance in state.chance_outcomes()}
    left = {rank + suit for rank in RANKS for suit in SUITS} - {"4o", "5p", "3e", "5o", "Kc", "2p"}
    assert chances == pytest.approx({f"vira {card}": 1 / 34 for card in left})


TIES = "7o Qo Ko, 7e Qe Ke, 3c"


@pytest.mark.parametrize(
    ("moves", "points"),
    [
        ("7o Qe 7e Qo Ko Ke", [0, 1]),  # one each, then a tie: the first trick decides
        ("7o 7e Qo Ke", [0, 1]),
        ("Qo 7e Ko Ke", [1, 0]),
        ("7o 7e Qo Qe Ko Ke", [1, 0]),  # three ties go to the mão
        ("7o 7e -Ko Qe", [0, 1]),
        ("7o 7e Qo -Ke", [1, 0]),
        ("7o Qe -7e -Ko", [0, 1]),  # two hidden cards tie
        ("7o 7e -Qo -Ke -Ko Qe", [0, 1]),
        ("7o 7e -Qo -Ke -Ko -Qe", [1, 0]),
    ],
)
def test_ties_and_hidden_cards(moves, points):
    assert score(after(moves, TIES)) == points
    assert score(after(moves.rpartition(" ")[0], TIES)) == [0, 0]


def test_a_hidden_manilha_loses_to_the_weakest_card():
    assert after("3e 5o Kc -5p", max_hands=1).to_dict()["trick_winners"] == [1, 1]
    assert after("5p Kc 4o -5o", max_hands=1).to_dict()["trick_winners"] == [0, 0]


@pytest.mark.parametrize(
    ("moves", "player", "legal"),
    [
        ("", 0, "4o, 5p, 3e, truco"),
        ("3e", 1, "5o, Kc, 2p, truco"),
        ("3e 5o", 1, "Kc, 2p, hide Kc, hide 2p, truco"),
        ("3e Kc -4o 2p", 1, "5o, hide 5o, truco"),
        ("3e truco", 0, "accept, refuse, seis"),
        ("3e truco accept", 1, "5o, Kc, 2p"),
        ("3e truco accept Kc", 0, "4o, 5p, hide 4o, hide 5p, seis"),
        ("truco seis accept", 0, "4o, 5p, 3e, nove"),
        ("truco seis accept 3e", 1, "5o, Kc, 2p"),
        ("truco seis nove", 1, "accept, refuse, doze"),
        ("truco seis nove doze", 0, "accept, refuse"),
        ("truco seis nove doze accept", 0, "4o, 5p, 3e"),
    ],
)
def test_who_may_do_what(moves, player, legal):
    state = after(moves)
    assert (state.current_player(), ", ".join(legal_names(state))) == (player, legal)


@pytest.mark.parametrize(
    ("moves", "points"),
    [
        ("3e Kc -4o 2p 5o 5p", [1, 0]),
        ("truco refuse", [1, 0]),
        ("3e truco seis refuse", [3, 0]),
        ("truco seis nove refuse", [6, 0]),
        ("truco seis nove doze refuse", [0, 9]),
        ("truco accept 3e Kc 5p 5o", [3, 0]),
        ("truco accept 3e seis accept Kc 5p 5o", [6, 0]),
        ("truco seis nove accept 4o Kc 5o 3e", [0, 9]),
        ("truco seis nove doze accept 3e Kc 5p 5o", [12, 0]),
    ],
)
def test_what_a_hand_pays(moves, points):
    state = after(moves)
    assert score(state) == points
    assert state.is_terminal() == (12 in points)


def test_the_parameters_take_away_calls_and_hiding():
    assert legal_names(after("3e Kc", top_value=1, face_down=False)) == ["4o", "5p"]
    assert legal_names(after("truco seis", top_value=6)) == ["accept", "refuse"]


def test_the_score_limits_no_call_and_stops_at_the_target():
    state = after("truco seis nove doze accept 3e Kc 5p 5o", score0=10, score1=10, payoff="points")
    assert (score(state), state.returns()) == ([12, 10], [2, -2])


@pytest.mark.parametrize("moves", ["truco refuse", "3e truco refuse", "3e Kc 5p 5o"])
def test_the_mao_changes_however_the_hand_ended(moves):
    state = skull_spiel.replay("truco_paulista", steps(moves) + steps())
    assert (state.current_player(), legal_names(state)) == (1, ["4o", "5p", "3e", "truco"])


@pytest.mark.parametrize(("scores", "chooser"), [((3, 11), 1), ((11, 3), 0), ((11, 10), 0)])
@pytest.mark.parametrize("top_value", [1, 12])
def test_the_mao_de_onze(scores, chooser, top_value):
    start = {"score0": scores[0], "score1": scores[1], "top_value": top_value}
    state = after(**start)
    assert (state.current_player(), legal_names(state)) == (chooser, ["accept", "refuse"])
    assert score(after("refuse", **start))[1 - chooser] == scores[1 - chooser] + 1
    assert legal_names(after("accept", **start)) == ["4o", "5p", "3e"]
    assert legal_names(after("accept 3e", **start)) == ["5o", "Kc", "2p"]
    assert score(after("accept 3e Kc 5p 5o", **start)) == [min(scores[0] + 3, 12), scores[1]]
    assert score(after("accept 4o Kc 5o 3e", **start)) == [scores[0], min(scores[1] + 3, 12)]


def test_the_mao_de_onze_follows_the_target_and_can_be_reached_in_play():
    state = skull_spiel.replay(load(target=4), steps("truco seis refuse") + steps())
    assert (score(state), state.current_player()) == ([0, 3], 1)
    assert state.to_dict()["pending"]["call"] == "mao_de_onze"


def test_the_mao_de_ferro_has_no_choice_and_no_calls_and_is_not_blind():
    start = {"score0": 11, "score1": 11}
    assert legal_names(after(**start)) == ["4o", "5p", "3e"]
    assert after(**start).information_state_string(1) == "p1 | 5o Kc 2p vira=4c"
    assert after("4o Kc 5o 3e", **start).returns() == [-1, 1]


def test_a_cap_on_hands_can_leave_a_draw():
    state = skull_spiel.replay(load(max_hands=2), 2 * steps("truco refuse"))
    assert (state.is_terminal(), state.returns()) == (True, [0, 0])


@pytest.mark.parametrize(
    ("moves", "start", "left_out"),
    [
        ("3e Kc", {}, ""),
        ("3e Kc 4o", {}, "hide 5o, hide 2p"),
        ("3e Kc 4o 2p", {}, "hide 5o"),
        ("truco", {"score1": 8}, ""),
        ("truco", {"score1": 9}, "seis"),
        ("truco accept 3e", {"score1": 9}, "seis"),
        ("", {"score0": 10}, ""),
    ],
)
def test_searches_leave_out_needless_moves(moves, start, left_out):
    state = after(moves, **start)
    kept = sensible_actions(snapshot_of(state))
    needless = [action for action in state.legal_actions() if action not in kept]
    assert ", ".join(map(state.action_to_string, needless)) == left_out


def test_a_mao_de_onze_in_sentences():
    assert skull_spiel.narrate(after("accept 3e Kc -4o 2p 5o 5p", score1=11), 1) == [
        "Hand 1 was dealt, with player 0 to lead.",
        "You got the 5 of diamonds, the king of hearts and the 2 of clubs.",
        "The vira was the 4 of hearts, so any 5 was a manilha.",
        "It was your mão de onze: 3 points at stake if accepted, and 1 if refused.",
        "You accepted, so the hand became worth 3.",
        *("Player 0 played the 3 of spades.", "You played the king of hearts."),
        "Player 0 won trick 1.",
        *("Player 0 played a card face down.", "You played the 2 of clubs."),
        "You won trick 2.",
        *("You played the 5 of diamonds.", "Player 0 played the 5 of clubs."),
        "Player 0 won trick 3.",
        "Player 0 won the hand and 3 points.",
        "That made it 3 for player 0 and 11 for you.",
    ]


def test_a_deck_is_tidied():
    deck = load(deck=" kC_ao_4O_5o_6o_7o_qp").get_parameters()["deck"]
    assert deck == "Kc_Ao_4o_5o_6o_7o_Qp"


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"players": 4}, "players must be one of 2"),
        ({"top_value": 4}, "top_value must be one of 1, 3, 6, 9, 12"),
        ({"score1": 12}, "score1 must be from 0 to 11"),
        ({"deck": "4o_5o_6o_7o_Qo_Jo"}, "at least 7 cards, not 6"),
        ({"deck": "1e_4o"}, "as in 4o_Kc; '1e' is not a card"),
        ({"deck": "Kc_kc"}, "repeats Kc"),
    ],
)
def test_bad_parameters_are_refused(parameters, message):
    with pytest.raises(pyspiel.SpielError, match=message):
        load(**parameters)
