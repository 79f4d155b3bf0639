"""From played games to a match's figures. The replays of one deal count as one sample."""

import copy
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyspiel

from skull_spiel.algorithms.matches.series import MatchSetup, PlayedGame
from skull_spiel.algorithms.reporting.tables import Table
from skull_spiel.algorithms.statistics.estimates import RatioTally, Tally
from skull_spiel.algorithms.storage import exports
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.games.core.contract import Array

# Games wait until there are this many to tally at once.
GAMES_A_TALLY = 2000


class Figures:
    """Tallies over deals, each of which is played `replays` times."""

    def __init__(self, replays: int) -> None:
        self._replays = replays
        self._returns, self._length, self._score = Tally(), Tally(), Tally()
        self._win_rate, self._stakes_won = RatioTally(), RatioTally()
        self._win_margin, self._loss_margin = RatioTally(), RatioTally()

    def add(self, games: Array) -> None:
        """By deal, replay and field of `PlayedGame`."""
        played = dict(zip(PlayedGame._fields, np.moveaxis(games, -1, 0), strict=True))
        payoffs, outcomes, lengths = played["payoff"], played["outcome"], played["length"]
        self._stakes_won.add_many(played["winnings"].sum(axis=1), played["stakes"].sum(axis=1))
        won, lost = outcomes > 0, outcomes < 0
        wins, losses = won.sum(axis=1), lost.sum(axis=1)
        self._returns.add_many(payoffs.mean(axis=1))
        self._length.add_many(lengths.mean(axis=1))
        self._score.add_many((1 + outcomes.mean(axis=1)) / 2)
        self._win_rate.add_many(wins, wins + losses)
        self._win_margin.add_many((payoffs * won).sum(axis=1), wins)
        self._loss_margin.add_many(-(payoffs * lost).sum(axis=1), losses)

    def estimates(self, game: pyspiel.Game, sides: int, stakes_vary: bool) -> Facts:
        least, most, replays = game.min_utility(), game.max_utility(), self._replays
        # Between two sides that share nothing, a win pays and a loss costs.
        is_duel = sides == 2 and game.utility_sum() == 0
        least_won, least_lost = (0, 0) if is_duel else (least, -most)
        score = self._score.estimate_within(0, 1)
        if stakes_vary and np.any(self._stakes_won.bottoms.total):
            score = self._stakes_won.proportion(replays * sides * (most - least) / 4)
        return {
            "mean_return": self._returns.estimate_within(least, most),
            "win_rate": self._win_rate.proportion(replays),
            "score": score,
            "win_margin": self._win_margin.estimate_within(least_won, most, replays),
            "loss_margin": self._loss_margin.estimate_within(least_lost, -least, replays),
            "length": self._length.estimate_positive(game.max_game_length()),
        }

    def counts(self) -> Facts:
        games = round(self._returns.count) * self._replays
        wins, decided = round(self._win_rate.tops.total), round(self._win_rate.bottoms.total)
        return {"games": games, "wins": wins, "draws": games - decided, "losses": decided - wins}


@dataclass
class _Totals:
    whole: Figures
    by_side: list[Figures]
    # Each field of `PlayedGame`, summed over the games.
    sums: Array = field(default_factory=lambda: np.zeros(len(PlayedGame._fields)))
    games: int = 0
    rows: tuple[pd.DataFrame, ...] = ()
    waiting: Array = field(default_factory=lambda: np.empty((0, len(PlayedGame._fields))))


class Scorer:
    def __init__(self, setup: MatchSetup, keeps_rows: bool) -> None:
        self._setup, self._keeps_rows = setup, keeps_rows
        self._sides = sides = len(setup.sides)
        self._totals = _Totals(Figures(sides), [Figures(1) for _ in range(sides)])

    @property
    def games(self) -> int:
        return self._totals.games + len(self._totals.waiting)

    def add(self, games: Array) -> None:
        """Whole deals, in order."""
        self._totals.waiting = np.concatenate([self._totals.waiting, games])
        if len(self._totals.waiting) >= GAMES_A_TALLY:
            self._tally()

    def _tally(self) -> None:
        """The totals are replaced in one step, so that Ctrl-C never leaves a deal half counted."""
        old = self._totals
        table = old.waiting
        by_deal = table.reshape(-1, self._sides, table.shape[1])
        whole, by_side = copy.deepcopy((old.whole, old.by_side))
        whole.add(by_deal)
        for side, figures in enumerate(by_side):
            figures.add(by_deal[:, [side]])
        rows = old.rows
        if self._keeps_rows:
            kinds = {"deal": int, "side": int, "outcome": int, "payoff": float, "length": int}
            frame = pd.DataFrame(table, columns=PlayedGame._fields)[list(kinds)].astype(kinds)
            rows += (frame.rename(columns={"payoff": "return"}),)
        self._totals = _Totals(whole, by_side, old.sums + table.sum(axis=0), self.games, rows)

    def figures(self) -> Facts:
        """The fields of the match's result."""
        if len(self._totals.waiting):
            self._tally()
        setup, totals = self._setup, self._totals
        sides = {str(side): each for side, each in enumerate(totals.by_side)} | {
            "all": totals.whole
        }
        sums = PlayedGame(*totals.sums.tolist())
        figures = {
            side: each.counts() | each.estimates(setup.game, len({*setup.teams}), sums.varies > 0)
            for side, each in sides.items()
        }
        return dict(
            game=str(setup.game),
            bots=tuple(each.name for each in setup.entrants),
            seed=setup.seed,
            **figures["all"],
            seconds_per_move=(
                sums.seconds / max(sums.moves, 1),
                (sums.all_seconds - sums.seconds) / max(sums.length - sums.moves, 1),
            ),
            table=Table(
                list(map(exports.spread, figures.values())), pd.Index(list(figures), name="side")
            ),
            rows=pd.concat(totals.rows, ignore_index=True) if self._keeps_rows else None,
        )
