import json
import math

import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.per_game.hanafuda.benchmark import benchmark
from skull_spiel.algorithms.per_game.hanafuda.search_space import search_space
from skull_spiel.algorithms.reporting.results import as_json
from skull_spiel.algorithms.statistics.estimates import Z_95
from skull_spiel.reproduce.hanafuda import reproduce
from skull_spiel.reproduce.report import Effort

# Win % against random and against greedy, from 50,000 games of an independent implementation.
WIN_PERCENTS = {
    "cut_expectiminimax(depth=2)": (57.4, 48.4),
    "cut_expectiminimax(depth=3)": (58.8, 49.8),
    "cut_expectiminimax(depth=2,open=true)": (61.9, 53.5),
    "cut_expectiminimax(depth=3,open=true)": (62.8, 53.7),
    "greedy_shiko": (59.1, 50.0),
    "greedy_nanatan": (56.9, 48.3),
}
STANDARD_ERRORS = 3.3


def sizes(quick, slow):
    return pytest.mark.parametrize("games", [quick, pytest.param(slow, marks=pytest.mark.slow)])


def error_of(estimate):
    return (estimate.high - estimate.low) / 2 / Z_95


def assert_near(estimate, reference, its_error=0.0, rounding=0.0):
    allowed = STANDARD_ERRORS * math.hypot(error_of(estimate), its_error) + rounding
    assert estimate.mean == pytest.approx(reference, abs=allowed)


def play(bots, games, game="hanafuda", **options):
    return benchmark(
        pyspiel.load_game(game),
        [skull_spiel.make_bot(spec, game, 0) for spec in bots],
        games,
        **options,
    )


@sizes(40_000, 400_000)
def test_greedy_against_random_gives_the_reference_figures(games):
    found = play(("greedy", "random"), games)
    figures = [
        (found.win_rate, 0.587, 0.0005),
        (found.draw_rate, 0.01541, 0),
        (found.win_margin, 286, 0.5),
        (found.authors_loss, 160, 0.5),
        (found.loss_margin, 228, 0.5),
        *zip(found.actions.values(), (10.72, 5.12, 6.45, 9.37), [0.005] * 4, strict=True),
    ]
    for estimate, reference, rounding in figures:
        # The references come from 400,000 games.
        assert_near(estimate, reference, error_of(estimate) * math.sqrt(games / 400_000), rounding)


@sizes(3000, 100_000)
@pytest.mark.parametrize("spec", WIN_PERCENTS)
def test_win_rates_are_the_reference_ones(spec, games):
    for opponent, percent in zip(("random", "greedy"), WIN_PERCENTS[spec], strict=True):
        assert_near(play((spec, opponent), games).win_rate, percent / 100, 0.0045 / Z_95)


@sizes(600, 20_000)
def test_the_benchmark_agrees_with_match(games):
    bots = "cut_expectiminimax(depth=2,open=true)", "random"
    game = "hanafuda(months=susuki_kiku_yanagi_kiri,hand_size=3,table_size=4,payoff=points)"
    matched = skull_spiel.match(game, bots, games=games, workers=1)
    found = play(bots, 20 * games, game)
    for figure in ("win_rate", "win_margin", "loss_margin"):
        other = getattr(matched, figure)
        assert_near(getattr(found, figure), other.mean, error_of(other))
    assert sum(each.mean for each in found.actions.values()) == pytest.approx(matched.length.mean)


def test_a_seed_gives_the_same_figures_on_any_number_of_workers():
    bots = "greedy", "random"
    assert play(bots, 999, workers=1) == play(bots, 999, workers=3) != play(bots, 999, seed=1)


@pytest.mark.parametrize(
    ("spec", "game", "cause"),
    [("ismcts", "hanafuda", "use match for ismcts"), ("random", "truco", "plays hanafuda")],
)
def test_other_bots_and_games_are_refused(spec, game, cause):
    with pytest.raises(ValueError, match=cause):
        play((spec, "random"), 2, game)


def test_the_search_space_formula():
    assert [search_space(depth) for depth in (1, 2, 3, 4)] == [22, 778, 16_654, 588_190]
    assert [search_space(depth, as_printed=True) for depth in (1, 2, 3)] == [778, 778, 588_190]


def test_the_report_puts_the_slides_beside_our_figures():
    report = reproduce(Effort(scale=0.01, workers=1))
    sections = json.loads(as_json(report.to_dict()))["sections"]
    assert [len(section["rows"]) for section in sections] == [5, 20, 20, 4, 4, 4]
    greedy = {row["figure"]: row for row in sections[0]["rows"]}
    assert [row["slides"] for row in greedy.values()] == [55.2, 1961, 223, 164, 203]
    assert greedy["win %"]["ours"]["mean"] == 100 * play(("greedy", "random"), 1000).win_rate.mean
    steps = [row["ours, authors' rules"]["mean"] for row in sections[4]["rows"]]
    assert (sum(steps[:2]), sum(steps[2:])) == pytest.approx((16, 15))
    assert "1,000 games a pairing" in str(report)
