"""The share of the variance of player 0's return that arises at chance nodes.

Values along a game are a martingale, so that variance is the expected sum of the squared changes of
value over each run of chance moves. Both ends of a run are valued by independent playouts. Their
sampling variances are taken off the squared difference, which leaves it without bias.
"""

import itertools
import math

import numpy as np
import pyspiel
from scipy.special import stdtrit

from skull_spiel.algorithms.profiles.play import Play
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.games.core.contract import CHANCE, Array

# These show how many runs a game has, and are not used again.
PILOT_GAMES = 20
# A game's first run is always valued, as it is often the deal; and about so many of the others.
LATER_RUNS = 3
# Many runs are each small beside the noise, so an end has twice as many playouts as there are runs.
LEAST_PLAYOUTS, MOST_PLAYOUTS = 2, 128
LEAST_GAMES, GAMES_AT_ONCE = 50, 100
# An interval is narrow if each end is this near.
NARROW = 0.05


def luck_of(play: Play, playouts: int, most_games: int, seed: int, rounds: int = 1) -> Estimate:
    """Each round makes about so many playouts, until the interval is narrow.

    NaN where the return never varies.
    """
    if play.game.get_type().chance_mode == pyspiel.GameType.ChanceMode.DETERMINISTIC:
        return Estimate(0.0, 0.0, 0.0)
    runs = max(1.0, np.mean([len(_runs_in(state)) for state in play.games(PILOT_GAMES)]).item())
    share, valued = LATER_RUNS / max(runs - 1, LATER_RUNS), min(runs, 1 + LATER_RUNS)
    affordable = min(MOST_PLAYOUTS, playouts / (2 * valued * LEAST_GAMES))
    copies = max(
        LEAST_PLAYOUTS, int(min(affordable, max(2 * runs, playouts / (2 * valued * most_games))))
    )
    games = max(LEAST_GAMES, min(most_games, int(playouts / (2 * valued * copies))))
    rng, returns, changes = np.random.default_rng(seed), list[float](), list[float]()
    with Progress("luck"):
        for goal in range(games, (rounds + 1) * games, games):
            while states := play.games(min(GAMES_AT_ONCE, goal - len(returns))):
                changes += _squared_changes(play, states, copies, share, rng).tolist()
                returns += [state.returns()[0] for state in states]
            luck, margin = _share_of_variance(np.array(changes), np.array(returns))
            if not margin > NARROW:
                break
    return Estimate(*np.clip([luck, luck - margin, luck + margin], 0, 1).tolist())


def _squared_changes(
    play: Play, states: list[pyspiel.State], copies: int, share: float, rng: np.random.Generator
) -> Array:
    """For each game, an estimate of their sum, from its first run and a share of the others."""
    ends, owners, weights = [], [], []
    for number, state in enumerate(states):
        for place, run in enumerate(_runs_in(state)):
            if not place or rng.random() < share:
                ends += [state.history()[:end] for end in run]
                owners.append(number)
                weights.append(1 / share if place else 1.0)
    values = play.returns_after(ends, copies).reshape(-1, 2, copies)
    noise = values.var(axis=2, ddof=1).sum(axis=1) / copies
    squares = np.diff(values.mean(axis=2))[:, 0] ** 2 - noise
    return np.bincount(np.array(owners, int), squares * weights, len(states))


def _share_of_variance(changes: Array, returns: Array) -> tuple[float, float]:
    """And the margin of its 95% interval."""
    games = len(returns)
    if not np.ptp(returns):
        return math.nan, math.nan
    spreads = (returns - returns.mean()) ** 2 * games / (games - 1)
    luck = changes.sum() / spreads.sum()
    # The delta method, for a ratio of means.
    error = np.std(changes - luck * spreads, ddof=1) / spreads.mean() / math.sqrt(games)
    return luck, stdtrit(games - 1, 0.975) * error


def _runs_in(state: pyspiel.State) -> list[tuple[int, int]]:
    """Where each run of chance moves starts and ends."""
    runs, start = [], 0
    for is_chance, moves in itertools.groupby(
        each.player == CHANCE for each in state.full_history()
    ):
        end = start + len(list(moves))
        runs += [(start, end)] * is_chance
        start = end
    return runs
