"""Curves where the tree cannot be walked: by a certifier, or against a network's earlier self."""

import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.solvers import mccfr
from skull_spiel.api.shipped import SOLVERS
from tests.support import needs_torch

# It is too large to walk, and has a quick proof.
SKULL = "skull_roses(roses=2)"
SAMPLER = "outcome_mccfr(key=observation)"
PPO = "ppo(width=32,games=128,steps=8)"


def test_a_certifier_gives_the_curve_and_the_callbacks_points(monkeypatch):
    monkeypatch.setattr(
        mccfr.OutcomeMccfr, "schedule", mccfr.OutcomeMccfr.schedule._replace(first_proof=3000)
    )
    points = []
    solution = skull_spiel.solve(SKULL, SAMPLER, iterations=7000, callback=points.append)
    assert solution.curve.iterations.tolist() == [100, 3000, 6000, 7000]
    assert [point.exploitability for point in points] == solution.curve.exploitability.tolist()
    assert solution.exploitability == skull_spiel.certificate(SKULL, solution.policy).high
    assert solution.value == tuple(each.mean for each in solution.sampled_value) == points[-1].value
    assert "at most" in str(solution)
    assert solution.plot().get_ylabel() == "exploitability"


def test_an_experiment_uses_it_where_it_takes_the_policy():
    table = skull_spiel.experiment(
        SKULL, [SAMPLER, "outcome_mccfr"], iterations=50, workers=1
    ).table
    assert 0.5 < table.exploitability[0] <= 1
    assert "cannot be measured" in table.error[1]


@needs_torch
def test_a_network_has_a_proven_curve_and_needs_no_scores():
    solution = skull_spiel.solve(SKULL, PPO, iterations=2)
    assert solution.curve.exploitability.tolist() == [solution.exploitability]
    assert solution.scores is None


@needs_torch
@pytest.mark.slow
def test_without_one_ppo_is_scored_against_its_earlier_versions():
    game = "truco(target=3)"
    skull_spiel.solve(game, PPO, iterations=5, checkpoint="run.npz")
    resumed = skull_spiel.solve(game, iterations=16, checkpoint="run.npz")
    assert resumed.scores.equals(skull_spiel.solve(game, PPO, iterations=16).scores)
    assert resumed.scores.iterations.tolist() == [1, 2, 4, 8, 16]
    assert resumed.scores.against_start.iloc[-1] > 0.2
    assert resumed.curve.empty and resumed.exploitability is None
    assert "its own earlier versions" in resumed.plot().get_ylabel()
    assert resumed.to_dict()["scores"][0]["iterations"] == 1
    with pytest.raises(ValueError, match="there is no curve"):
        skull_spiel.plot_convergence(resumed)


@pytest.mark.parametrize(
    "name", ["uniform", pytest.param("ppo(width=8)", marks=[needs_torch, pytest.mark.slow])]
)
@pytest.mark.slow
def test_a_solver_has_a_curve_wherever_exploitability_can_measure(name, monkeypatch):
    class Uniform:
        def __init__(self, game, seed):
            self.average_policy = pyspiel.UniformPolicy
            self.evaluate_and_update_policy = lambda: None

    monkeypatch.setitem(SOLVERS, "uniform", Uniform)
    game = "mini_tichu(players=2,ranks=5,suits=2,hand_size=4)"
    solution = skull_spiel.solve(game, name, iterations=1)
    assert solution.curve.exploitability.tolist() == [
        pytest.approx(skull_spiel.exploitability(game, solution.policy))
    ]
