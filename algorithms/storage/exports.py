"""The base of all results, which gives them as facts and as CSV and JSON files."""

import dataclasses
from typing import Any, ClassVar, cast

import pandas as pd
import pyspiel

from skull_spiel.algorithms.reporting.results import Printable, as_json
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.system.atomic import PathLike, atomic_writer
from skull_spiel.system.stopping import INTERRUPT

VERSION = 1
# A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def spread(facts: Facts) -> Facts:
    """A table row in which each estimate has three columns."""
    row: Facts = {}
    for name, value in facts.items():
        if isinstance(value, Estimate):
            row |= {name: value.mean, f"{name}_low": value.low, f"{name}_high": value.high}
        else:
            row[name] = value
    return row


class Exportable(Printable):
    """A dataclass. Its fields are its facts, and its `table`, if it has one, is its CSV."""

    # The name of its JSON's format, where it has one; and the fields that JSON cannot hold.
    FORMAT: ClassVar[str] = ""
    UNWRITTEN: ClassVar[tuple[str, ...]] = ()

    def to_dict(self) -> Facts:
        facts = {"format": f"skull_spiel {self.FORMAT}", "version": VERSION} if self.FORMAT else {}
        names = (each.name for each in dataclasses.fields(cast(Any, self)))
        return facts | {
            name: _fact(getattr(self, name)) for name in names if name not in self.UNWRITTEN
        }

    def to_json(self, path: PathLike) -> None:
        _write(path, as_json(self.to_dict()) + "\n")

    def to_csv(self, path: PathLike) -> None:
        """Only a result that was cut short has the column `stopped_by`."""
        table = self._csv().map(_as_text).assign(format_version=VERSION)
        if (stopped_by := getattr(self, "stopped_by", None)) == INTERRUPT:
            table = table.assign(stopped_by=stopped_by)
        _write(path, table.to_csv(index=False))

    def _csv(self) -> pd.DataFrame:
        table = getattr(self, "table", None)
        return pd.DataFrame([spread(self.to_dict())]) if table is None else _with_index(table)


def _fact(value: object) -> object:
    if isinstance(value, pd.DataFrame):
        return _with_index(value).to_dict("records")
    if isinstance(value, tuple) and value and isinstance(value[0], Exportable):
        return [each.to_dict() for each in value]
    return str(value) if isinstance(value, pyspiel.Game) else value


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index() if table.index.name else table


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _write(path: PathLike, text: str) -> None:
    with atomic_writer(path) as file:
        file.write(text.encode())
