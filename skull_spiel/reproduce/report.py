"""What a reproduction is given, and what it gives back."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.matches.match import Match
from skull_spiel.algorithms.reporting.progress import LongCall, Progress
from skull_spiel.algorithms.storage.exports import Exportable
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.api.matches.match import Bots, enter_all
from skull_spiel.api.matches.match_result import MatchResult, match_result_of

_WIDTH = 100


@dataclass(frozen=True)
class Effort:
    full: bool = False
    seed: int = 0
    workers: int | None = None
    # Multiplies the default sample sizes.
    scale: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "seed", as_count("seed", self.seed, least=0))
        if self.workers is not None:
            object.__setattr__(self, "workers", as_count("workers", self.workers))

    def match(
        self, game: GameLike, bots: Bots, games: int, seed: int, to_come: int = 0
    ) -> MatchResult:
        """A whole match, with its rows: a report has no place for a part of one."""
        game = as_game(game)
        match = Match(game, enter_all(game, bots), games, seed, keeps_rows=True)
        with Progress("match", match.games, "games") as progress:
            match.play(progress, self.workers, matches_to_come=to_come)
        return match_result_of(match)

    def games(self, default: int, full: int) -> int:
        """The default suits a run of about a minute; `full` is the paper's sample size."""
        return full if self.full else max(4, math.ceil(default * self.scale))


@dataclass(frozen=True, eq=False)
class Section(Exportable):
    title: str
    # Cells are numbers, text or estimates. The index is not shown.
    table: pd.DataFrame
    # The method, and the reason for each gap.
    notes: Sequence[str] = ()

    def to_dict(self) -> Facts:
        return {"title": self.title, "rows": self.table.to_dict("records"), "notes": [*self.notes]}

    def __str__(self) -> str:
        table = self.table.to_string(index=False, na_rep="")
        notes = [textwrap.fill(f"- {note}", _WIDTH, subsequent_indent="  ") for note in self.notes]
        return "\n".join([self.title, "-" * len(self.title), table, *notes])


@dataclass(frozen=True, repr=False, eq=False)
class Report(Exportable):
    paper: str
    sections: Sequence[Section]
    # Draws the report's Matplotlib figure, if it has one.
    plot: Callable[[], Any] | None = None
    stopped_by: str | None = None
    UNWRITTEN = ("plot",)

    @staticmethod
    def gather(paper: str, sections: Iterable[Section]) -> "Report":
        """Ctrl-C keeps those so far. A slow section comes again, longer, after each row."""
        by_title: dict[str, Section] = {}
        with LongCall("reproduce", unit="tables", can_be_empty=True) as call:
            for section in sections:
                by_title[section.title] = section
                call.done = len(by_title)
        return Report(paper, tuple(by_title.values()), stopped_by=call.stopped_by)

    def __str__(self) -> str:
        parts = [f"{self.paper}\nBrackets are 95% intervals.", *map(str, self.sections)]
        if self.stopped_by:
            parts.append(f"Stopped by {self.stopped_by}: the later rows and tables are missing.")
        return "\n\n".join(parts)
