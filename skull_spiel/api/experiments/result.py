"""What `experiment` returns."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.results import Printable
from skull_spiel.api.matches import exports
from skull_spiel.api.showing import shown_once
from skull_spiel.api.solvers.convergence import EXACT, read_axis, style_axes
from skull_spiel.api.solvers.run import CURVE

RUN = ("game", "algorithm", "seed")
COLUMNS = (*RUN, *CURVE, "error")
# The band, and its middle.
QUARTILES = (0.25, 0.5, 0.75)
PANELS_A_ROW, PANEL_INCHES, LEGEND_INCHES = 3, (4, 3.2), 2
GRID_POINTS = 200
_LINE_STYLES, _COLOURS = ("-", "--", ":", "-."), 10


@dataclass(frozen=True, repr=False, eq=False)
class ExperimentResult(Printable):
    """The curves of an experiment.

    Attributes:
        table: A row for each point of each curve: `game`, `algorithm`, `seed`, `iterations`,
            `seconds`, `exploitability` and `error`. A run that failed has one row, with its error
            and no exploitability. One that ran out of memory has its curve so far, and says so.
        stopped_by: `"interrupt"` if Ctrl-C left some runs out, and otherwise None.
    """

    table: pd.DataFrame
    stopped_by: str | None = None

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
        low, _, high = (groups.exploitability.quantile(share) for share in QUARTILES)
        counts, medians = groups[["seeds", "failed"]].sum(), groups[list(CURVE)].median()
        summary = counts.join(medians).assign(low=low, high=high, error=groups.error.first())
        return summary.reset_index()

    def plot(self, by: str = "iterations") -> Any:
        """Draws a panel for each game, with each algorithm's median and quartiles over its seeds.

        Args:
            by: The horizontal axis: `"iterations"` or `"seconds"`.

        Returns:
            The Matplotlib figure.
        """
        import matplotlib.pyplot as plt

        by, table = read_axis(by), self.table[self.table.error.isna()]
        if table.empty:
            raise ValueError("no run ended well, so there is nothing to plot")
        games, algorithms = table.game.unique(), list(table.algorithm.unique())
        columns = min(len(games), PANELS_A_ROW)
        rows, (width, height) = math.ceil(len(games) / columns), PANEL_INCHES
        size = columns * width + LEGEND_INCHES, rows * height
        figure, lines = plt.figure(figsize=size, layout="constrained"), {}
        for place, (game, of_game) in enumerate(table.groupby("game", sort=False), start=1):
            axes = figure.add_subplot(rows, columns, place)
            for algorithm, runs in of_game.groupby("algorithm", sort=False):
                round, colour = divmod(algorithms.index(algorithm), _COLOURS)
                style = {"color": f"C{colour}", "label": _as_text(algorithm)}
                lines[algorithm] = _draw(
                    axes, runs, by, _LINE_STYLES[round % len(_LINE_STYLES)], style
                )
            style_axes(axes, by, "exploitability")
            axes.set_title(_as_text(game), fontsize="medium")
        handles = [lines[algorithm] for algorithm in algorithms]
        figure.legend(handles=handles, loc="outside right upper", fontsize="small")
        return shown_once(figure)

    def to_csv(self, path: files.PathLike) -> None:
        """Writes the table.

        Args:
            path: The file, which is replaced only once the new one is whole.
        """
        exports.write_csv(path, self.table, self.stopped_by)

    def to_dict(self) -> dict[str, Any]:
        """Gives the facts, for JSON.

        Returns:
            The summary and the table as records, `stopped_by`, and the format's version.
        """
        frames = {"summary": self.summary, "table": self.table}
        records = {name: frame.to_dict("records") for name, frame in frames.items()}
        return {"format_version": exports.VERSION, "stopped_by": self.stopped_by, **records}

    def __str__(self) -> str:
        summary = self.summary
        figures = summary.drop(columns="error").to_string(
            index=False,
            na_rep="",
            float_format="{:.3g}".format,
            formatters={"iterations": "{:,.0f}".format},
        )
        lines = ["No run is finished." if summary.empty else figures]
        for row in summary[summary.error.notna()].itertuples():
            lines.append(f"{row.algorithm} failed on {row.game}: {row.error}")
        return "\n".join([*lines, *["Stopped by interrupt."] * bool(self.stopped_by)])


def _draw(axes: Any, runs: pd.DataFrame, by: str, line_style: str, style: dict[str, Any]) -> Any:
    """Seeds are compared where all of them have a curve. A single point is a dot."""
    curves = [curve for _, curve in runs[runs[by] > 0].groupby("seed")]
    places, (low, median, high) = _quartiles(curves, by) if curves else ([], [[]] * 3)
    axes.fill_between(places, low, high, color=style["color"], alpha=0.2, linewidth=0)
    marker = "o" if len(places) == 1 else ""
    return axes.plot(places, median, linestyle=line_style, marker=marker, **style)[0]


def _quartiles(curves: list[pd.DataFrame], by: str) -> tuple[Any, Any]:
    """Between its points, a curve is taken to be straight on logarithmic axes."""
    last = min(curve[by].iloc[-1] for curve in curves)
    first = min(last, max(curve[by].iloc[0] for curve in curves))
    places = np.unique(np.concatenate([curve[by] for curve in curves]).clip(first, last))
    if len(places) > GRID_POINTS:
        places = np.geomspace(first, last, GRID_POINTS)
    heights = [
        np.interp(np.log(places), np.log(curve[by]), np.log(curve.exploitability.clip(lower=EXACT)))
        for curve in curves
    ]
    return places, np.quantile(np.exp(heights), QUARTILES, axis=0)


def _as_text(name: object) -> str:
    """Matplotlib would read `$` as the start of a formula."""
    return str(name).replace("$", r"\$")
