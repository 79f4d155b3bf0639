"""A match's figures, as text and as files."""

from dataclasses import dataclass, field, fields

import pandas as pd

from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.reporting.results import Printable, pickled_by_name
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.storage import exports, files
from skull_spiel.system.atomic import PathLike


@pickled_by_name
@dataclass(frozen=True, repr=False)
class MatchResult(Printable):
    """What `match` returns. Figures are the first bot's, and pairs give its own first.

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
        score: The share of games won, with a draw as half a win.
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

    def to_dict(self) -> files.Facts:
        """The result as plain facts.

        Returns:
            Every field, with the format's name and version.
        """
        rows = None if self.rows is None else self.rows.to_dict("records")
        table = self.table.reset_index().to_dict("records")
        header = {"format": "skull_spiel match", "version": exports.VERSION}
        by_bot = None if self.by_bot is None else self.by_bot.reset_index().to_dict("records")
        facts = {each.name: getattr(self, each.name) for each in fields(self)}
        return {**header, **facts, "table": table, "rows": rows, "by_bot": by_bot}

    def to_json(self, path: PathLike) -> None:
        """Writes `to_dict` as JSON.

        Args:
            path: The file, which is replaced atomically.
        """
        exports.write_json(path, self.to_dict())

    def to_csv(self, path: PathLike) -> None:
        """Writes the rows if they were asked for, and otherwise `by_bot` or the table.

        Args:
            path: The file, which is replaced atomically.
        """
        table = self.table.reset_index() if self.rows is None else self.rows
        names = {
            "game": self.game,
            "bot": self.bots[0],
            "opponent": ", ".join(self.bots[1:]),
            "seed": self.seed,
        }
        if self.by_bot is not None and self.rows is None:
            table, names = self.by_bot.reset_index(), {"game": self.game, "seed": self.seed}
        exports.write_csv(
            path, pd.concat([pd.DataFrame(names, table.index), table], axis=1), self.stopped_by
        )

    def __str__(self) -> str:
        if self.by_bot is not None:
            stopped = f", stopped by {self.stopped_by}" * bool(self.stopped_by)
            title = f"{self.games:,} games of {short_name(self.game)}{stopped}, with 95% intervals"
            shown = self.by_bot.filter(regex="^(wins|draws|losses|mean_return|win_rate)")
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
