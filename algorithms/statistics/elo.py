"""Elo ratings, with 95% intervals, from the scores of independent matches."""

import math
from collections.abc import Mapping

import numpy as np
from scipy.special import expit, ndtri

from skull_spiel.algorithms.statistics.estimates import Z_95, Estimate
from skull_spiel.games.core.contract import Array

POINTS_A_LOGIT = 400 / math.log(10)
REFITS = 400
# A clean sweep puts no limit on a gap. Intervals stop at these odds, which are 3,600 points.
LEAST_SHARE = 1e-9
_TOLERANCE, _MAX_STEPS = 1e-5, 500


def ratings(scores: Mapping[tuple[int, int], tuple[Estimate, int]], seed: int) -> Array:
    """Rows of ratings, their low ends and their high ends, about a mean of 0.

    Args:
        scores: By pair of bots, the first's score and the number of games. The bots are numbered
            from 0, and the matches must connect them all.
        seed: For the intervals, which come from refits to scores drawn from each match's own.
    """
    pairs, rng = list(scores), np.random.default_rng(seed)
    table: Array = np.array(
        [(score.mean, score.low, score.high, games) for score, games in scores.values()]
    )
    shares, lows, highs, games = (table[:, column] for column in range(table.shape[1]))
    # Evenly spread deviates, shuffled for each match, leave less noise than random ones.
    deviates = ndtri((np.arange(REFITS) + 0.5) / REFITS)
    deviates = rng.permuted(np.tile(deviates[:, None], len(pairs)), axis=0)
    drawn = _redrawn(shares, np.where(deviates < 0, lows, highs), deviates)
    # A sweep counts as if half a game had gone the other way, which keeps its rating finite.
    softened = shares.clip(0.5 / games, 1 - 0.5 / games)
    fits = fit(pairs, np.vstack([softened, shares, drawn]).clip(LEAST_SHARE, 1 - LEAST_SHARE))
    estimates, (low, high) = fits[:2], np.percentile(fits[2:], [2.5, 97.5], axis=0)
    return np.array(
        [fits[0], np.minimum(low, estimates.min(0)), np.maximum(high, estimates.max(0))]
    )


def _redrawn(shares: Array, ends: Array, deviates: Array) -> Array:
    """Wilson's limit at each deviate, for as many trials as put the 95% limit at `ends`."""
    pull = (deviates / Z_95 * (ends - shares)) ** 2 / np.maximum(ends * (1 - ends), LEAST_SHARE)
    margin = np.sign(deviates) * np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    return (shares + pull / 2 + margin) / (1 + pull)


def fit(pairs: list[tuple[int, int]], shares: Array) -> Array:
    """The most likely ratings (Bradley and Terry, 1952) for each row of the pairs' shares.

    OpenSpiel's fit is the same one, but its iteration crawls where the strengths are far apart.
    """
    bots = 1 + max(map(max, pairs))
    wins = np.zeros((len(shares), bots, bots))
    for (row, column), share in zip(pairs, shares.T, strict=True):
        wins[:, row, column] = share
        if (column, row) not in pairs:
            wins[:, column, row] = 1 - share
    losses = wins.swapaxes(1, 2)
    strengths = np.zeros((len(shares), bots))
    for _ in range(_MAX_STEPS):
        expected = expit(strengths[:, :, None] - strengths[:, None, :])
        upsets = expected.swapaxes(1, 2)
        slope = (wins * upsets - losses * expected).sum(axis=2)
        weights = (wins + losses) * expected * upsets
        curvature = np.eye(bots) * weights.sum(axis=2, keepdims=True) - weights
        # Only gaps matter, so the first bot stays at 0.
        step = np.zeros_like(strengths)
        step[:, 1:] = np.linalg.solve(curvature[:, 1:, 1:], slope[:, 1:, None])[..., 0]
        # Newton's step, damped so that it always gains.
        span = np.maximum(np.ptp(step, axis=1, keepdims=True), _TOLERANCE)
        strengths += step * np.log1p(span) / span
        if span.max() <= _TOLERANCE:
            break
    return POINTS_A_LOGIT * (strengths - strengths.mean(axis=1, keepdims=True))
