"""`tournament`: every bot against every other."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.compiled_game import teams_of
from skull_spiel.algorithms.support.estimates import Z_95, Estimate
from skull_spiel.algorithms.support.results import Printable, as_count
from skull_spiel.api.loading import GameLike, as_game
from skull_spiel.api.matches import exports
from skull_spiel.api.matches.match import Bots, enter, match
from skull_spiel.api.matches.match_result import MatchResult
from skull_spiel.games.core.contract import Array

BOOTSTRAP_DRAWS = 400
# OpenSpiel's Elo takes whole numbers of wins, so shares are counted in these.
SHARE_UNITS = 10**6

Matches = dict[tuple[int, int], MatchResult]


@dataclass(frozen=True, repr=False, eq=False)
class TournamentResult(Printable):
    game: str
    # The row's mean return against the column, as estimates.
    table: pd.DataFrame
    # Elo points about a mean of 0, best first: columns rating, rating_low and rating_high.
    ratings: pd.DataFrame
    matches: tuple[MatchResult, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": "skull_spiel tournament",
            "version": exports.VERSION,
            "game": self.game,
            "ratings": self.ratings.reset_index().to_dict("records"),
            "matches": [result.to_dict() for result in self.matches],
        }

    def to_json(self, path: files.PathLike) -> None:
        exports.write_json(path, self.to_dict())

    def to_csv(self, path: files.PathLike) -> None:
        """A row a match."""
        rows = [
            {"game": self.game, "bot": result.bots[0], "opponent": result.bots[1]}
            | {"seed": result.seed, **result.table.to_dict("records")[-1]}
            for result in self.matches
        ]
        exports.write_csv(path, pd.DataFrame(rows))

    def __str__(self) -> str:
        return (
            f"{self.game}, with 95% intervals\n\nMean return of the row against the column\n"
            f"{self.table.to_string(na_rep='')}\n\nElo ratings\n"
            f"{self.ratings.round().astype(int).to_string(index_names=False)}"
        )

    def _repr_html_(self) -> str:
        table = self.table.to_html(na_rep="")
        ratings = self.ratings.round().astype(int).to_html(index_names=False)
        return f"<p>Mean return of the row against the column [95%]</p>{table}<p>Elo</p>{ratings}"


def tournament(
    game: GameLike,
    bots: Bots,
    *,
    games: int = 1000,
    seed: int = 0,
    workers: int | None = None,
    executor: Any = None,
) -> TournamentResult:
    """A match of `games` for each pair, and both ways round if the sides are unequal."""
    game = as_game(game)
    names, entered, _ = enter(game, bots)
    seed = as_count("seed", seed, least=0)
    if len(set(names)) < max(2, len(names)):
        raise ValueError(
            "a tournament needs two or more bots with different names; a dict names them"
        )
    is_symmetric = len(set(teams_of(game))) == 2 and game.utility_sum() == 0
    pairs = (itertools.combinations if is_symmetric else itertools.permutations)(
        range(len(names)), 2
    )
    matches: Matches = {}
    table = pd.DataFrame(np.nan, list(names), list(names), dtype=object)
    for row, column in pairs:
        # Matches with their own deals are independent, as the ratings' intervals assume.
        own_seed = int(np.random.SeedSequence([seed, row, column]).generate_state(1)[0])
        pair = {names[row]: entered[row], names[column]: entered[column]}
        result = match(game, pair, games=games, seed=own_seed, workers=workers, executor=executor)
        matches[row, column] = result
        table.iat[row, column] = won = result.mean_return
        if is_symmetric:
            table.iat[column, row] = Estimate(0 - won.mean, 0 - won.high, 0 - won.low)
    return TournamentResult(
        str(game), table, _ratings(names, matches, seed), tuple(matches.values())
    )


def _ratings(names: tuple[str, ...], matches: Matches, seed: int) -> pd.DataFrame:
    """Intervals come from refitting to scores drawn from each match's own uncertainty."""
    shares = np.array([result.score.mean for result in matches.values()])
    trials = np.array([_effective_games(result.score) for result in matches.values()])
    # Half a win and half a loss keep a clean sweep's rating finite.
    wins, losses = shares * trials + 0.5, (1 - shares) * trials + 0.5
    draws = np.random.default_rng(seed).beta(wins, losses, (BOOTSTRAP_DRAWS, len(wins)))
    fits = [_fit(len(names), matches, drawn) for drawn in draws]
    low, high = np.percentile(fits, [2.5, 97.5], axis=0)
    rating = _fit(len(names), matches, wins / (wins + losses))
    columns = {"rating": rating, "rating_low": low, "rating_high": high}
    frame = pd.DataFrame(columns, pd.Index(names, name="bot"))
    return frame.sort_values("rating", ascending=False)


def _effective_games(score: Estimate) -> float:
    """The number of independent games behind a Wilson interval, from its farther end."""
    end = max(score.low, score.high, key=lambda bound: abs(bound - score.mean))
    return Z_95**2 * end * (1 - end) / (end - score.mean) ** 2


def _fit(bots: int, matches: Matches, shares: Array) -> Array:
    wins = np.zeros((bots, bots))
    for (row, column), share in zip(matches, shares, strict=True):
        wins[row, column] = share
        if (column, row) not in matches:
            wins[column, row] = 1 - share
    counts = np.ceil(wins * SHARE_UNITS).astype(int).tolist()
    ratings = np.array(pyspiel.elo.compute_ratings_from_matrices(counts))
    return ratings - ratings.mean()
