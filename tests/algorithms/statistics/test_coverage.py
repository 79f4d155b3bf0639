"""Each kind of interval that we print covers the truth in simulation, and is not too wide.

A sample is a column, so a cell of a grid is simulated in one call.
"""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special, stats

from skull_spiel.algorithms.matches.scoring import Figures
from skull_spiel.algorithms.matches.series import PlayedGame
from skull_spiel.algorithms.responses.harness import mean_gain
from skull_spiel.algorithms.statistics import elo
from skull_spiel.algorithms.statistics.estimates import Z_95, Estimate, RatioTally, Tally, share_of

LEAST = 0.93
SAMPLES = 2000
SIZES = [2, 5, 20, 100, pytest.param(500, marks=pytest.mark.slow)]
RARE = [0, 0.003, 0.01, 0.03, 0.1, 0.3]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def coverage(estimate, truth):
    """A sample that gives no figure claims nothing."""
    missed = (estimate.low > truth + 1e-12) | (estimate.high < truth - 1e-12)
    return 1 - np.mean(missed)


def width(estimate):
    return np.mean(estimate.high - estimate.low)


def tally_of(values):
    tally = Tally()
    tally.add_many(values)
    return tally


def ratio_of(tops, bottoms):
    tally = RatioTally()
    tally.add_many(tops, bottoms)
    return tally


def game(least, most, longest=1000):
    return SimpleNamespace(
        min_utility=lambda: least,
        max_utility=lambda: most,
        utility_sum=lambda: 0,
        max_game_length=lambda: longest,
    )


def kinds_of_deal(sides):
    """Outcomes by replay: swept, lost throughout, drawn, a lone win among draws, and split."""
    lone = np.eye(sides)[0]
    return np.array([np.ones(sides), -np.ones(sides), np.zeros(sides), lone, 2 * lone - 1])


@pytest.mark.parametrize("deals", SIZES)
@pytest.mark.parametrize(
    "sides", [2, 6, *(pytest.param(n, marks=pytest.mark.slow) for n in (3, 4, 5))]
)
def test_win_rate_and_score_for_every_mix_of_deals(sides, deals, rng):
    kinds = kinds_of_deal(sides)
    wins, decided, score = (kinds > 0).sum(1), (kinds != 0).sum(1), (1 + kinds.mean(1)) / 2
    draws = [(0, 0), (0.03, 0), (0.2, 0.1), (0, 0.4)]
    mixes = [(won, lost, *drawn) for won in RARE[::2] for lost in RARE for drawn in draws]
    mixes += [(0.97, 0.03, 0, 0), (0.9, 0, 0, 0), (0.5, 0.5, 0, 0), (0.02, 0.01, 0.97, 0)]
    uniform = rng.random((deals, SAMPLES))
    for mix in mixes:
        chances = np.array([*mix, 1 - sum(mix)])
        dealt = np.cumsum(mix).searchsorted(uniform)
        win_rate = ratio_of(wins[dealt], decided[dealt]).proportion(sides)
        assert coverage(win_rate, chances @ wins / (chances @ decided)) >= LEAST, mix
        scored = tally_of(score[dealt]).estimate_within(0, 1)
        assert coverage(scored, chances @ score) >= LEAST, mix


@pytest.mark.parametrize("deals", [100, 500, 5000])
def test_a_rare_sweep_among_split_deals_exactly(deals):
    """The hardest case, summed over the number of sweeps and not simulated."""
    swept = np.arange(80)
    sweeps = np.arange(deals)[:, None] < swept
    found = ratio_of(1 + sweeps, np.full(sweeps.shape, 2)).proportion(2)
    for rate in np.geomspace(0.05, 30, 400) / deals:
        covers = (found.low <= (1 + rate) / 2) & ((1 + rate) / 2 <= found.high)
        assert stats.binom.pmf(swept, deals, rate) @ covers >= LEAST
    # One more sweep moves each end by about one game, never by a leap.
    for end in (found.low, found.high):
        assert abs(np.diff(end)).max() < 2 / (2 * deals)


@pytest.mark.parametrize(("deals", "allowed"), [(100, 1.3), (500, 1.1), (10_000, 1.03)])
@pytest.mark.parametrize("swept", [0.2, 0.5, 1])
def test_pairing_pays(deals, swept, allowed, rng):
    """Against the width that the true variance gives, which falls as more deals are split."""
    wins = rng.choice(3, (deals, 50), p=[swept / 2, 1 - swept, swept / 2])
    found = ratio_of(wins, np.full(wins.shape, 2)).proportion(2)
    assert width(found) < allowed * Z_95 * np.sqrt(swept / deals)


@pytest.mark.parametrize("deals", [500, 10**6, 10**9])
def test_deals_that_all_split_leave_little_doubt(deals):
    found = Tally(deals, deals / 2, deals / 4).estimate_within(0, 1)
    assert 2.5 / deals < width(found) < 3.7 / deals


PAYOFFS = {
    "even": ([-1, 1], [0.5, 0.5]),
    "lopsided": ([-1, 1], [0.04, 0.96]),
    "rare jackpot": ([-1, 1, 20], [0.6, 0.38, 0.02]),
    "rare ruin": ([-20, -1, 0, 2], [0.005, 0.2, 0.3, 0.495]),
    "points": (range(-12, 13), stats.binom.pmf(range(25), 24, 0.55)),
    "doubling": ([-8, -4, -2, -1, 1, 2, 4, 8, 16], np.array([1, 2, 4, 8, 16, 8, 4, 2, 1]) / 46),
}


@pytest.mark.parametrize("deals", SIZES)
@pytest.mark.parametrize("name", PAYOFFS)
@pytest.mark.parametrize("luck", [0, 0.9])
def test_a_matchs_return_and_margins(name, deals, luck, rng):
    """With chance `luck` the cards decide, and the replay's payoff is the first's opposite."""
    values, chances = map(np.array, PAYOFFS[name])
    payoffs = rng.choice(values, (deals, 2, SAMPLES), p=chances)
    payoffs[:, 1] = np.where(rng.random((deals, SAMPLES)) < luck, -payoffs[:, 0], payoffs[:, 1])
    chances = np.concatenate([(1 - luck / 2) * chances, luck / 2 * chances])
    values = np.concatenate([values, -values])
    figures = Figures(2)
    played = {
        "payoff": payoffs,
        "outcome": np.sign(payoffs),
        "winnings": payoffs.clip(min=0),
        "stakes": abs(payoffs),
    }
    figures.add(
        np.stack([played.get(each, np.ones_like(payoffs)) for each in PlayedGame._fields], -1)
    )
    found = figures.estimates(game(values.min(), values.max()), 2, stakes_vary=False)
    found["stakes"] = figures.estimates(game(values.min(), values.max()), 2, True)["score"]
    truths = {
        "mean_return": chances @ values,
        "win_margin": np.average(values, weights=chances * (values > 0)),
        "loss_margin": -np.average(values, weights=chances * (values < 0)),
        "win_rate": np.average(values > 0, weights=chances * (values != 0)),
        "score": chances @ (1 + np.sign(values)) / 2,
        "stakes": (1 + chances @ values / (chances @ abs(values))) / 2,
    }
    for figure, truth in truths.items():
        assert coverage(found[figure], truth) >= LEAST, figure


LENGTHS = {
    "bell": stats.poisson(20, loc=5),
    "geometric": stats.geom(0.1),
    "long tail": stats.lognorm(0.8, scale=30),
    "rarely longer": stats.bernoulli(0.03, loc=2),
    "rarely over at once": stats.rv_discrete(values=([0, 30], [0.02, 0.98])),
    "rarely any": stats.poisson(0.05),
}


@pytest.mark.parametrize("games", SIZES[1:])
@pytest.mark.parametrize("name", LENGTHS)
def test_lengths_and_other_counts(name, games, rng):
    lengths = LENGTHS[name].rvs(size=(games, SAMPLES), random_state=rng)
    assert coverage(tally_of(lengths).estimate_positive(), LENGTHS[name].mean()) >= LEAST


@pytest.mark.parametrize("name", ["bell", "geometric"])
def test_a_far_limit_does_not_widen_a_length(name, rng):
    found = tally_of(LENGTHS[name].rvs(size=(2000, 50), random_state=rng)).estimate_positive(10**6)
    assert width(found) < 1.15 * 2 * Z_95 * LENGTHS[name].std() / np.sqrt(2000)


@pytest.mark.parametrize("games", SIZES[1:])
@pytest.mark.parametrize("name", ["bell", "geometric"])
def test_ratios_and_shares_over_games_of_uneven_length(name, games, rng):
    lengths = LENGTHS[name].rvs(size=(games, SAMPLES), random_state=rng)
    # Longer games branch more.
    choices = rng.poisson(2 * lengths + lengths**2 / 10)
    truth = 2 + LENGTHS[name].moment(2) / LENGTHS[name].mean() / 10
    assert coverage(ratio_of(choices, lengths).estimate(), truth) >= LEAST
    for share in (0.003, 0.05, 0.5):
        by_move = rng.binomial(lengths, share)
        by_game = lengths * (rng.random(lengths.shape) < share)
        for counted in (by_move, by_game):
            assert coverage(ratio_of(counted, lengths).proportion(), share) >= LEAST


@pytest.mark.parametrize("deals", SIZES[2:])
def test_losing_margins_over_wins(deals, rng):
    """The Amê authors' ratio, in which a deal may add to the top alone.

    It has no limit, and at five deals covers only 91%. It is printed for 50,000.
    """
    wins = rng.binomial(2, 0.6, (deals, SAMPLES))
    lost_by = rng.gamma(1.2 * (2 - wins), 200)
    assert coverage(ratio_of(lost_by, wins).estimate(), 0.4 * 240 / 0.6) >= LEAST


@pytest.mark.parametrize("trials", [1, 8, 20, 200])
def test_shares_of_independent_trials_exactly(trials):
    counts = np.arange(trials + 1)
    found = share_of(counts, trials)
    for share in np.linspace(0, 1, 201):
        covers = (found.low <= share) & (share <= found.high)
        assert stats.binom.pmf(counts, trials, share) @ covers >= 0.95


def each_sample(estimate):
    return [Estimate(*row) for row in zip(estimate.mean, estimate.low, estimate.high, strict=True)]


@pytest.mark.parametrize("games", [(2, 2), (5, 200), (30, 30), (300, 300)])
@pytest.mark.parametrize("chances", [(0.5, 0.5), (0.3, 0.4), (0.6, 0.7), (0.99, 0.2), (0.98,) * 2])
@pytest.mark.parametrize("seats", [2, 4])
def test_the_lower_bound(games, chances, seats, rng):
    returns = []
    for count, chance in [*zip(games, chances, strict=True)] * (seats // 2):
        payoffs = rng.choice([1, -1], (count, SAMPLES // 2), p=[chance, 1 - chance])
        returns.append(each_sample(tally_of(payoffs).estimate_within(-1, 1)))
    gains = [mean_gain(each, np.eye(len(each))) for each in zip(*returns, strict=True)]
    truth = max(0, sum(chances) - 1)
    assert np.mean([coverage(gain, truth) for gain in gains]) >= LEAST
    assert min(map(width, gains)) > 0


@pytest.mark.parametrize(
    ("truth", "games"),
    [
        ([0, 100, 300], 20),
        pytest.param([0, 800], 100, marks=pytest.mark.slow),
        pytest.param([0, 0, 0, 0], 4, marks=pytest.mark.slow),
        pytest.param([0, 50, 100, 150], 1000, marks=pytest.mark.slow),
        pytest.param([0, 400, 800, 1200, 1600], 20, marks=pytest.mark.slow),
        pytest.param([0, 400, 800, 1200, 1600], 500, marks=pytest.mark.slow),
        pytest.param([0, 0, 0, 0, 0, 0, 900], 50, marks=pytest.mark.slow),
        pytest.param([0, 0, 0, 700, 700, 700], 20, marks=pytest.mark.slow),
    ],
)
def test_elo_ratings(truth, games, rng):
    truth, samples = np.array(truth) - np.mean(truth), 300
    scores = {}
    for pair in itertools.combinations(range(len(truth)), 2):
        chance = special.expit((truth[pair[0]] - truth[pair[1]]) / elo.POINTS_A_LOGIT)
        scores[pair] = each_sample(share_of(rng.binomial(games, chance, samples), games))
    rated = np.array(
        [
            elo.ratings({pair: (each[seed], games) for pair, each in scores.items()}, seed)
            for seed in range(samples)
        ]
    )
    for bot, rating in enumerate(truth):
        assert coverage(Estimate(*rated[:, :, bot].T), rating) >= LEAST
    if games == 1000:
        assert width(Estimate(*rated[:, :, 0].T)) < 1.2 * 2 * Z_95 * rated[:, 0, 0].std()
