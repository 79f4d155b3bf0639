"""A table's rows as dots with intervals, in a panel for each figure."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from skull_spiel.algorithms.reporting.plots import plain_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROW_INCHES, AXIS_INCHES, KEY_INCHES = 0.2, 0.6, 0.3
# With more panels than this, they go in two rows.
MOST_PANELS = 4
LABEL_CHARACTERS = 32
SCORES = ("skill", "peeking")
SHARES = ("luck", *SCORES)
_PAR = {"color": "grey", "linestyle": ":", "linewidth": 1}
# A figure whose values span more than this factor has a logarithmic axis.
WIDE = 20


def plot_dots(table: pd.DataFrame, panels: Mapping[str, str]) -> "Figure":
    """`panels` has each column's label."""
    from skull_spiel.algorithms.reporting.figure import new_figure

    rows = math.ceil(len(panels) / MOST_PANELS)
    columns, places = math.ceil(len(panels) / rows), np.arange(len(table))
    labels = [plain_text(str(name).replace(",", ", "), LABEL_CHARACTERS) for name in table.index]
    lines = max(label.count("\n") + 1 for label in labels)
    height = KEY_INCHES + rows * (ROW_INCHES * len(table) * (1 + lines) / 2 + AXIS_INCHES)
    figure = new_figure(height)
    for number, (name, label) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, columns, number + 1)
        mean, low, high = (
            table.get(name + end, table[name]).to_numpy(float) for end in ("", "_low", "_high")
        )
        is_rough = np.isinf(high)
        axes.hlines(places[~is_rough], low[~is_rough], high[~is_rough], color="C0", linewidth=1.2)
        axes.scatter(
            mean,
            places,
            18,
            np.where(is_rough, "none", "C0").tolist(),
            edgecolors="C0",
            zorder=3,
            clip_on=False,
        )
        if name in SCORES and "par" in table:
            axes.vlines(table["par"], places - 0.5, places + 0.5, **_PAR)
        if name in SHARES:
            axes.set(xlim=(0, 1), xticks=[0, 0.5, 1])
        elif np.nanmin(mean) > 0 and np.nanmax(mean) > WIDE * np.nanmin(mean):
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
        else:
            axes.set_xlim(left=0)
        axes.set_yticks(places, labels if number % columns == 0 else [""] * len(labels))
        axes.set_ylim(len(table) - 0.5, -0.5)
        axes.set_xlabel(label)
        axes.tick_params(left=False)
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    key = axes.plot([], [], "o-", color="C0", markersize=4, label="estimate, with its 95% interval")
    key += axes.plot([], [], "o", color="C0", markersize=4, fillstyle="none", label="rough guess")
    if "par" in table and panels.keys() & SCORES:
        key += axes.plot([], [], **_PAR, label="par")
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    return figure
