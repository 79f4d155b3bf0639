"""A match's figures. The replays of one deal count as one sample."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyspiel

from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.estimates import Estimate, RatioTally, Tally
from skull_spiel.algorithms.support.results import Printable
from skull_spiel.api.matches import exports
from skull_spiel.api.matches.series import Fixture, Played


@dataclass(frozen=True, repr=False)
class MatchResult(Printable):
    """Figures are the first bot's, except for pairs."""

    game: str
    bots: tuple[str, ...]
    seed: int
    games: int
    wins: int
    draws: int
    losses: int
    mean_return: Estimate
    # Draws are left out.
    win_rate: Estimate
    # A draw is half a win.
    score: Estimate
    # The mean return in a win, and the mean amount lost in a loss.
    win_margin: Estimate
    loss_margin: Estimate
    # The players' decisions in a game.
    length: Estimate
    seconds_per_move: tuple[float, ...] = field(compare=False)
    # A row for each team or seat that the first bot took, then one for the whole match.
    table: pd.DataFrame = field(compare=False)
    # A row a game, if asked for.
    rows: pd.DataFrame | None = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        rows = None if self.rows is None else self.rows.to_dict("records")
        table = self.table.reset_index().to_dict("records")
        header = {"format": "skull_spiel match", "version": exports.VERSION}
        return {**header, **vars(self), "table": table, "rows": rows}

    def to_json(self, path: files.PathLike) -> None:
        exports.write_json(path, self.to_dict())

    def to_csv(self, path: files.PathLike) -> None:
        """Writes the rows if they were asked for, and otherwise the table."""
        table = self.table.reset_index() if self.rows is None else self.rows
        names = {
            "game": self.game,
            "bot": self.bots[0],
            "opponent": self.bots[1],
            "seed": self.seed,
        }
        exports.write_csv(path, pd.concat([pd.DataFrame(names, table.index), table], axis=1))

    def __str__(self) -> str:
        times = zip(self.bots, self.seconds_per_move, strict=True)
        lines = {
            "games": f"{self.games}: {self.wins} won, {self.draws} drawn, {self.losses} lost",
            "mean return": self.mean_return,
            "win rate": f"{self.win_rate:.1%}, draws left out",
            "margins": f"{self.win_margin:.4g} in wins, {self.loss_margin:.4g} in losses",
            "length": f"{self.length:.1f} decisions",
            "ms a move": ", ".join(f"{name} {1000 * seconds:.3g}" for name, seconds in times),
        }
        title = f"{self.bots[0]} against {self.bots[1]} in {self.game}, with 95% intervals"
        return "\n".join([title, *(f"  {name:<13}{text}" for name, text in lines.items())])


class _Record:
    """Tallies over groups of games that are independent of one another."""

    def __init__(self) -> None:
        self.games = 0
        self.returns, self.length = Tally(), Tally()
        self.win_rate, self.score = RatioTally(), RatioTally()
        self.win_margin, self.loss_margin = RatioTally(), RatioTally()

    def add(self, group: list[Played]) -> None:
        won = [game.returns[0] for game in group if game.outcome > 0]
        lost = [-game.returns[0] for game in group if game.outcome < 0]
        self.games += len(group)
        self.returns.add(sum(game.returns[0] for game in group) / len(group))
        self.length.add(sum(sum(game.moves) for game in group) / len(group))
        self.win_rate.add(len(won), len(won) + len(lost))
        self.score.add((len(group) + len(won) - len(lost)) / 2, len(group))
        self.win_margin.add(sum(won), len(won))
        self.loss_margin.add(sum(lost), len(lost))

    def figures(self, game: pyspiel.Game) -> dict[str, Any]:
        wins, decided = round(self.win_rate.tops.total), round(self.win_rate.bottoms.total)
        return {
            "games": self.games,
            "wins": wins,
            "draws": self.games - decided,
            "losses": decided - wins,
            "mean_return": self.returns.estimate_within(game.min_utility(), game.max_utility()),
            "win_rate": self.win_rate.proportion(),
            "score": self.score.proportion(),
            "win_margin": self.win_margin.estimate(),
            "loss_margin": self.loss_margin.estimate(),
            "length": self.length.estimate(),
        }


class Scorer:
    def __init__(self, sides: int, keeps_rows: bool) -> None:
        self._whole, self._by_side = _Record(), [_Record() for _ in range(sides)]
        self._moves, self._seconds = [0, 0], [0.0, 0.0]
        self._rows: list[dict[str, Any]] | None = [] if keeps_rows else None

    def add(self, games: list[Played]) -> None:
        sides = len(self._by_side)
        for first in range(0, len(games), sides):
            self._whole.add(games[first : first + sides])
        for game in games:
            self._by_side[game.side].add([game])
            for entrant in (0, 1):
                self._moves[entrant] += game.moves[entrant]
                self._seconds[entrant] += game.seconds[entrant]
            if self._rows is not None:
                row = {"deal": game.deal, "side": game.side, "outcome": game.outcome}
                self._rows.append(row | {"return": game.returns[0], "length": sum(game.moves)})

    def result(self, fixture: Fixture) -> MatchResult:
        records = {
            **{str(side): each for side, each in enumerate(self._by_side)},
            "all": self._whole,
        }
        table = pd.DataFrame(
            [exports.spread(record.figures(fixture.game)) for record in records.values()],
            pd.Index(list(records), name="side"),
        )
        timed = zip(self._seconds, self._moves, strict=True)
        return MatchResult(
            game=str(fixture.game),
            bots=fixture.names,
            seed=fixture.seed,
            **self._whole.figures(fixture.game),
            seconds_per_move=tuple(seconds / max(moves, 1) for seconds, moves in timed),
            table=table,
            rows=None if self._rows is None else pd.DataFrame(self._rows),
        )
