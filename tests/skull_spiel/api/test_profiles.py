import json
import math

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


@pytest.mark.slow
def test_skull_is_counted_and_has_its_proven_value():
    found = skull_spiel.profile("skull_roses")
    assert found.histories.is_exact and f"{found.histories.mean:.2e}" == "4.29e+20"
    assert found.length.mean == pytest.approx(24.846307, abs=0.2)
    assert found.first_player_edge.mean == pytest.approx(0.037705758, abs=0.025)
    assert 0.043966 < found.value.low < found.value.high < 0.043977
    assert found.information_states is None


@pytest.mark.slow
def test_a_bot_plays_the_sampled_games():
    table = skull_spiel.compare(["truco"], bot="network", random_games=100)
    row = table.loc["truco"]
    assert row.length_low < 75 < row.length_high and "play by network" in repr(table)
    assert row.histories == row.histories_high == math.inf > row.log10_histories_low > 100


def test_every_cell_is_a_number_and_those_without_a_meaning_are_blank():
    games = ["kuhn_poker(players=3)", "liars_dice_ir(dice_sides=3,recall_length=1)"]
    table = skull_spiel.compare(games, random_games=10, search_games=3)
    assert all(kind.kind in "if" for kind in table.dtypes) and list(table.index) == games
    assert table.value.isna().all() and table.uniform_exploitability.isna().tolist() == [
        False,
        True,
    ]
    assert table.skill.isna().tolist() == table.peeking.isna().tolist() == [False, True]
    figure = skull_spiel.plot_comparison(table.sort_values("length"))
    assert [axes.get_xlabel() for axes in figure.axes][2:] == [
        "hidden bits",
        "luck",
        "skill",
        "peeking",
    ]
    assert sorted(figure.axes[1].collections[1].get_offsets()[:, 0]) == sorted(table.length)
    with pytest.raises(ValueError, match="nothing to plot"):
        skull_spiel.plot_comparison(table[["players"]])


@pytest.mark.parametrize(
    "name", [pytest.param("leduc_poker", marks=pytest.mark.slow), "tiny_truco"]
)
def test_searching_beats_random_play_and_peeking_beats_searching(name):
    fair, peeking = (f"ismcts(simulations=100,peek={each})" for each in ("false", "true"))
    assert skull_spiel.match(name, [fair, "random"], games=300).mean_return.low > 0
    result = skull_spiel.match(name, [peeking, fair], games=600)
    assert result.mean_return.low > 0 and result.bots[0].endswith("[sees hidden cards]")


def test_ismcts_plays_other_games_by_its_information_state_alone():
    states = [skull_spiel.replay("leduc_poker", [2, other, "Call", "Raise"]) for other in (0, 5)]
    for seed in range(10):
        bots = [
            skull_spiel.make_bot("ismcts(simulations=8)", "leduc_poker", 0, seed) for _ in states
        ]
        assert bots[0].step(states[0]) == bots[1].step(states[1])
    threatened = skull_spiel.replay("tic_tac_toe", [0, 4, 1])
    assert skull_spiel.make_bot("ismcts(simulations=500)", "tic_tac_toe", 1).step(threatened) == 2
    with pytest.raises(ValueError, match="can resample"):
        skull_spiel.make_bot("ismcts", "liars_dice", 0)


def test_ismcts_leaves_out_the_illegal_worlds_that_hearts_resamples():
    result = skull_spiel.match("hearts", ["ismcts(simulations=20)", "random"], games=4)
    assert result.games == 4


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
    assert kuhn["histories"] == kuhn["histories_high"] == 58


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


def test_a_long_game_string_leaves_room_for_the_figures():
    long = "turn_based_simultaneous_game(game=goofspiel(imp_info=True,num_cards=3))"
    table = skull_spiel.compare(["kuhn_poker", long], random_games=50)
    lines = repr(table).splitlines()
    assert max(map(len, lines)) <= 100 and {"players", "actions"} <= set(lines[0].split())
    assert lines[3].startswith("turn_based_simultaneous_game [1]") and f"[1] {long}" in lines
    assert list(table.index) == ["kuhn_poker", long]
