import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.trees.size import count_histories
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import GAME_OVER
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.mini_tichu.parameters import Parameters
from tests.games.mini_tichu.table import dealt, load, then
from tests.support import census, cfr_plus_value, legal_names


def slow(*row):
    return pytest.param(*row, marks=[pytest.mark.slow, pytest.mark.native])


@pytest.mark.parametrize(
    ("size", "actions", "nodes"),
    [
        ((2, 3, 2, 2), 7, 1128),
        ((2, 4, 2, 3), 9, 60_157),
        ((2, 3, 3, 4), 12, 456_726),
        ((2, 2, 4, 3), 7, 21_701),
        ((4, 4, 2, 1), 5, 27_189),
        ((4, 2, 4, 2), 5, 526_341),
        slow((2, 5, 2, 5), 31, 47_379_553),
    ],
)
def test_tree_sizes(size, actions, nodes):
    game = load(*size)
    assert game.num_distinct_actions() == actions
    assert count_histories(game, 10**8) == nodes


@pytest.mark.parametrize(
    ("size", "terminals", "information_states", "uniform_value"),
    [
        ((2, 3, 2, 2), 311, 48, 57.296296),
        ((2, 4, 2, 3), 18_568, 1700, 33.407118),
        ((2, 2, 4, 3), 6256, 100, 63.345238),
        ((4, 4, 2, 1), 5920, 392, 131.071429),
        slow((2, 3, 3, 4), 141_252, 5575, 31.046251),
        slow((4, 2, 4, 2), 109_188, 1853, 80.394810),
    ],
)
def test_reference_values(size, terminals, information_states, uniform_value):
    found = census(load(*size))
    assert found.nodes["terminal"] == terminals
    assert sum(map(len, found.information_states.values())) == information_states
    expected = [uniform_value, -uniform_value] * (size[0] // 2)
    assert found.uniform_returns == pytest.approx(expected, abs=1e-6)


@pytest.mark.slow
def test_terminals_of_the_smallest_game_with_suit_steps():
    counted = {}

    def terminals(snapshot):
        key = snapshot.position.tobytes()
        if key not in counted:
            below = sum(terminals(snapshot.child(action)) for action in snapshot.legal_actions())
            counted[key] = 1 if snapshot.to_act == GAME_OVER else below
        return counted[key]

    assert terminals(Snapshot.after(registry.engine_for(Parameters(2, 5, 2, 5)))) == 15_035_154


@pytest.mark.native
@pytest.mark.parametrize(
    ("size", "iterations", "nash_value"),
    [
        ((2, 3, 2, 2), 300, 62.666667),
        slow((2, 2, 4, 3), 100, 130),
        slow((2, 4, 2, 3), 400, 59.428571),
        slow((2, 3, 3, 4), 200, 78.190476),
    ],
)
def test_nash_values(size, iterations, nash_value):
    value, nash_conv = cfr_plus_value(load(*size), iterations)
    assert nash_conv < 0.1
    assert value == pytest.approx(nash_value, abs=nash_conv + 1e-6)


def test_the_tiny_game_is_the_same_game():
    assert (
        pyspiel.load_game("tiny_mini_tichu").get_parameters() == load(2, 4, 2, 3).get_parameters()
    )


def test_each_card_goes_by_the_free_places():
    state = skull_spiel.replay("tiny_mini_tichu", ["to 0", "aside"])
    assert state.chance_outcomes() == [(0, 2 / 6), (1, 3 / 6), (2, 1 / 6)]
    assert then(state, "aside, to 0, to 0, to 1, to 1").chance_outcomes() == [(1, 1.0)]


FOUR_HANDS = "2c 9c / 3c Tc / 4c Kc / 5c Ac"


def test_the_leader_may_not_pass_and_a_pass_does_not_bar_a_later_play():
    assert legal_names(dealt(FOUR_HANDS)) == ["2", "9"]
    assert legal_names(dealt(FOUR_HANDS, "2, pass, 4, pass, pass")) == ["pass", "T"]


def test_a_forced_pass_is_still_a_decision():
    state = dealt(FOUR_HANDS, "2, pass, pass, A")
    assert (state.current_player(), legal_names(state)) == (0, ["pass"])


def test_an_owner_who_is_out_takes_the_trick_and_the_next_seat_leads():
    state = dealt(FOUR_HANDS, "2, 3, 4, 5, pass, T, pass, pass")
    assert (state.current_player(), legal_names(state)) == (0, ["pass"])
    state = then(state, "pass")
    assert (state.current_player(), legal_names(state)) == (2, ["K"])
    assert [player["points"] for player in state.to_dict()["players"]] == [0, 15, 0, 0]


def test_a_double_victory_ignores_the_cards():
    moves = "2, 3, 4, 5, 9, pass, K"
    assert dealt(FOUR_HANDS, moves).returns() == [300, -300, 300, -300]
    assert dealt(FOUR_HANDS, moves, first_bonus=0, double_victory=7).returns() == [7, -7, 7, -7]


def test_the_scoring_example():
    """Seats 0, 1 and 3 go out with 25, 30 and 10. Seat 2 has 20 in tricks and 15 in hand."""
    hands = "2c 5c Tc Kc Ac / 2d 5d Td Kd Ad / 2h 5h Th Kh Ah / 2s 5s Ts Ks As"
    tricks = [
        "5, pass, pass, T, K, pass, pass, pass",  # 25 to seat 0
        "2, pass, pass, pass",
        "T, pass, K, pass, pass, pass",  # 20 to seat 2
        "2, 5, pass, T, pass, K, pass, A, pass, pass, pass",  # 25 to seat 1
        "5, pass, pass, pass",  # 5 to seat 1
        "2, pass, pass, A, pass, pass, pass",  # seat 0 is out
        "K, pass, A, pass",  # seat 1 is out, and seat 3 takes 10
        "2",
    ]
    state = dealt(hands, ", ".join(tricks))
    assert [player["points"] for player in state.to_dict()["players"]] == [25, 30, 20, 10]
    assert state.to_dict()["scores"] == [145, 55]
    assert state.returns() == [90, -90, 90, -90]


def test_with_two_players_each_keeps_their_tricks():
    state = dealt("2c 5c Ac / 3c Tc Kc", "5, T, pass, 3, A, pass, 2")
    assert state.to_dict()["scores"] == [100 + 10, 15]
    assert state.returns() == [95, -95]


def test_the_declared_range_of_returns():
    assert pyspiel.load_game("mini_tichu").max_utility() == 300
    assert pyspiel.load_game("mini_tichu(double_victory=0)").min_utility() == -200
    assert pyspiel.load_game("tiny_mini_tichu").max_utility() == 120


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [
        ("players=3", "players must be one of 2, 4, not 3"),
        ("ranks=0", "ranks must be from 1 to 13, not 0"),
        ("ranks=14", "ranks must be from 1 to 13, not 14"),
        ("suits=0", "suits must be from 1 to 4, not 0"),
        ("suits=5", "suits must be from 1 to 4, not 5"),
        ("hand_size=0", "hand_size must be from 1 to 13, not 0"),
        ("players=2,hand_size=14", "hand_size must be from 1 to 13, not 14"),
        ("ranks=12", r"hand_size must be at most ranks \* suits, the 48 cards"),
        ("first_bonus=-1", "first_bonus must be from 0 to 10000, not -1"),
        ("double_victory=10001", "double_victory must be from 0 to 10000, not 10001"),
    ],
)
def test_bad_parameters_are_refused_by_name(parameters, complaint):
    with pytest.raises(pyspiel.SpielError, match=complaint):
        pyspiel.load_game(f"mini_tichu({parameters})")


@pytest.mark.native
@pytest.mark.parametrize(
    "size",
    [
        (2, 5, 2, 5),
        (2, 10, 1, 5),
        (2, 5, 4, 9),
        (4, 5, 4, 5),
        (4, 13, 4, 4),
        (2, 4, 4, 8),
        (2, 1, 2, 1),
        slow((2, 6, 2, 5)),
        slow((2, 13, 2, 13)),
        slow((2, 13, 4, 13)),
        slow((4, 7, 3, 5)),
        slow((4, 12, 2, 6)),
        slow((4, 4, 4, 4)),
        slow((4, 1, 4, 1)),
    ],
    ids=str,
)
def test_odd_sizes_keep_the_promises(size):
    report = skull_spiel.check(load(*size, first_bonus=0, double_victory=35), histories=500)
    assert report.ok, report
