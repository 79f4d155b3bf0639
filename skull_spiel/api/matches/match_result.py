"""A match's figures, as text and as files."""

from dataclasses import dataclass, field
from importlib import metadata

import pandas as pd

from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.matches.match import Match
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.reporting.tables import Table
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.storage.exports import Exportable
from skull_spiel.algorithms.storage.files import rules_version
from skull_spiel.games.jit.fingerprints import PACKAGE


@pickled_by_name
@dataclass(frozen=True, repr=False)
class MatchResult(Exportable):
    """What `match` returns. Figures are the first bot's, and pairs give its own first.

    `to_csv` writes the rows if they were asked for, and otherwise `by_bot` or the table.

    Attributes:
        game: The game string.
        bots: Their names.
        seed: The match's seed.
        games: How many were played.
        wins: Games in which its return was above every opponent's.
        draws: Games in which it equalled the best opponent's.
        losses: The other games.
        mean_return: Its mean return.
        win_rate: Wins over wins and losses: draws are left out.
        score: The share of games won, with a draw as half a win. Where the size of a win varies,
            it is the share of the stakes won: between two sides, ½ + Σ return / (2 Σ |return|).
        win_margin: The mean return in a win.
        loss_margin: The mean amount lost in a loss.
        length: The players' decisions in a game.
        seconds_per_move: Wall time, for each bot.
        table: A row for each team or seat that the first bot took, then one for the whole match.
        rows: A row a game, if asked for.
        stopped_by: `"interrupt"` if Ctrl-C cut the match short, and otherwise None.
        by_bot: At a mixed table, a row for each bot, with the columns of `table`.
        package_version: That of skull_spiel.
        rules_version: That of the game's rules, or 0 for another game than ours.
        policy_files: For each bot, the name and the SHA-256 hash of the file that its policy was
            read from, or None.
    """

    game: str
    bots: tuple[str, ...]
    seed: int
    games: int
    wins: int
    draws: int
    losses: int
    mean_return: Estimate
    win_rate: Estimate
    score: Estimate
    win_margin: Estimate
    loss_margin: Estimate
    length: Estimate
    seconds_per_move: tuple[float, ...] = field(compare=False)
    table: pd.DataFrame = field(compare=False)
    rows: pd.DataFrame | None = field(compare=False)
    stopped_by: str | None = None
    by_bot: pd.DataFrame | None = field(default=None, compare=False)
    package_version: str | None = field(default=None, compare=False)
    rules_version: int | None = field(default=None, compare=False)
    policy_files: tuple[dict[str, str] | None, ...] = field(default=(), compare=False)
    FORMAT = "match"

    def _csv(self) -> pd.DataFrame:
        table = self.table.reset_index() if self.rows is None else self.rows
        names = {"game": self.game, "bot": self.bots[0], "opponent": ", ".join(self.bots[1:])}
        if self.by_bot is not None and self.rows is None:
            table, names = self.by_bot.reset_index(), {"game": self.game}
        return pd.concat([pd.DataFrame({**names, "seed": self.seed}, table.index), table], axis=1)

    def __str__(self) -> str:
        if self.by_bot is not None:
            stopped = f", stopped by {self.stopped_by}" * bool(self.stopped_by)
            title = f"{self.games:,} games of {short_name(self.game)}{stopped}, with 95% intervals"
            shown = Table(self.by_bot.filter(regex="^(wins|draws|losses|mean_return|win_rate)"))
            return f"{title}\n{shown!r}"
        times = zip(self.bots, self.seconds_per_move, strict=True)
        lines = {
            "games": f"{self.games}: {self.wins} won, {self.draws} drawn, {self.losses} lost",
            "mean return": self.mean_return,
            "win rate": f"{self.win_rate:.1%}, draws left out",
            "margins": f"{self.win_margin:.4g} in wins, {self.loss_margin:.4g} in losses",
            "length": f"{self.length:.1f} decisions",
            "ms a move": ", ".join(f"{name} {1000 * seconds:.3g}" for name, seconds in times),
        }
        if self.stopped_by:
            lines["stopped by"] = self.stopped_by
        title = f"{' against '.join(self.bots)} in {short_name(self.game)}, with 95% intervals"
        return "\n".join([title, *(f"  {name:<13}{text}" for name, text in lines.items())])


def match_result_of(match: Match, stopped_by: str | None = None) -> MatchResult:
    first, *others = figures = [scorer.figures() for scorer in match.scorers]
    if others:
        rows = [each["table"].to_dict("records")[-1] for each in figures]
        first["by_bot"] = Table(rows, pd.Index(first["bots"], name="bot"))
        first["seconds_per_move"] = tuple(each["seconds_per_move"][0] for each in figures)
    policies = [getattr(each.trial, "policy", None) for each in match.setup.entrants]
    return MatchResult(
        **first,
        stopped_by=stopped_by,
        package_version=metadata.version(PACKAGE),
        rules_version=rules_version(match.setup.game),
        policy_files=tuple(getattr(policy, "stamp", None) for policy in policies),
    )
