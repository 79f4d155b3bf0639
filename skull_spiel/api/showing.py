"""Plots that a notebook shows once."""

import sys
from functools import partial
from typing import Any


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
