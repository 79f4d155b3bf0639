"""A DataFrame that is legible as it is shown. Its values and columns are plain pandas."""

import html
import math
import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd

from skull_spiel.algorithms.reporting.results import pickled_by_name

LEAST_DECIMALS, MOST_PROVEN, MOST_DECIMALS = 3, 6, 12
# So many characters fit a terminal, and a notebook that is 848 pixels wide.
WIDTH = 100
# In a notebook, longer text wraps.
CELL_WIDTH, PADDING = 36, 3
LONGEST_GAME = WIDTH // 2
VALUE_OF = "value of "
MOST_IN_FULL = 1e9


@pickled_by_name
class Table(pd.DataFrame):
    """It shows a few columns at a time, with NaN as a blank, and an interval beside its figure.

    In `attrs`, `meanings` explains columns by name, and `note` goes below them. `counts` lists
    columns of whole numbers that may be NaN, and `small` those that need significant digits.
    Each name in `proven` has a low and a high column, which show as the digits that they share.
    A table that is derived from it is a plain one, as its numbers may mean something else.
    """

    def __repr__(self) -> str:
        if self.empty:
            return super().__repr__()
        cells, footnotes = _with_short_games(self._cells())
        blocks = [block.to_string() for block in _blocks(cells, WIDTH)]
        notes = "\n".join(textwrap.fill(note, WIDTH) for note in [*footnotes, *self._notes()])
        return "\n\n".join(filter(None, [*blocks, notes]))

    def _repr_html_(self) -> str | None:
        if self.empty or not pd.get_option("display.notebook_repr_html"):
            return None
        blocks = (block.to_html(classes="fitted") for block in _blocks(self._cells(), CELL_WIDTH))
        cell = f"max-width:{CELL_WIDTH}ch;white-space:normal;overflow-wrap:anywhere"
        style = f"<style>table.fitted td,table.fitted th{{{cell} !important}}</style>"
        notes = "<br>".join(map(html.escape, self._notes()))
        return f'{style}{"".join(blocks)}<p style="font-size:smaller;opacity:.8">{notes}</p>'

    def _cells(self) -> pd.DataFrame:
        """As text. Of a long table it reads only the ends."""
        table = _ends(pd.DataFrame(self))
        if len(table) < len(self):
            table = table.dropna(axis="columns", how="all")
        counts = self.attrs.get("counts", ())
        writers = dict.fromkeys(counts, _as_counts) | dict.fromkeys(
            self.attrs.get("small", ()), _in_digits
        )
        texts = (writers.get(name, _as_text)(each) for name, each in table.items())
        cells = pd.DataFrame(dict(enumerate(texts)))
        cells.index, cells.columns = table.index, table.columns
        for name in self.attrs.get("proven", ()):
            if {low := f"{name}_low", high := f"{name}_high"} <= {*cells}:
                cells[low] = list(map(proven_digits, table[low], table[high]))
                cells = cells.drop(columns=high).rename(columns={low: name})
        for name in table.columns:
            ends = [f"{name}_low", f"{name}_high"]
            if all(end in cells for end in ends):
                low, high = map(cells.pop, ends)
                is_exact = (table[ends[0]] == table[ends[1]]).to_numpy() & bool(counts)
                cells[name] += (" [" + low + ", " + high + "]").where((low != "") & ~is_exact, "")
        return cells

    def _notes(self) -> list[str]:
        meanings = self.attrs.get("meanings", {})
        notes = [
            f"{name}: {meanings[name]}" for name in meanings if {name, f"{name}_low"} & {*self}
        ]
        if len(self) > (pd.get_option("display.max_rows") or math.inf):
            notes.append(f"The first and last of {len(self):,} rows.")
        return [*notes, *filter(None, [self.attrs.get("note")])]


def proven_digits(low: float, high: float) -> str:
    """The longest rounding that every number between them shares."""
    for decimals in reversed(range(MOST_PROVEN + 1)):
        if (text := f"{low:z.{decimals}f}") == f"{high:z.{decimals}f}":
            return "" if math.isnan(low) else text
    return f"[{low:.3g}, {high:.3g}]"


def as_text(figure: object) -> str:
    if isinstance(figure, float):
        return "" if math.isnan(figure) else f"{figure:z.6g}"
    return f"{figure:,}" if isinstance(figure, int) else "" if figure is None else str(figure)


def _as_counts(column: pd.Series) -> list[str]:
    return [
        "" if math.isnan(each) else f"{each:,.0f}" if each < MOST_IN_FULL else f"{each:.3g}"
        for each in column
    ]


def _in_digits(column: pd.Series) -> list[str]:
    return ["" if math.isnan(each) else f"{each:.3g}" for each in column]


def _as_text(column: pd.Series) -> list[str]:
    """A column of small numbers, such as a reach, gets the digits to tell them apart."""
    if column.dtype.kind != "f":
        return list(map(as_text, column))
    largest = column[np.isfinite(column)].abs().max()
    zeros = -math.floor(math.log10(largest)) - 1 if largest > 10**-MOST_DECIMALS else 0
    decimals = LEAST_DECIMALS + (zeros if zeros > 1 else 0)
    write = pd.get_option("display.float_format") or f"{{:z.{decimals}f}}".format
    return ["" if math.isnan(number) else write(number) for number in column]


def _with_short_games(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A game string that would leave the figures no room goes in a footnote."""
    games = cells.index.unique("game") if "game" in cells.index.names else []
    long = dict(enumerate((game for game in games if len(str(game)) > LONGEST_GAME), start=1))
    short = {game: f"{game.partition('(')[0]} [{number}]" for number, game in long.items()}
    return cells.rename(index=short), [f"[{number}] {game}" for number, game in long.items()]


def _ends(table: pd.DataFrame) -> pd.DataFrame:
    most = pd.get_option("display.max_rows") or len(table)
    rows = (pd.get_option("display.min_rows") or most) // 2
    return table if len(table) <= most else pd.concat([table.head(rows), table.tail(rows)])


def _blocks(cells: pd.DataFrame, widest: int) -> Iterator[pd.DataFrame]:
    """As many columns at a time as fit beside the index."""

    def widths(frame: pd.DataFrame) -> list[int]:
        longest = (max(len(str(text)) for text in (name, *each)) for name, each in frame.items())
        return [min(length, widest) + PADDING for length in longest]

    room, left = WIDTH - sum(widths(cells.index.to_frame())), widths(cells)
    while left:
        count = max(1, int(np.searchsorted(np.cumsum(left), room, side="right")))
        yield cells.iloc[:, :count]
        cells, left = cells.iloc[:, count:], left[count:]
