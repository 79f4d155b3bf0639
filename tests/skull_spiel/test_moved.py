"""What commit 1414320 pickled, and the imports that its manual showed, still work."""

import importlib
import pickle
import zipfile

import pytest

import skull_spiel
from skull_spiel.moved import MOVED
from tests.support import ROOT

PICKLES = zipfile.Path(ROOT / "tests" / "fixtures" / "pickles_v1.zip")


def opened(name):
    return pickle.loads((PICKLES / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("solution", "exploitability  0.010109"),
        ("belief_solution", "from 0.0979381 to 0.0979381"),
        ("sampled_solution", "0.106 [0.097, 0.115]"),
        ("openspiel_solution", "openspiel_cfr"),
        ("certificate", "0.000000008"),
        ("whole_certificate", "0.09793"),
        ("best_response", "-0.043814"),
        ("lower_bound", "0.26 [0.19, 0.33]"),
        ("match", "5 won, 0 drawn, 3 lost"),
        ("tournament", "-0.4 [-1.4, 1.1]"),
        ("profile", "0.458333"),
        ("comparison", "kuhn_poker"),
        ("check", "FAILED on 501 sampled histories"),
        ("picture", "Player 0"),
        ("study", "best=('K', '55')"),
        ("advice", "Lead"),
        ("finding", "nodes=34"),
        ("error", "failed as player"),
        ("game", "tiny_truco"),
        ("state", "aside, aside"),
    ],
)
def test_a_released_pickle_opens(name, shown):
    assert shown in str(opened(name))


@pytest.mark.parametrize("name", ["solution", "belief_solution", "openspiel_solution"])
def test_a_released_policy_is_worth_what_it_was(name):
    solution = opened(name)
    measured = skull_spiel.exploitability(solution.game, solution.policy)
    assert measured == pytest.approx(solution.exploitability, abs=1e-7)
    solution.save("again.npz")
    assert (
        skull_spiel.exploitability(solution.game, skull_spiel.load_policy("again.npz")) == measured
    )


@pytest.mark.parametrize("name", ["solution", "match", "tournament", "profile"])
def test_a_released_result_still_gives_its_facts(name):
    assert "kuhn_poker" in opened(name).to_dict()["game"]


def test_the_released_manuals_imports_work():
    from skull_spiel.algorithms.players.tichu import study_hand
    from skull_spiel.algorithms.search.counts import breadth_first
    from skull_spiel.games.piskvorky import Geometry

    assert study_hand("5c 5d").best == ("55",)
    assert breadth_first(skull_spiel.replay("tiny_piskvorky", []).get_game(), 1) == [1, 9]
    assert len(Geometry.of({"surface": "plane", "rows": 3, "cols": 3, "line": 3}).winning_sets) == 8


def test_every_old_path_leads_somewhere_and_no_other_does():
    for old in MOVED:
        module = importlib.import_module(f"skull_spiel.{old}")
        assert any(isinstance(value, type) for value in vars(module).values())
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("skull_spiel.algorithms.players.nobody")
