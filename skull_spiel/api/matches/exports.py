"""Results as CSV and JSON files."""

from typing import Any

import pandas as pd

from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.estimates import Estimate
from skull_spiel.algorithms.support.results import as_json
from skull_spiel.games.jit.atomic import atomic_writer

VERSION = 1
# A spreadsheet runs a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def spread(facts: dict[str, Any]) -> dict[str, Any]:
    """A table row in which each estimate has three columns."""
    row: dict[str, Any] = {}
    for name, value in facts.items():
        if isinstance(value, Estimate):
            row |= {name: value.mean, f"{name}_low": value.low, f"{name}_high": value.high}
        else:
            row[name] = value
    return row


def write_csv(path: files.PathLike, table: pd.DataFrame, stopped_by: str | None = None) -> None:
    """Only a result that was cut short has the column `stopped_by`."""
    table = table.map(_as_text).assign(format_version=VERSION)
    _write(path, (table.assign(stopped_by=stopped_by) if stopped_by else table).to_csv(index=False))


def write_json(path: files.PathLike, facts: dict[str, Any]) -> None:
    _write(path, as_json(facts) + "\n")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _write(path: files.PathLike, text: str) -> None:
    with atomic_writer(files.require_writable(path)) as file:
        file.write(text.encode())
