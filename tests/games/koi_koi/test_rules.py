from collections import Counter

import pyspiel
import pytest

import skull_spiel
from skull_spiel.games.cards.flower_cards import CARD_NAMES
from skull_spiel.games.cards.sets import card_set
from skull_spiel.games.koi_koi.scoring import total
from tests.support import legal_names, recorded

CALLS = {True: "koi-koi", False: "stop"}


def act(state, name):
    state.apply_action(state.string_to_action(name))


def names(cards):
    return [CARD_NAMES[card] for card in sorted(cards)]


def points(state):
    return [player["points"] for player in state.to_dict()["players"]]


def replay_round(state, record, seats, seen):
    """`seats` maps the record's players to ours."""
    places = dict.fromkeys(record["table"], "table") | dict.fromkeys(record["stock"], "stock")
    for player, hand in enumerate(record["hands"]):
        places |= dict.fromkeys(hand, seats[player])
    for card in range(48):
        act(state, f"to {places[card]}")
    assert state.current_player() == seats[record["dealer"]]
    hands, table = [set(hand) for hand in record["hands"]], set(record["table"])
    for player, played, first_taken, drawn, second_taken, call in record["turns"]:
        assert state.current_player() == seats[player]
        assert state.to_dict()["table"] == names(table)
        assert legal_names(state) == [f"play {name}" for name in names(hands[player])]
        hands[player].remove(played)
        for verb, card, taken in (("play", played, first_taken), ("deal", drawn, second_taken)):
            act(state, f"{verb} {CARD_NAMES[card]}")
            alike = [other for other in table if other // 4 == card // 4]
            if len(alike) == 2:
                assert state.current_player() == seats[player]
                assert legal_names(state) == [f"take {name}" for name in names(alike)]
                act(state, f"take {CARD_NAMES[taken[0]]}")
            table ^= set(taken or [card])
            seen[len(alike)] += 1
        if call is not None:
            assert state.current_player() == seats[player]
            assert legal_names(state) == (["koi-koi", "stop"] if hands[player] else ["stop"])
            act(state, CALLS[call])
            seen[CALLS[call] if hands[player] else "compulsory stop"] += 1
    seen["nobody stopped"] += call is None


def test_the_recorded_matches_replay():
    matches, seen = recorded("koikoi_matches.jsonl"), Counter()
    for match in matches:
        seats = (1, 0) if match["rounds"][0]["dealer"] else (0, 1)
        state, expected = skull_spiel.replay("koi_koi(payoff=points)", []), [30, 30]
        for record in match["rounds"]:
            replay_round(state, record, seats, seen)
            expected = [had + record["points"][seats[seat]] for seat, had in enumerate(expected)]
            assert points(state) == expected
        assert expected == [match["final"][player] for player in seats]
        lead = expected[0] - expected[1]
        assert state.is_terminal()
        assert state.returns() == [lead, -lead]
        sign = (lead > 0) - (lead < 0)
        assert skull_spiel.replay("koi_koi", state.history()).returns() == [sign, -sign]
        assert f"points {expected[0]} {expected[1]} " in state.observation_string(0)
        seen["ruined"] += min(expected) <= 0
    assert (len(matches), sum(len(match["rounds"]) for match in matches)) == (40, 300)
    rare = 0, 1, 2, 3, "koi-koi", "stop", "compulsory stop", "nobody stopped", "ruined"
    assert all(seen[event] for event in rare), seen


@pytest.mark.parametrize(
    ("cards", "calls", "expected"),
    [
        ([0, 8, 28, 40, 44], 0, 10),
        ([0, 8, 28, 44], 0, 8),
        ([0, 8, 28, 40], 0, 7),
        ([0, 8, 28], 0, 5),
        ([0, 8, 40], 0, 0),
        ([20, 24, 36], 0, 5),
        ([20, 24, 36, 4, 12, 41], 0, 5 + 2),
        ([8, 28, 32], 0, 1 + 1),
        ([8, 28, 32], 1, 3 + 3 + 1),
        ([2, 6, 10], 0, 5),
        ([2, 6, 10, 22, 34, 38], 0, 5 + 5 + 10 + 2),
        ([1, 3, 5, 7, 9, 11, 13, 43, 46], 0, 0),
        ([1, 3, 5, 7, 9, 11, 13, 43, 46, 32], 0, 1),
        ([22, 34, 38], 3, 5 + 3),
        ([22, 34, 38], 4, 5 * 2),
        ([22, 34, 38], 7, 5 * 5),
    ],
)
def test_yaku(cards, calls, expected):
    assert total(card_set(cards), calls) == expected


@pytest.mark.parametrize(
    "parameters", ["rounds=1,points=1", "rounds=2,points=1000,payoff=points", "rounds=100,points=2"]
)
def test_odd_games_keep_the_promises(parameters):
    histories = 300 if skull_spiel.backend() == "native" else 60
    report = skull_spiel.check(f"koi_koi({parameters})", histories=histories)
    assert report.ok, report


@pytest.mark.native
def test_the_longest_match_plays():
    game = pyspiel.load_game("koi_koi(rounds=100,points=1000)")
    state, bots = game.new_initial_state(), [pyspiel.make_uniform_random_bot(s, s) for s in (0, 1)]
    pyspiel.evaluate_bots(state, bots, 0)
    assert state.to_dict()["rounds_played"] == 100
    guess = state.resample_from_infostate(1, pyspiel.UniformProbabilitySampler(0, 0.0, 1.0))
    assert guess.information_state_tensor(1) == state.information_state_tensor(1)


@pytest.mark.parametrize(
    ("name", "value", "allowed"),
    [
        ("rounds", 0, "from 1 to 100"),
        ("rounds", 101, "from 1 to 100"),
        ("points", 0, "from 1 to 1000"),
        ("points", 1001, "from 1 to 1000"),
        ("payoff", "money", "one of win, points"),
    ],
)
def test_bad_parameters_are_refused_by_name(name, value, allowed):
    with pytest.raises(pyspiel.SpielError, match=f"{name} must be {allowed}"):
        pyspiel.load_game("koi_koi", {name: value})
