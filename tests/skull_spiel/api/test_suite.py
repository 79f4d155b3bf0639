"""The suite's shipped figures, computed again, and measuring a network again."""

import numpy as np
import pyspiel
import pytest

import skull_spiel
from scripts import suite as rebuilding
from skull_spiel.algorithms.policies import walked
from skull_spiel.algorithms.reporting.tables import proven_digits
from skull_spiel.algorithms.solvers.cfr import SOLVERS
from skull_spiel.algorithms.trees.compiled_walk import Walker
from skull_spiel.api.experiments.result import COLUMNS
from skull_spiel.games.core import registry
from tests.games.every_game import FULL_SIZE
from tests.support import ROOT, run

SMALL = ["tiny_skull_roses", "tiny_mini_tichu", "tiny_hanafuda"]
LARGER = ["tiny_koi_koi", "tiny_truco", "tiny_truco_paulista", "small_hanafuda", "team_truco"]


def test_every_name_is_registered_and_its_value_is_proven():
    table = skull_spiel.suite()
    assert tuple(table.index) == rebuilding.NAMES
    assert {*table.index} == registry.shipped - {*FULL_SIZE} | {"skull_roses"}
    for name, row in table.dropna(subset="value_low").iterrows():
        game = pyspiel.load_game(name)
        assert (
            0 <= row.value_high - row.value_low <= 1e-4 * (game.max_utility() - game.min_utility())
        )
    assert table.index[table.value_low.isna()].tolist() == ["three_player_skull_roses"]


@pytest.mark.parametrize(
    "name", [*SMALL, *(pytest.param(each, marks=pytest.mark.slow) for each in LARGER)]
)
def test_a_small_row_comes_out_the_same(name):
    found, shipped = rebuilding.row(name), skull_spiel.suite().loc[name].to_dict()
    assert found.pop("method") == shipped.pop("method")
    assert found == pytest.approx(shipped, rel=1e-3, abs=1e-8)


@pytest.mark.native
@pytest.mark.parametrize("name", [*SMALL, pytest.param(LARGER[0], marks=pytest.mark.slow)])
def test_openspiels_tools_agree(name):
    game, row = pyspiel.load_game(name), skull_spiel.suite().loc[name]
    assert pyspiel.exploitability(game, pyspiel.UniformRandomPolicy(game)) == pytest.approx(
        row.uniform
    )
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(10):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    value = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0]
    assert abs(value - row.value_low) <= pyspiel.nash_conv(game, policy) + 1e-8


def test_calling_koi_koi_matters_in_the_tiny_game():
    table = skull_spiel.solve("tiny_koi_koi", "lp").policy.table(reach=True, values=True)
    gain = (table["value of koi-koi"] - table["value of stop"])[table.reach > 0]
    assert (gain > 0.5).any() and (gain < -0.5).any()


@pytest.mark.parametrize(
    ("low", "high", "text"),
    [
        (0.043967, 0.043976, "0.0440"),
        (-1e-9, 1e-9, "0.000000"),
        (0.4, 0.6, "[0.4, 0.6]"),
        (np.nan, np.nan, ""),
    ],
)
def test_only_proven_digits_are_shown(low, high, text):
    assert proven_digits(low, high) == text


def test_the_command_and_the_manual_show_the_table():
    shown = run("-m", "skull_spiel", "suite").stdout
    page = (ROOT / "docs" / "suite.md").read_text("utf-8")
    for name, row in skull_spiel.suite().iterrows():
        value = proven_digits(row.value_low, row.value_high)
        assert any(name in line and value in line for line in shown.splitlines())
        assert any(
            f"`{name}`" in line and f" {value.replace('-', '−')} " in line
            for line in page.splitlines()
        )


def test_the_curves_cover_every_solver_and_come_out_the_same():
    curves = skull_spiel.suite_curves()
    assert tuple(curves) == COLUMNS and {*curves.game} == {*rebuilding.NAMES}
    names = [each.name for each in SOLVERS] + ["external_mccfr", "outcome_mccfr"]
    for game in rebuilding.WALKED:
        assert {*curves.algorithm[curves.game == game]} == {*names, "ppo"}
    result = skull_spiel.experiment("tiny_hanafuda", names[:-2], iterations=20, workers=1)
    both = result.table.merge(curves, on=["game", "algorithm", "seed", "iterations"])
    assert len(both) > 30
    np.testing.assert_allclose(both.exploitability_x, both.exploitability_y, rtol=1e-2, atol=1e-12)
    lines = result.plot(baselines=True).axes[0].lines
    assert (
        sum(line.get_label().endswith("(suite)") and line.get_alpha() < 1 for line in lines) >= 10
    )
    with pytest.raises(ValueError, match="by iterations"):
        result.plot("seconds", baselines=True)


def linear(game, view, seed):
    size = skull_spiel.VectorEnv(game, 1, view=view).observation_size
    weights = np.random.default_rng(seed).normal(size=(size, game.num_distinct_actions()))

    def function(tensors, legal):
        odds = np.exp(tensors @ weights) * legal
        return odds / odds.sum(axis=1, keepdims=True)

    return skull_spiel.TensorPolicy(game, function, view)


@pytest.mark.parametrize("view", ["position", "observation", "information_state"])
def test_a_network_is_measured_again_without_a_walk(view, monkeypatch):
    game = pyspiel.load_game("tiny_skull_roses")
    first, second = linear(game, view, 0), linear(game, view, 1)
    skull_spiel.exploitability(game, first)
    with monkeypatch.context() as patch:
        patch.delattr(Walker, "walk")
        found = (
            skull_spiel.exploitability(game, second),
            skull_spiel.best_response(game, second, 1).value,
        )
    table = pyspiel.TabularPolicy(second.to_tabular().to_dict())
    assert found[0] == pytest.approx(pyspiel.exploitability(game, table), abs=1e-9)
    assert found[1] == pytest.approx(skull_spiel.best_response(game, table, 1).value, abs=1e-9)


def test_tensors_that_have_no_room_are_not_kept(monkeypatch):
    policy = linear(game := pyspiel.load_game("tiny_truco"), "position", 0)
    expected = skull_spiel.exploitability(game, policy)
    walked.walked(pyspiel.load_game("tiny_skull_roses"), "position")
    monkeypatch.setattr(walked, "KEPT_SHARE", 1e-9)
    assert walked.walked(game, "position") is None
    assert skull_spiel.exploitability(game, policy) == pytest.approx(expected, abs=1e-12)
