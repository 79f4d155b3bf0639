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
        self._win_rate = RatioTally()
        self._win_margin, self._loss_margin = RatioTally(), RatioTally()

    def add(self, payoffs: Array, outcomes: Array, lengths: Array) -> None:
        """Each has a row a deal, and a column for each replay."""
        won, lost = outcomes > 0, outcomes < 0
        wins, losses = won.sum(axis=1), lost.sum(axis=1)
        self._returns.add_many(payoffs.mean(axis=1))
        self._length.add_many(lengths.mean(axis=1))
        self._score.add_many((1 + outcomes.mean(axis=1)) / 2)
        self._win_rate.add_many(wins, wins + losses)
        self._win_margin.add_many((payoffs * won).sum(axis=1), wins)
        self._loss_margin.add_many(-(payoffs * lost).sum(axis=1), losses)

    def estimates(self, game: pyspiel.Game, sides: int) -> Facts:
        least, most, replays = game.min_utility(), game.max_utility(), self._replays
        # Between two sides that share nothing, a win pays and a loss costs.
        is_duel = sides == 2 and game.utility_sum() == 0
        least_won, least_lost = (0, 0) if is_duel else (least, -most)
        return {
            "mean_return": self._returns.estimate_within(least, most),
            "win_rate": self._win_rate.proportion(replays),
            "score": self._score.estimate_within(0, 1),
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
    waiting: list[PlayedGame] = field(default_factory=list)


class Scorer:
    def __init__(self, setup: MatchSetup, sides: int, keeps_rows: bool) -> None:
        self._setup, self._sides, self._keeps_rows = setup, sides, keeps_rows
        self._totals = _Totals(Figures(sides), [Figures(1) for _ in range(sides)])

    @property
    def games(self) -> int:
        return self._totals.games + len(self._totals.waiting)

    def add(self, games: list[PlayedGame]) -> None:
        """Whole deals, in order."""
        self._totals.waiting += games
        if len(self._totals.waiting) >= GAMES_A_TALLY:
            self._tally()

    def _tally(self) -> None:
        """The totals are replaced in one step, so that Ctrl-C never leaves a deal half counted."""
        old = self._totals
        table = np.array(old.waiting)
        played = dict(zip(PlayedGame._fields, table.T, strict=True))
        by_deal = [
            played[name].reshape(-1, self._sides) for name in ("payoff", "outcome", "length")
        ]
        whole, by_side = copy.deepcopy((old.whole, old.by_side))
        whole.add(*by_deal)
        for side, figures in enumerate(by_side):
            figures.add(*(column[:, [side]] for column in by_deal))
        rows = old.rows
        if self._keeps_rows:
            frame = pd.DataFrame(
                {name: played[name].astype(int) for name in ("deal", "side", "outcome")}
            )
            rows += (
                frame.assign(**{"return": played["payoff"]}, length=played["length"].astype(int)),
            )
        self._totals = _Totals(whole, by_side, old.sums + table.sum(axis=0), self.games, rows)

    def figures(self) -> Facts:
        """The fields of the match's result."""
        if self._totals.waiting:
            self._tally()
        setup, totals = self._setup, self._totals
        sides = {str(side): each for side, each in enumerate(totals.by_side)} | {
            "all": totals.whole
        }
        figures = {
            side: each.counts() | each.estimates(setup.game, self._sides)
            for side, each in sides.items()
        }
        sums = PlayedGame(*totals.sums.tolist())
        return dict(
            game=str(setup.game),
            bots=setup.names,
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
