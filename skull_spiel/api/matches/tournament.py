"""`tournament`: every bot against every other."""

import html
import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.game_access.compiled_game import teams_of
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.parallel.workers import Cluster
from skull_spiel.algorithms.reporting.results import Printable, pickled_by_name
from skull_spiel.algorithms.reporting.tables import Table
from skull_spiel.algorithms.statistics import elo
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.storage import exports, files
from skull_spiel.algorithms.storage.game_lines import Recorder
from skull_spiel.api.matches.match import Bots, enter_all, play_match
from skull_spiel.api.matches.match_result import MatchResult
from skull_spiel.system.atomic import PathLike
from skull_spiel.system.stopping import INTERRUPT, until_interrupted, warn_stopped

Matches = dict[tuple[int, int], MatchResult]


@pickled_by_name
@dataclass(frozen=True, repr=False, eq=False)
class TournamentResult(Printable):
    """What `tournament` returns.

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

    def to_dict(self) -> files.Facts:
        """The result as plain facts.

        Returns:
            Every field, with the format's name and version.
        """
        return {
            "format": "skull_spiel tournament",
            "version": exports.VERSION,
            "game": self.game,
            "ratings": self.ratings.reset_index().to_dict("records"),
            "matches": [result.to_dict() for result in self.matches],
            "stopped_by": self.stopped_by,
        }

    def to_json(self, path: PathLike) -> None:
        """Writes `to_dict` as JSON.

        Args:
            path: The file, which is replaced atomically.
        """
        exports.write_json(path, self.to_dict())

    def to_csv(self, path: PathLike) -> None:
        """Writes a row for each match.

        Args:
            path: The file, which is replaced atomically.
        """
        rows = [
            {"game": self.game, "bot": result.bots[0], "opponent": result.bots[1]}
            | {"seed": result.seed, **result.table.to_dict("records")[-1]}
            for result in self.matches
        ]
        exports.write_csv(path, pd.DataFrame(rows), self.stopped_by)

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
        record: A file for `read_games`, which is replaced, and gets the games of every match.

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
    matches: Matches = {}
    recorder = None if record is None else Recorder(record, game)
    with until_interrupted() as stop:
        for row, column in pairs:
            # Matches with their own deals are independent, as the ratings' intervals assume.
            own_seed = int(np.random.SeedSequence([seed, row, column]).generate_state(1)[0])
            pair, to_come = (entries[row], entries[column]), len(pairs) - len(matches) - 1
            matches[row, column] = play_match(
                game,
                pair,
                games,
                own_seed,
                workers,
                executor,
                matches_to_come=to_come,
                recorder=recorder,
            )
            if matches[row, column].stopped_by:
                raise KeyboardInterrupt
    if not matches:
        raise KeyboardInterrupt
    if stop.was_interrupted:
        played = sum(result.games for result in matches.values())
        warn_stopped("tournament", INTERRUPT, f"{played:,} games")
    return TournamentResult(
        str(game),
        _returns(names, matches, is_symmetric),
        _ratings(names, matches, seed),
        tuple(matches.values()),
        INTERRUPT if stop.was_interrupted else None,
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
