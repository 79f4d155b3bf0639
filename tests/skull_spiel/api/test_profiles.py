import json

import pyspiel
import pytest

import skull_spiel
from tests.support import run


@pytest.mark.parametrize(
    ("name", "histories", "states", "value", "uniform"),
    [
        ("kuhn_poker", 58, 12, -1 / 18, 11 / 24),
        ("leduc_poker", 9457, 936, -0.085606424, 2.373611111),
        ("tiny_skull_roses", 8634, 2592, 19 / 194, 1.225694444 / 2),
    ],
)
def test_small_games_are_exact(name, histories, states, value, uniform):
    found = skull_spiel.profile(name, games=100)
    assert (str(found.histories), found.information_states) == (f"{histories:,}", states)
    assert found.value.low - 1e-9 <= value <= found.value.high + 1e-9
    assert found.value.high - found.value.low < 1e-3
    assert found.uniform_exploitability == pytest.approx(uniform)


def test_a_large_game_is_sampled_and_marked():
    found = skull_spiel.profile("skull_roses")
    assert str(found.histories).startswith("est. ")
    assert found.histories.low < found.histories.mean < found.histories.high
    assert 1e19 < found.histories.mean < 1e22
    assert found.length.mean == pytest.approx(24.846307, abs=0.2)
    assert found.first_player_edge.mean == pytest.approx(0.037705758, abs=0.025)
    assert found.value is found.information_states is None


def test_figures_without_a_meaning_are_left_out():
    table = skull_spiel.compare(
        ["kuhn_poker(players=3)", "liars_dice_ir(dice_sides=3,recall_length=1)"], random_games=10
    )
    assert list(table.value) == [None, None]
    assert table.uniform_exploitability.iloc[1] is None
    assert table.index[0] == "kuhn_poker(players=3)"


def test_a_game_of_zeros():
    zeros = [[0, 0], [0, 0]]
    game = pyspiel.convert_to_turn_based(pyspiel.create_matrix_game(zeros, zeros))
    found = skull_spiel.profile(game, games=1e1)
    assert (found.value.low, found.value.high, found.uniform_exploitability) == (0, 0, 0)
    assert "uniform exploitability  0" in str(found)
    assert skull_spiel.solve(game).stopped_by == "target"


@pytest.mark.slow
def test_the_command():
    arguments = (
        "-m",
        "skull_spiel",
        "compare",
        "kuhn_poker",
        "tiny_skull_roses",
        "--random-games=50",
    )
    assert "8,634" in run(*arguments).stdout
    kuhn, _ = json.loads(run(*arguments, "--json").stdout)
    assert kuhn["histories"] == {"mean": 58, "low": 58, "high": 58, "is_exact": True}


def test_convergence_is_scaled_by_the_payoff_range():
    solutions = [
        skull_spiel.solve(name, iterations=10) for name in ("kuhn_poker", "tiny_mini_tichu")
    ]
    lines = skull_spiel.plot_convergence(solutions).get_lines()
    assert [line.get_label() for line in lines] == [
        "kuhn_poker, cfr_plus",
        "tiny_mini_tichu, cfr_plus",
    ]
    assert lines[0].get_ydata()[-1] == solutions[0].exploitability / 4
    with pytest.raises(ValueError, match="no curve"):
        skull_spiel.solve("truco", "outcome_mccfr", iterations=1).plot()
