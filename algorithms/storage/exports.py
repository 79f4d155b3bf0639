"""Results as CSV and JSON files."""

import pandas as pd

from skull_spiel.algorithms.reporting.results import as_json
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.storage.files import Facts
from skull_spiel.system.atomic import PathLike, atomic_writer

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


def write_csv(path: PathLike, table: pd.DataFrame, stopped_by: str | None = None) -> None:
    """Only a result that was cut short has the column `stopped_by`."""
    table = table.map(_as_text).assign(format_version=VERSION)
    _write(path, (table.assign(stopped_by=stopped_by) if stopped_by else table).to_csv(index=False))


def write_json(path: PathLike, facts: Facts) -> None:
    _write(path, as_json(facts) + "\n")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _write(path: PathLike, text: str) -> None:
    with atomic_writer(path) as file:
        file.write(text.encode())
