"""What a reproduction is given, and what it gives back."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from skull_spiel.algorithms.support.results import Printable

_WIDTH = 100


@dataclass(frozen=True)
class Effort:
    full: bool = False
    seed: int = 0
    workers: int | None = None
    # Multiplies the default sample sizes.
    scale: float = 1.0

    def games(self, default: int, full: int) -> int:
        """The default suits a run of about a minute; `full` is the paper's sample size."""
        return full if self.full else max(4, math.ceil(default * self.scale))


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    # Cells are numbers, text or estimates. The index is not shown.
    table: pd.DataFrame
    # The method, and the reason for each gap.
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        table = self.table.to_string(index=False, na_rep="")
        notes = [textwrap.fill(f"- {note}", _WIDTH, subsequent_indent="  ") for note in self.notes]
        return "\n".join([self.title, "-" * len(self.title), table, *notes])


@dataclass(frozen=True, repr=False, eq=False)
class Report(Printable):
    paper: str
    sections: Sequence[Section]
    # Draws the report's Matplotlib figure, if it has one.
    plot: Callable[[], Any] | None = None

    def to_dict(self) -> dict[str, Any]:
        sections = [
            {"title": each.title, "rows": each.table.to_dict("records"), "notes": list(each.notes)}
            for each in self.sections
        ]
        return {"paper": self.paper, "sections": sections}

    def __str__(self) -> str:
        return "\n\n".join([f"{self.paper}\nBrackets are 95% intervals.", *map(str, self.sections)])
