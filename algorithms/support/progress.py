"""Progress bars, on a terminal or in a notebook, for work that lasts."""

import sys
from typing import Any

# Quick work shows nothing.
_DELAY_SECONDS = 1


def progress_bar(
    description: str, total: float | None = None, unit: str = "it", seconds: float | None = None
) -> Any:
    """A tqdm bar. With `seconds`, it shows the way to whichever limit is nearer."""
    # Imported late, so that a change to how bars look recompiles nothing.
    from skull_spiel.algorithms.support.bars import Bar, NotebookBar

    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    is_notebook = hasattr(shell, "kernel")
    return (NotebookBar if is_notebook else Bar)(
        seconds,
        desc=description,
        total=total,
        unit=unit,
        unit_scale=True,
        leave=False,
        delay=_DELAY_SECONDS,
        disable=not (is_notebook or sys.stderr.isatty()),
    )
