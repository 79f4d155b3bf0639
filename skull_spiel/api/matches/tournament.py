"""`tournament`: every bot against every other."""

import html
import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.game_access.compiled_game import teams_of
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.matches.match import Match
from skull_spiel.algorithms.parallel.workers import Cluster
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.reporting.tables import Table
from skull_spiel.algorithms.statistics import elo
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.storage.exports import Exportable
from skull_spiel.algorithms.storage.game_lines import recording
from skull_spiel.api.matches.match import Bots, enter_all
from skull_spiel.api.matches.match_result import MatchResult, match_result_of
from skull_spiel.system.atomic import PathLike

Matches = dict[tuple[int, int], MatchResult]


@pickled_by_name
@dataclass(frozen=True, repr=False, eq=False)
class TournamentResult(Exportable):
    """What `tournament` returns. `to_csv` writes a row for each match.

    Attributes:
        game: The game string.
        table: The row's mean return against the column, as estimates.
        ratings: Elo points about a mean of 0, best first, in the columns `rating`, `rating_low`
            and `rating_high`.
        matches: Each match's own result.
        stopped_by: `"interrupt"` if Ctrl-C cut it short, and otherwise None. A bot that had not
            played by then has no rating.
    """

    game: str
    table: pd.DataFrame
    ratings: pd.DataFrame
    matches: tuple[MatchResult, ...]
    stopped_by: str | None = None
    FORMAT, UNWRITTEN = "tournament", ("table",)

    def _csv(self) -> pd.DataFrame:
        rows = [
            {"game": self.game, "bot": result.bots[0], "opponent": result.bots[1]}
            | {"seed": result.seed, **result.table.to_dict("records")[-1]}
            for result in self.matches
        ]
        return pd.DataFrame(rows)

    def __str__(self) -> str:
        return (
            f"{short_name(self.game)}, with 95% intervals{self._remark}\n\n"
            "Mean return of the row against the column\n"
            f"{Table(self.table)!r}\n\nElo ratings\n"
            f"{self.ratings.round().astype(int).to_string(index_names=False)}"
        )

    def _repr_html_(self) -> str:
        table = Table(self.table)._repr_html_()
        ratings = self.ratings.round().astype(int).to_html(index_names=False)
        title = f"{short_name(self.game)}: mean return of the row against the column [95%]"
        return f"<p>{html.escape(title + self._remark)}</p>{table}<p>Elo</p>{ratings}"

    @property
    def _remark(self) -> str:
        return f"; stopped by {self.stopped_by}" if self.stopped_by else ""


def tournament(
    game: GameLike,
    bots: Bots,
    *,
    games: int = 1000,
    seed: int = 0,
    workers: int | None = None,
    executor: "Cluster | None" = None,
    record: PathLike | None = None,
) -> TournamentResult:
    """Plays a match for each pair of bots, and both ways round if the sides are unequal.

    Args:
        game: A game, or a game string.
        bots: Two or more, as `match` takes them, with different names.
        games: How many in each match, rounded up to whole deals.
        seed: The same seed gives the same result, on any number of workers.
        workers: How many processes. By default short work uses this one, and long work all cores.
        executor: A Dask client, to play on its cluster.
        record: As in `match`. It gets the games of every match.

    Returns:
        The matches, a table of their mean returns, and Elo ratings. After Ctrl-C they are those of
        the games so far, and `stopped_by` says so.
    """
    game = as_game(game)
    entries, seed = enter_all(game, bots), as_count("seed", seed, least=0)
    names = [entry.name for entry in entries]
    if len(set(names)) < max(2, len(names)):
        raise ValueError(
            "a tournament needs two or more bots with different names; a dict names them"
        )
    is_symmetric = len(set(teams_of(game))) == 2 and game.utility_sum() == 0
    pairing = itertools.combinations if is_symmetric else itertools.permutations
    pairs = list(pairing(range(len(names)), 2))
    with recording(record, game) as recorder:
        # Matches with their own deals are independent, as the ratings' intervals assume.
        seeds = (int(np.random.SeedSequence([seed, *pair]).generate_state(1)[0]) for pair in pairs)
        played = [
            Match(game, (entries[row], entries[column]), games, own_seed, recorder=recorder)
            for (row, column), own_seed in zip(pairs, seeds, strict=True)
        ]
        with LongCall("tournament", sum(each.games for each in played), "games") as call:
            for number, each in enumerate(played, start=1):
                each.play(call, workers, executor, matches_to_come=len(played) - number)
    matches = {
        pair: match_result_of(each, call.stopped_by if done < each.games else None)
        for pair, each in zip(pairs, played, strict=True)
        if (done := each.scorers[0].games)
    }
    return TournamentResult(
        str(game),
        _returns(names, matches, is_symmetric),
        _ratings(names, matches, seed),
        tuple(matches.values()),
        call.stopped_by,
    )


def _returns(names: list[str], matches: Matches, is_symmetric: bool) -> pd.DataFrame:
    table = Table(np.nan, names, names, dtype=object)
    for (row, column), result in matches.items():
        table.iat[row, column] = won = result.mean_return
        if is_symmetric:
            table.iat[column, row] = Estimate(0 - won.mean, 0 - won.high, 0 - won.low)
    return table


def _ratings(names: list[str], matches: Matches, seed: int) -> pd.DataFrame:
    """The first bot meets the others in order, so those that have played are the first few."""
    scores = {pair: (result.score, result.games) for pair, result in matches.items()}
    rated = elo.ratings(scores, seed).T
    index = pd.Index(names[: len(rated)], name="bot")
    frame = pd.DataFrame(rated, index, ["rating", "rating_low", "rating_high"])
    return frame.sort_values("rating", ascending=False)
