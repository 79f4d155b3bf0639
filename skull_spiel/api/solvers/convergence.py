"""Convergence plots."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from skull_spiel.algorithms.game_access.compiled_game import has_teams
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.reporting import plots
from skull_spiel.api.solvers.solution import Solution, curve_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_convergence(
    solutions: object,
    *,
    by: str = "iterations",
    scaled: bool | None = None,
    axes: "Axes | None" = None,
) -> "Axes":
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
    by, given = plots.read_axis(by), list(_labelled(solutions))
    if not given:
        raise ValueError("there is nothing to plot")
    knows_games = all(isinstance(line, Solution) for _, line in given)
    if scaled and not knows_games:
        raise ValueError("a curve of your own has no payoff range, so it cannot be scaled")
    scaled = knows_games if scaled is None else scaled
    lines, uses, seen = {}, Counter(label for label, _ in given), Counter[str]()
    for label, line in given:
        places, heights = _points(label, line, by)
        if scaled:
            heights = heights / (line.game.max_utility() - line.game.min_utility() or 1)
        seen[label] += 1
        lines[f"{label}, run {seen[label]}" if uses[label] > 1 else label] = [(places, heights)]
    games = [line.game for _, line in given if isinstance(line, Solution)]
    measure = plots.measure_name(any(map(has_teams, games))) + " / payoff range" * bool(scaled)
    figure = plots.plot_curves({"": lines}, by, measure, axes)
    return plots.shown_once(axes or figure.axes[0])


def _is_one_line(given: object) -> bool:
    if isinstance(given, Mapping):
        return "exploitability" in given
    if isinstance(given, list | tuple):
        return len(given) > 0 and all(map(_is_point, given))
    return isinstance(given, Solution | pd.DataFrame | pd.Series | np.ndarray)


def _is_point(item: object) -> bool:
    return np.isscalar(item[0] if isinstance(item, list | tuple) and len(item) == 2 else item)


def _labelled(given: Any) -> Iterator[tuple[str, Any]]:
    if _is_one_line(given):
        given = [given]
    elif isinstance(given, Mapping):
        yield from ((str(label), line) for label, line in given.items())
        return
    for number, line in enumerate(given, start=1):
        is_ours = isinstance(line, Solution)
        yield f"{short_name(line.game)}, {line.algorithm}" if is_ours else f"curve {number}", line


def _points(label: str, line: Any, by: str) -> plots.Curve:
    if isinstance(line, Solution):
        return curve_of(line, by)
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
