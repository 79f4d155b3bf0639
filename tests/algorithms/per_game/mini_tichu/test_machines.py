"""Each row of the state machines, each tactic, and each switch."""

import pyspiel
import pytest

import skull_spiel
from tests.games.mini_tichu.table import dealt


def bot_at(state, off=""):
    options = ",".join(f"{part}=false" for part in ["endgame", *off.split()])
    return skull_spiel.make_bot(f"tichu_fsm({options})", state.get_game(), state.current_player())


def play(hands, moves="", off=""):
    """The bot's move. Chance's suit steps are left out of `moves`."""
    state = after(hands, moves)
    return state.action_to_string(bot_at(state, off).step(state))


def after(hands, moves):
    state = dealt(hands)
    for move in filter(None, moves.split(", ")):
        state.apply_action(state.string_to_action(move))
        while state.is_chance_node():
            state.apply_action(state.legal_actions()[0])
    return state


# Seats 0 and 1 can go out in one play. Seats 2 and 3 hold a low single, a high one and more.
HANDS = "2c 3d 4h 5s 6c / 3c 4d 5h 6s 7c / 2d 4c 8c Jc Ac / 2h 4s 9d Qd Ad"
# Seat 0 goes out, and seat 1 leads. Then seat 1 goes out too.
ONE_OUT = "23456, pass, pass, pass"
TWO_OUT = "23456, 34567, pass, pass"
# Seats 0 and 1 go out on a single, so that their partners can follow.
LATE = "2c 2d 2h 2s 5c / 3c 3d 3h 3s 6c / 4c 8c Tc Jd Ac / 4d 9d Td Qd Ad"
FIRST_OUT_LATE = "2222, pass, pass, pass, 5"
SECOND_OUT_LATE = "5, pass, pass, pass, 2222, 3333, pass, pass, 6"


@pytest.mark.parametrize(
    ("hands", "moves", "advice", "move"),
    [
        (HANDS, "2, pass, 4, pass, pass, pass", ("four", "Lead", "lead"), "2"),
        (HANDS, "6, pass", ("four", "T", "pass"), "8"),
        (HANDS, "2, 7", ("four", "O2", "play"), "8"),
        (HANDS, "5, pass, pass", ("four", "O1", "play"), "9"),
        (
            HANDS,
            f"{ONE_OUT}, 3, pass, 4, pass, pass",
            ("three, an opponent out", "Lead", "lead"),
            "2",
        ),
        (HANDS, f"{ONE_OUT}, 5, pass", ("three, an opponent out", "T", "pass"), "pass"),
        (HANDS, f"{ONE_OUT}, 3, 4", ("three, an opponent out", "O2", "play"), "9"),
        (LATE, f"{FIRST_OUT_LATE}, pass, pass", ("three, an opponent out", "O1", "play"), "9"),
        (HANDS, f"{ONE_OUT}, 3, 4, pass, pass", ("three, partner out", "Lead", "lead"), "2"),
        (LATE, f"{FIRST_OUT_LATE}, pass", ("three, partner out", "T", "defensive"), "8"),
        (HANDS, f"{ONE_OUT}, 5", ("three, partner out", "O2", "play"), "8"),
        (HANDS, f"{ONE_OUT}, 3, pass, 4, pass", ("three, partner out", "O1", "play"), "8"),
        (HANDS, TWO_OUT, ("two", "Lead", "lead"), "2"),
        (LATE, f"{SECOND_OUT_LATE}, pass", ("two", "T", "defensive"), "9"),
        (HANDS, f"{TWO_OUT}, 2", ("two", "O2", "aggressive"), "A"),
        (HANDS, f"{TWO_OUT}, 2, 4", ("two", "O1", "aggressive"), "A"),
        ("2c 4c 6c 8c Tc / 3d 5d 7d 9d Ad", "2", ("two", "O1", "aggressive"), "A"),
    ],
)
def test_every_row_of_the_machines(hands, moves, advice, move):
    state = after(hands, moves)
    assert bot_at(state).advice(state) == advice
    assert play(hands, moves) == move


def four_hands(own, seat):
    """Of seven cards each. The first of the others can lead 3, 5, 9, Q, 55 or 55599."""
    hands = ["3s 5s 5h 5d 9s 9h Qs", "2s 2h 4s 6s 8s Js Ks", "2d 4h 6h 8h Th Jh Kh"]
    hands.insert(seat, own)
    return " / ".join(hands)


@pytest.mark.parametrize(
    ("own", "seat", "moves", "move", "off", "without"),
    [
        # Leads: the cheapest part, or with a winning hand a sure one, and bombs last.
        ("3c 4d 5c 6d 7c Qc Ac", 0, "", "Q", "decomposition", "3"),
        ("3c 3d 4d 6c 8d Tc Ac", 0, "", "4", "", ""),
        ("3c 3d Tc Td Kc Qc Ac", 0, "", "Q", "", ""),
        ("2c 3c 4d 5c 6d Ac Ad", 0, "", "AA", "winning_hand", "23456"),
        ("3c 7c 7d 7h 7s Ac Ad", 0, "", "AA", "winning_hand", "3"),
        # Defensive: only a whole part, and none above the mean.
        ("3c 4c 4d 7c 7d Tc Ac", 1, "3", "T", "", ""),
        ("3c 4c 4d 7c 7d Tc Ac", 1, "Q", "pass", "evaluation", "A"),
        # Aggressive against an owner of two cards, or with a winning hand.
        ("3c 7c 7d 7h 7s Tc Ac", 1, "55599", "7777", "aggressive", "pass"),
        ("3c 7c 7d 7h 7s Ac Ad", 1, "3", "A", "winning_hand", "pass"),
        ("7c 7d 7h 7s Kc Kd Ac", 1, "55", "7777", "machines", "KK"),
        # Over the partner: at most three ranks up, and at most a ten.
        ("3c 4c 4d 8c Jc Kc Ac", 2, "5, pass", "8", "", ""),
        ("3c 4c 4d 9c Jc Kc Ac", 2, "5, pass", "pass", "pass_state", "9"),
        ("3c 4c 4d Tc Jc Kc Ac", 2, "9, pass", "T", "", ""),
        ("3c 4c 4d 8c Jc Kc Ac", 2, "9, pass", "pass", "machines", "J"),
    ],
)
def test_tactics_and_their_switches(own, seat, moves, move, off, without):
    assert play(four_hands(own, seat), moves) == move
    if off:
        assert play(four_hands(own, seat), moves, off) == without


def test_it_goes_out_even_over_its_partner():
    assert play("3c 3d / 4c 6d / Ac Ad / 5c 7d", "33, pass") == "AA"


def test_among_sure_plays_it_keeps_the_best_hand():
    hands = "2c 2d 2h 4c 4d 6c 8c 8d Tc Jd Qh / 3c 3d 4h 5s 6d 7d 9c 9d Ac Ad Ah"
    # AAA33 is as sure, and would break the straight.
    assert play(hands, "22244") == "AAA99"


def test_it_remembers_played_cards():
    hands, moves = "Ac Ad Ah 2c 4c 6c 8c / 7c 7d 7h 7s 3c Kc Kd", "AAA, 7777, pass"
    assert (play(hands, moves), play(hands, moves, "guarantees")) == ("KK", "3")


def test_a_suit_step_spares_the_straight_flush():
    hands = "3c 4c 5c 6c 7c 5d 9c 9d / 2h 2s 8h 8s Th Js Kh As"
    assert (play(hands, "5"), play(hands, "5", "suit_steps")) == ("suits d", "suits c")


def test_mistakes_are_refused():
    with pytest.raises(ValueError, match="samples must be from 1"):
        skull_spiel.make_bot("tichu_fsm(samples=0)", "mini_tichu", 0)
    with pytest.raises(ValueError, match="plays mini_tichu"):
        skull_spiel.make_bot("tichu_fsm", "kuhn_poker", 0)
    state = dealt(HANDS)
    with pytest.raises(pyspiel.SpielError, match="not its turn"):
        bot_at(state).endgame_values(state.child(state.legal_actions()[0]))
