"""The shipped table of Truco Paulista."""

import numpy as np
import pytest

import skull_spiel
from skull_spiel.algorithms.per_game.truco.equilibrium import shipped_policy
from skull_spiel.algorithms.per_game.truco.scores import Score

# From baixada-cards/truco-solver, by the mão's score: the return of the other, who has 11, when the
# vira is a 4.
OUTSIDE = [
    0.9680,
    0.9590,
    0.9395,
    0.9224,
    0.8861,
    0.8527,
    0.7831,
    0.7286,
    0.5905,
    0.4406,
    0.2683,
    0.1080,
]


def test_it_has_the_twelve_outside_values():
    table = shipped_policy().scores
    for score, value in enumerate(OUTSIDE):
        worth = table.solved[Score(score, 11, 0)][table.rankings.by_vira[0]].worth
        assert (worth.low, worth.high) == pytest.approx((-value, -value), abs=1e-4)


def test_the_whole_match_is_proven_and_more_points_never_hurt():
    table = shipped_policy().by_score()
    assert table.shape == (144, 3)
    assert (table.high - table.low).max() / 2 <= 0.01
    assert (table.low <= table.value).all() and (table.value <= table.high).all()
    lows, highs = table.low.unstack().to_numpy(), table.high.unstack().to_numpy()
    assert (lows[1:] > highs[:-1]).all() and (highs[:, 1:] < lows[:, :-1]).all()


@pytest.mark.parametrize(
    ("mao", "other", "rankings"),
    [
        (11, 11, 9),
        (4, 11, 2),
        pytest.param(10, 9, 2, marks=pytest.mark.slow),
        pytest.param(0, 0, 1, marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_score_that_is_solved_again_has_the_stored_bounds(mao, other, rankings):
    table, score = shipped_policy().scores, Score(mao, other, 0)
    steps = filter(None, table.solve(score, threads=2))
    for stored in table.solved[score][:rankings]:
        again, _ = next(steps)
        assert again.iterations == stored.iterations
        assert np.allclose(again.worth, stored.worth, rtol=0, atol=1e-7)


@pytest.mark.parametrize(("game", "score"), [("", (0, 0)), ("(score0=9,score1=4)", (9, 4))])
def test_solve_gives_it_at_once_and_says_so(game, score):
    solution = skull_spiel.solve(f"truco_paulista{game}")
    row = shipped_policy().by_score().loc[score]
    assert (solution.bounds, solution.value[0]) == ((row.low, row.high), row.value)
    assert "this table ships with the package" in str(solution)
    assert skull_spiel.exploitability(solution.game, solution.policy) == solution.exploitability


@pytest.mark.slow
def test_a_finer_target_than_the_tables_is_solved_anew():
    game, stored = "truco_paulista(score0=11,score1=11)", shipped_policy().by_score().loc[11, 11]
    solution = skull_spiel.solve(game, target=(stored.high - stored.low) / 3)
    assert solution.note is None


def test_the_bot_plays_from_any_score():
    game = "truco_paulista(score0=11,score1=10)"
    result = skull_spiel.match(game, ["paulista_equilibrium", "random"], games=400, workers=1)
    assert result.mean_return.low > 0
    with pytest.raises(ValueError, match="default parameters"):
        skull_spiel.make_bot("paulista_equilibrium", "tiny_truco_paulista", 0)
