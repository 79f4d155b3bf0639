"""The plots of a run: exploitability, and a learner's scores where there is none."""

import itertools
import math
import sys
import textwrap
from collections.abc import Container, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from skull_spiel.algorithms.arguments.specs import read_choice
from skull_spiel.games.core.contract import Array

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# A run's iterations or seconds, and its exploitability at each.
Curve: TypeAlias = tuple[Array, Array]
# By label, the runs that one line stands for.
Lines: TypeAlias = Mapping[str, Sequence[Curve]]

# An exploitability below this is rounding error, and zero has no place on a logarithmic axis.
EXACT = 1e-15
# The band, and its middle.
QUARTILES = (0.25, 0.5, 0.75)
GRID_POINTS = 200
PANEL_INCHES, SMALL_PANEL_INCHES, LEGEND_ROW_INCHES = 3.2, 2.2, 0.25
# Up to four panels go two to a row, and more go three.
FEW_PANELS = 4
# So many characters of a title or a legend fit the width.
CHARACTERS = 84
# Neighbours differ in their dashes, so a line that another covers still shows.
_DASHES = "-", (0, (5, 3)), (0, (1, 2)), (0, (5, 2, 1, 2)), (0, (2, 4)), (0, (8, 4)), (0, (3, 1))
_FAINT: dict[str, object] = {"alpha": 0.4, "linewidth": 0.9, "zorder": 1}
_STYLES = [
    {"linestyle": _DASHES[line % len(_DASHES)], "color": f"C{line}", "marker": "os^D"[line // 10]}
    for line in range(40)
]


def measure_name(has_teams: bool) -> str:
    return "exploitability by one seat" if has_teams else "exploitability"


def read_axis(by: str) -> str:
    return read_choice("by", by, ("iterations", "seconds"))


def plot_curves(
    panels: Mapping[str, Lines],
    by: str,
    measure: str,
    axes: "Axes | None" = None,
    faint: Container[str] = (),
) -> "Figure":
    """A panel for each title, on logarithmic axes. Given `axes`, it draws its one panel there."""
    from skull_spiel.algorithms.reporting.figure import label_sparsely, new_figure

    labels = sorted(dict.fromkeys(itertools.chain(*panels.values())), key=faint.__contains__)
    styles, handles = dict(zip(labels, itertools.cycle(_STYLES))), {}
    columns = min(len(panels), 2 if len(panels) <= FEW_PANELS else 3)
    rows = math.ceil(len(panels) / columns)
    entries = max(1, CHARACTERS // (max(map(len, labels)) + len("-----  ")))
    height = rows * (PANEL_INCHES if rows == 1 else SMALL_PANEL_INCHES)
    height += LEGEND_ROW_INCHES * (1 + math.ceil(len(labels) / entries))
    figure = axes.figure if axes else new_figure(height)
    for place, (title, lines) in enumerate(panels.items(), start=1):
        panel = axes or figure.add_subplot(rows, columns, place)
        for label, curves in lines.items():
            places, (low, median, high) = _quartiles(curves)
            style: dict[str, object] = {**styles[label]} | (
                {} if len(places) == 1 else {"marker": ""}
            )
            style |= _FAINT if label in faint else {}
            (handles[label],) = panel.plot(places, median, label=plain_text(label), **style)
            if curves[1:] and label not in faint:
                panel.fill_between(places, low, high, color=style["color"], alpha=0.2, linewidth=0)
        panel.set(
            xscale="log", yscale="log", xlabel=by, ylabel=measure * ((place - 1) % columns == 0)
        )
        for axis in panel.xaxis, panel.yaxis:
            label_sparsely(axis)
        panel.grid(alpha=0.3)
        if title:
            panel.set_title(plain_text(title, CHARACTERS // columns), fontsize="medium")
    legend = [handles[label] for label in labels], list(map(plain_text, labels))
    if axes:
        axes.legend(*legend, fontsize="small")
    elif not title:
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.17), "frameon": False}
        panel.legend(*legend, ncols=entries, **below)
    else:
        figure.legend(*legend, loc="outside lower center", ncols=entries, frameon=False)
    return figure


def plot_scores(title: str, scores: "pd.DataFrame") -> "Axes":
    """A learner's `LearningScore`s."""
    from skull_spiel.algorithms.reporting.figure import new_figure

    axes = new_figure(PANEL_INCHES + 0.5).add_subplot()
    for column, rival in (
        ("against_start", "its start"),
        ("against_half", "itself at half the iterations"),
    ):
        axes.plot(scores["iterations"], scores[column], marker="o", label=f"against {rival}")
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.set(
        xscale="log", xlabel="iterations", ylabel="mean return against\nits own earlier versions"
    )
    axes.set_title(plain_text(title), fontsize="medium")
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    return axes


def _quartiles(curves: Sequence[Curve]) -> tuple[Array, Array]:
    """Where all the runs have a curve, which is taken to be straight between its points."""
    curves = [(x[x > 0], y[x > 0].clip(min=EXACT)) for x, y in curves]
    curves = [curve for curve in curves if len(curve[0])] or [(np.empty(0), np.empty(0))]
    if len(curves) == 1:
        return curves[0][0], np.tile(curves[0][1], (len(QUARTILES), 1))
    last = min(x[-1] for x, _ in curves)
    first = min(last, max(x[0] for x, _ in curves))
    places = np.unique(np.concatenate([x for x, _ in curves]).clip(first, last))
    if len(places) > GRID_POINTS:
        places = np.geomspace(first, last, GRID_POINTS)
    heights = [np.interp(np.log(places), np.log(x), np.log(y)) for x, y in curves]
    return places, np.quantile(np.exp(heights), QUARTILES, axis=0)


def plain_text(name: str, width: int = CHARACTERS) -> str:
    """Matplotlib would read `$` as the start of a formula."""
    return textwrap.fill(name, width).replace("$", r"\$")


def shown_once(plot: "Axes | Figure") -> "Axes | Figure":
    """Axes or a figure that, as a cell's last line, shows as one picture and nothing else.

    A notebook draws every open figure after the cell. So it would print `<Axes>` as well, or draw
    a figure twice.
    """
    if "matplotlib_inline.backend_inline" in sys.modules:
        plot._ipython_display_ = partial(_show, plot)
    return plot


def _show(plot: "Axes | Figure") -> None:
    import matplotlib
    import matplotlib.pyplot as plt
    from IPython.display import display

    hook = vars(plot).pop("_ipython_display_")
    try:
        is_inline = "inline" in matplotlib.get_backend()
        display(plot.figure if is_inline else plot)
        if is_inline:
            plt.close(plot.figure)
    finally:
        plot._ipython_display_ = hook
