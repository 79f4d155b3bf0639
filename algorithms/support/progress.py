"""Progress bars, on a terminal or in a notebook, for work that lasts."""

import sys
from typing import Any

from tqdm import tqdm

# Quick work shows nothing.
_DELAY_SECONDS = 1


def progress_bar(description: str, total: float | None = None, unit: str = "it") -> Any:
    is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    return tqdm(
        desc=description,
        total=total,
        unit=unit,
        unit_scale=True,
        leave=False,
        delay=_DELAY_SECONDS,
        disable=not is_watched,
    )
