"""Convergence plots."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from skull_spiel.algorithms.support.game_strings import short_name
from skull_spiel.algorithms.support.specs import read_choice
from skull_spiel.api.showing import shown_once
from skull_spiel.api.solvers.solution import Solution

# An exploitability below this is rounding error, and zero has no place on a logarithmic axis.
EXACT = 1e-15


def plot_convergence(
    solutions: Any, *, by: str = "iterations", scaled: bool | None = None, axes: Any = None
) -> Any:
    """Draws exploitability on logarithmic axes, a line for each solution or curve.

    Args:
        solutions: A result of `solve` or a curve of your own; or a list of these, or a dict of
            them by label. A curve is a DataFrame or a dict with the columns `by` and
            `exploitability`; a Series of exploitabilities, indexed by `by`; a list of such pairs;
            or a list with the exploitability after each iteration.
        by: The horizontal axis: `"iterations"` or `"seconds"`.
        scaled: Divide by each game's payoff range, so that different games can share the plot.
            This is the default, unless there is a curve of your own, whose game is not known.
        axes: Matplotlib axes to draw on; by default, those of a new figure.

    Returns:
        The axes.
    """
    import matplotlib.pyplot as plt

    by, lines = read_axis(by), list(_labelled(solutions))
    knows_games = all(isinstance(line, Solution) for _, line in lines)
    if scaled and not knows_games:
        raise ValueError("a curve of your own has no payoff range, so it cannot be scaled")
    scaled = knows_games if scaled is None else scaled
    points = [_points(label, line, by) for label, line in lines]
    if axes is None:
        _, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    for (label, line), (places, heights) in zip(lines, points, strict=True):
        if scaled:
            heights = heights / (line.game.max_utility() - line.game.min_utility() or 1)
        heights = np.where(heights > EXACT, heights, np.nan)
        axes.plot(places, heights, label=label, marker="o" if len(places) == 1 else "")
    style_axes(axes, by, "exploitability / payoff range" if scaled else "exploitability")
    axes.legend(fontsize="small")
    return shown_once(axes)


def read_axis(by: str) -> str:
    return read_choice("by", by, ("iterations", "seconds"))


def style_axes(axes: Any, by: str, measure: str) -> None:
    axes.set(xscale="log", yscale="log", xlabel=by, ylabel=measure)
    axes.grid(alpha=0.3)


def _is_one_line(given: Any) -> bool:
    if isinstance(given, Mapping):
        return "exploitability" in given
    if isinstance(given, list | tuple):
        return len(given) > 0 and all(map(_is_point, given))
    return isinstance(given, Solution | pd.DataFrame | pd.Series | np.ndarray)


def _is_point(item: Any) -> bool:
    is_pair = isinstance(item, list | tuple) and len(item) == 2
    return np.isscalar(item[0] if is_pair else item)


def _labelled(given: Any) -> Iterator[tuple[str, Any]]:
    if _is_one_line(given):
        given = [given]
    elif isinstance(given, Mapping):
        yield from ((str(label), line) for label, line in given.items())
        return
    for number, line in enumerate(given, start=1):
        is_ours = isinstance(line, Solution)
        yield f"{short_name(line.game)}, {line.algorithm}" if is_ours else f"curve {number}", line


def _points(label: str, line: Any, by: str) -> tuple[Any, Any]:
    if isinstance(line, Solution):
        if line.curve.empty:
            cause = "is too large to measure" if line.value else "was stopped unmeasured"
            raise ValueError(f"{line.game} {cause}, so there is no curve")
        line = line.curve
    try:
        if isinstance(line, pd.Series):
            line = list(line.items())
        elif isinstance(line, pd.DataFrame | Mapping):
            line = list(zip(line[by], line["exploitability"], strict=True))
        numbers = np.asarray(line, float)
        if numbers.ndim == 1 and by == "iterations":
            return 1 + np.arange(len(numbers)), numbers
        places, heights = numbers.reshape(len(numbers), 2).T
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{label} needs {by} and exploitability, as columns or in pairs") from None
    if (np.diff(places) < 0).any():
        raise ValueError(f"the {by} of {label} must not fall: give each run as a curve of its own")
    return places, heights
