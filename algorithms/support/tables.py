"""DataFrames that are legible as they are shown. Their values and columns are plain pandas."""

import html
import math
from typing import Any

import numpy as np
import pandas as pd

LEAST_DECIMALS, MOST_DECIMALS = 3, 12


class ActionTable(pd.DataFrame):
    """A column for each action. It shows NaN as a blank, and no scientific notation."""

    @property
    def _constructor(self) -> type["ActionTable"]:
        return ActionTable

    def __repr__(self) -> str:
        return repr(self._as_shown())

    def _repr_html_(self) -> str | None:
        table: Any = self._as_shown()
        if (shown := table._repr_html_()) is None:
            return None
        note = "A blank is an action that is not legal in that state, or a value that is undefined."
        return shown + footnote(note) * bool(self.isna().any(axis=None))

    def _as_shown(self) -> pd.DataFrame:
        """As text, for pandas to lay out and shorten. Of a long table it reads only the ends."""
        rows = pd.get_option("display.max_rows") or len(self)
        is_seen = np.ones(len(self), bool)
        is_seen[rows : max(rows, len(self) - rows)] = False
        cells = np.full(self.shape, "", object)
        for place, (_, column) in enumerate(self[is_seen].items()):
            cells[is_seen, place] = _in_decimals(column) if column.dtype.kind == "f" else column
        return pd.DataFrame(cells, self.index, self.columns, dtype=object)


def _in_decimals(column: pd.Series) -> list[str]:
    """A column of small numbers, such as a reach, gets the digits to tell them apart."""
    largest = column[np.isfinite(column)].abs().max()
    zeros = -math.floor(math.log10(largest)) - 1 if largest > 10**-MOST_DECIMALS else 0
    decimals = LEAST_DECIMALS + (zeros if zeros > 1 else 0)
    write = pd.get_option("display.float_format") or f"{{:z.{decimals}f}}".format
    return ["" if math.isnan(number) else write(number) for number in column]


def footnote(text: str) -> str:
    return f'<p style="font-size:smaller;opacity:.8">{html.escape(text)}</p>'
