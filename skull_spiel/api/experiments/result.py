"""What `experiment` returns."""

import html
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from skull_spiel.algorithms.reporting import plots
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.reporting.tables import Table
from skull_spiel.algorithms.solvers.run import CURVE
from skull_spiel.algorithms.storage import exports
from skull_spiel.algorithms.storage.exports import Exportable
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.api.suite.suite import suite_curves

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RUN = ("game", "algorithm", "seed")
COLUMNS = (*RUN, *CURVE, "error")


@pickled_by_name
@dataclass(frozen=True, repr=False, eq=False)
class ExperimentResult(Exportable):
    """The curves of an experiment.

    Attributes:
        table: A row for each point of each curve: `game`, `algorithm`, `seed`, `iterations`,
            `seconds`, `exploitability` and `error`. A run that failed has one row, with its error
            and no exploitability. One that ran out of memory has its curve so far, and says so.
        stopped_by: `"interrupt"` if Ctrl-C left some runs out, and otherwise None.
        team_games: The games with teams. There the exploitability is one seat's, as everywhere, and
            a whole team may gain far more.
    """

    table: pd.DataFrame
    stopped_by: str | None = None
    team_games: tuple[str, ...] = ()

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each game and algorithm, about the last points of its runs.

        `seeds` counts the runs that ended well, and `failed` the others. Over the first,
        `iterations`, `seconds` and `exploitability` are medians, and `low` and `high` are the
        exploitability's quartiles. `error` is that of the first run that failed.
        """
        last = self.table.drop_duplicates(list(RUN), keep="last")
        failed = last.error.notna()
        last = last.assign(
            **{name: last[name].mask(failed) for name in CURVE}, seeds=~failed, failed=failed
        )
        groups = last.groupby(["game", "algorithm"], sort=False)
        low, _, high = (groups.exploitability.quantile(share) for share in plots.QUARTILES)
        counts, medians = groups[["seeds", "failed"]].sum(), groups[list(CURVE)].median()
        summary = counts.join(medians).assign(low=low, high=high, error=groups.error.first())
        shown = Table(summary.reset_index())
        shown.attrs = {
            "counts": ["iterations"],
            "small": ["seconds", "exploitability", "low", "high"],
        }
        return shown

    def plot(self, by: str = "iterations", baselines: bool = False) -> "Figure":
        """Draws a panel for each game, with each algorithm's median and quartiles over its seeds.

        Args:
            by: The horizontal axis: `"iterations"` or `"seconds"`.
            baselines: In the suite's games, draw `suite_curves()` faintly behind, by iterations.

        Returns:
            The Matplotlib figure.
        """
        by, table = plots.read_axis(by), self.table[self.table.error.isna()]
        if table.empty:
            raise ValueError("no run ended well, so there is nothing to plot")
        standard = _baselines(table, by) if baselines else table[:0]
        table = pd.concat([table, standard]) if baselines else table
        panels: dict[str, dict[str, list[plots.Curve]]] = {}
        for (game, algorithm, _), run in table.groupby(list(RUN), sort=False):
            curve = run[by].to_numpy(float), run.exploitability.to_numpy()
            panels.setdefault(game, {}).setdefault(algorithm, []).append(curve)
        measure = plots.measure_name(bool(self.team_games))
        return plots.shown_once(plots.plot_curves(panels, by, measure, faint={*standard.algorithm}))

    def to_dict(self) -> Facts:
        summary = self.summary.to_dict("records")
        return {"format_version": exports.VERSION, "summary": summary, **super().to_dict()}

    def __str__(self) -> str:
        return "\n".join(
            [str(self._figures()) if len(self.table) else "No run is finished.", *self._notes()]
        )

    def _repr_html_(self) -> str | None:
        if (figures := self._figures()._repr_html_()) is None:
            return None
        return figures + "".join(f"<p>{html.escape(note)}</p>" for note in self._notes())

    def _figures(self) -> Table:
        summary = self.summary.set_index(["game", "algorithm"]).drop(columns="error")
        shown = summary.map(lambda figure: "" if pd.isna(figure) else f"{figure:.3g}")
        counts = summary[["seeds", "failed", "iterations"]].map("{:,.0f}".format, "ignore")
        shown = shown.assign(**counts.fillna(""))
        shown = shown.rename(columns={end: f"exploitability_{end}" for end in ("low", "high")})
        if not summary.seeds.gt(1).any():
            shown = shown.iloc[:, :-2]
        return Table(shown if summary.failed.any() else shown.drop(columns="failed"))

    def _notes(self) -> list[str]:
        summary = self.summary
        notes = ["Medians over the seeds, with quartiles."] * bool(summary.seeds.gt(1).any())
        for game in self.team_games:
            notes.append(
                f"{game} has teams. These figures are one seat's: see team_exploitability."
            )
        for row in summary[summary.error.notna()].itertuples():
            notes.append(f"{row.algorithm} failed on {row.game}: {row.error}")
        return [*notes, *["Stopped by interrupt."] * bool(self.stopped_by)]


def _baselines(own: pd.DataFrame, by: str) -> pd.DataFrame:
    """For these games, as far as their own curves go."""
    if by != "iterations":
        raise ValueError(
            "baselines are drawn by iterations, as their seconds are another machine's"
        )
    curves = suite_curves()
    curves = curves[curves.iterations <= curves.game.map(own.groupby("game").iterations.max())]
    if curves.empty:
        raise ValueError("there are baselines only for games that are named as in suite()")
    return curves.assign(algorithm=curves.algorithm + " (suite)")
