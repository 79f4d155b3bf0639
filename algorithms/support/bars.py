"""How a progress bar is drawn."""

import html
import math
from typing import Any

from tqdm import tqdm

_NOTEBOOK_SECONDS = 0.25
# Stands for the bar in a line of text.
_GAP = "\0"


class Bar(tqdm):
    """It can also run towards a time limit."""

    def __init__(self, seconds: float | None, **options: Any) -> None:
        self._seconds = seconds if seconds and seconds < math.inf else None
        # Time passes even while the count stands still, so every update may redraw it.
        super().__init__(**options, **({"miniters": 0} if self._seconds else {}))

    @property
    def format_dict(self) -> dict[str, Any]:
        facts = super().format_dict
        if self._seconds is None:
            return facts
        count, total, elapsed = facts["n"], facts["total"], facts["elapsed"]
        share = min(max(count / total if total else 0, elapsed / self._seconds), 1)
        counts = f"{count:,}/{total:,}" if total else f"{count:,}"
        done = f"{elapsed:.0f}/{self._seconds:g} s, {counts}"
        layout = f"{{l_bar}}{{bar}}| {done} {facts['unit'].strip()}{{postfix}}"
        return facts | {"n": share, "total": 1, "bar_format": layout}


class NotebookBar(Bar):
    """An output of its own, which is emptied at the end. Standard error would leave a red band."""

    disable: bool

    def __init__(self, seconds: float | None, **options: Any) -> None:
        self._output: Any = None
        super().__init__(seconds, **options, mininterval=_NOTEBOOK_SECONDS)

    @staticmethod
    def status_printer(file: Any) -> None:
        """There is no line of a terminal to keep."""

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        """Returns False, so that tqdm writes no carriage return."""
        from IPython.display import display

        facts = self.format_dict
        layout = facts["bar_format"] or ("{l_bar}{bar}{r_bar}" if facts["total"] else None)
        line = self.format_meter(
            **facts | {"ncols": None, "bar_format": layout and layout.replace("{bar}", _GAP)}
        )
        left, _, right = line.partition(f"|{_GAP}|")
        share = f' value="{facts["n"] / facts["total"]:.3f}"' if facts["total"] else ""
        page = f"{html.escape(left)} <progress{share}></progress> {html.escape(right)}"
        shown = {"text/plain": left + right, "text/html": page}
        if self._output is None:
            self._output = display(shown, raw=True, display_id=True)
        else:
            self._output.update(shown, raw=True)
        return False

    def close(self) -> None:
        if not self.disable:
            self.disable = True
            self._decr_instances(self)
        if self._output is not None:
            self._output.update({}, raw=True)
            self._output = None
