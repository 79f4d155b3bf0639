import itertools

import pyspiel
import pytest

import skull_spiel
import tests.skull_spiel.checking.flawed_game  # noqa: F401  (registers it)
from skull_spiel.checking.rules import RulesCheck


def test_the_game_without_a_flaw_passes():
    report = skull_spiel.check("flawed(flaw=none)")
    assert report.ok, report
    assert report.whole_tree


@pytest.mark.parametrize(
    ("flaw", "promise", "words"),
    [
        ("leak", 2, "leaks"),
        ("forgetful", 2, "perfect recall"),
        ("coarse", 3, "too coarse"),
        ("leaking_tensor", 3, "leak"),
        ("peeking", 5, "peeks"),
        ("biased", 5, "chances"),
        ("unsorted", 1, "ascending"),
        ("odds", 1, "sum to 1"),
        ("sum", 1, "sum to 0"),
    ],
)
def test_each_planted_flaw_is_caught(flaw, promise, words):
    report = skull_spiel.check(f"flawed(flaw={flaw})")
    assert not report.ok
    fault = next(fault for fault in report.faults if words in fault.message)
    assert fault.promise == promise
    assert skull_spiel.replay(report.game, fault.history).history() == list(fault.history)
    assert fault.message in str(report)


@pytest.mark.parametrize("flaw", ["leak", "forgetful", "coarse", "peeking"])
def test_sampling_catches_them_too(flaw):
    report = skull_spiel.check(f"flawed(flaw={flaw})", histories=90)
    assert not report.whole_tree
    assert not report.ok


def test_kuhn_poker_passes():
    report = skull_spiel.check("kuhn_poker")
    assert report.ok, report
    assert (report.histories, report.whole_tree) == (58, True)


def test_what_a_game_lacks_is_not_offered(capfd):
    report = skull_spiel.check("liars_dice(dice_sides=2)")
    assert "resampling" in report.not_offered
    assert "resampling: not offered" in str(report)
    assert "OpenSpiel exception" not in capfd.readouterr().err


def test_simultaneous_games_are_refused():
    with pytest.raises(ValueError, match="not a sequential game"):
        skull_spiel.check("matrix_rps")


def test_replay_takes_names_and_ids_as_people_type_them():
    state = skull_spiel.replay(" Skull_Roses( players = 2 ) ", ["Rose", 1, " BID  2", "flip1"])
    assert state.history() == [0, 1, 8, 6]


@pytest.mark.parametrize("action", ["bid 9", 14])
def test_replay_names_the_step_that_fails(action):
    with pytest.raises(pyspiel.SpielError, match=r"Step 2: Illegal action.*rose"):
        skull_spiel.replay("skull_roses", ["rose", action])


def test_the_work_keeps_to_the_budget_in_a_very_long_game():
    report = skull_spiel.check("skull_roses(players=12,roses=12,skulls=12,wins=12)", histories=10)
    assert (report.ok, report.histories) == (True, 10)


@pytest.mark.parametrize("ctrl_c", [KeyboardInterrupt(), pyspiel.SpielError("Interrupted")])
def test_ctrl_c_keeps_what_was_found(ctrl_c, monkeypatch):
    inspect, calls = RulesCheck.inspect, itertools.count()

    def inspect_for_a_while(*arguments):
        if next(calls) == 20:
            raise ctrl_c
        inspect(*arguments)

    monkeypatch.setattr(RulesCheck, "inspect", inspect_for_a_while)
    with pytest.warns(RuntimeWarning, match="check was stopped"):
        report = skull_spiel.check("flawed(flaw=odds)")
    assert (report.stopped_by, report.histories, report.whole_tree) == ("interrupt", 20, False)
    assert [fault.message for fault in report.faults] == ["chances do not sum to 1"]
    assert "stopped" in str(report)
