"""What results share when they are shown: short titles, and plots that appear once."""

import sys
from functools import partial
from typing import Any

import pyspiel


def title_of(game: str) -> str:
    """A game string without the parameters that have their default, without loading the game."""
    defaults = {
        kind.short_name: kind.parameter_specification for kind in pyspiel.registered_games()
    }

    def shortened(given: dict[str, Any]) -> dict[str, Any]:
        usual = defaults.get(given.get("name"), {})
        return {
            name: shortened(value) if isinstance(value, dict) else value
            for name, value in given.items()
            if usual.get(name) != value
        }

    if game.partition("(")[0] not in defaults:
        return game
    parameters = shortened(pyspiel.game_parameters_from_string(game))
    return pyspiel.game_parameters_to_string(parameters).removesuffix("()")


def shown_once(plot: Any) -> Any:
    """Axes or a figure that, as a cell's last line, shows as one picture and nothing else.

    A notebook draws every open figure after the cell. So it would print `<Axes>` as well, or draw
    a figure twice.
    """
    if "matplotlib_inline.backend_inline" in sys.modules:
        plot._ipython_display_ = partial(_show, plot)
    return plot


def _show(plot: Any) -> None:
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
