"""Convergence plots."""

from collections.abc import Sequence
from typing import Any

from skull_spiel.api.loading import short_name
from skull_spiel.api.solvers.solution import Solution
from skull_spiel.games.core.contract import require_choice


def plot_convergence(
    solutions: Solution | Sequence[Solution],
    *,
    by: str = "iterations",
    scaled: bool = True,
    axes: Any = None,
) -> Any:
    """Draws exploitability on logarithmic axes, a line for each solution.

    Args:
        solutions: One result of `solve`, or several.
        by: The horizontal axis: `"iterations"` or `"seconds"`.
        scaled: Divide by each game's payoff range, so that different games can share the plot.
        axes: Matplotlib axes to draw on; by default, those of a new figure.

    Returns:
        The axes.
    """
    import matplotlib.pyplot as plt

    require_choice("by", by, ("iterations", "seconds"))
    solutions = [solutions] if isinstance(solutions, Solution) else list(solutions)
    for solution in solutions:
        if solution.curve.empty:
            cause = "is too large to measure" if solution.value else "was stopped unmeasured"
            raise ValueError(f"{solution.game} {cause}, so there is no curve")
    if axes is None:
        _, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    for solution in solutions:
        game, curve = solution.game, solution.curve
        scale = (game.max_utility() - game.min_utility() or 1) if scaled else 1
        # An exact solution has no place on a logarithmic axis.
        heights = (curve.exploitability / scale).where(lambda share: share > 1e-15)
        axes.plot(curve[by], heights, label=f"{short_name(game)}, {solution.algorithm}")
    measure = "exploitability / payoff range" if scaled else "exploitability"
    axes.set(xscale="log", yscale="log", xlabel=by, ylabel=measure)
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    return axes
