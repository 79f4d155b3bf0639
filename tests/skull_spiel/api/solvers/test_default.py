"""What `solve` takes when no algorithm is named."""

import pyspiel
import pytest

import skull_spiel
from skull_spiel.api.solvers import choice

HAND = "truco(max_hands=1,payoff=points,envido=false,flor=false,top_value=2)"


@pytest.mark.parametrize(
    ("name", "key", "algorithm"),
    [
        ("tiny_truco", None, "cfr_plus"),
        ("leduc_poker", None, "cfr_plus"),
        (HAND, None, "public_cfr"),
        ("skull_roses", None, "belief"),
        ("truco", None, "external_mccfr"),
        ("truco(players=4)", None, "ppo"),
        ("skull_roses(players=3)", None, "ppo"),
        ("truco", "observation", "outcome_mccfr"),
        ("skull_roses", "information_state", "outcome_mccfr"),
    ],
)
def test_the_default_is_the_best_that_covers_the_game(name, key, algorithm, monkeypatch):
    monkeypatch.setattr(choice, "has_torch", lambda: True)
    assert choice.choose(pyspiel.load_game(name), None, key).name == algorithm


@pytest.mark.parametrize(
    ("name", "choices"), [("hanafuda", r"\[learn\].*outcome_mccfr"), ("chess", "openspiel_outcome")]
)
def test_where_nothing_sound_applies_the_error_gives_the_choices(name, choices, monkeypatch):
    monkeypatch.setattr(choice, "has_torch", lambda: False)
    with pytest.raises(ValueError, match=choices):
        skull_spiel.solve(name)


@pytest.mark.slow
def test_the_solved_hand_gets_its_true_value():
    low, high = skull_spiel.solve(HAND, iterations=40).bounds
    assert -0.25 < low <= -0.1751 <= high < -0.1
