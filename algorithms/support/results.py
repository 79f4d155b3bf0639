"""Checking the arguments of public calls, and showing their results."""

import dataclasses
import json
import math
import numbers
from typing import Any

import numpy as np

from skull_spiel.games.core.contract import require_range


class Printable:
    """A result that shows its `str` at a prompt and in a notebook. Give it `repr=False`."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def as_count(name: str, value: Any, least: int = 1) -> int:
    """A whole number, however it is written: `1e4` is one."""
    is_whole = hasattr(value, "__index__") or (
        isinstance(value, float | np.floating) and float(value).is_integer()
    )
    if isinstance(value, bool) or not is_whole or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def as_seat(player: Any, seats: int) -> int:
    player = as_count("player", player, least=0)
    require_range("player", player, 0, seats - 1)
    return player


def require_positive(name: str, value: Any) -> None:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}")


def as_json(facts: object) -> str:
    """Strict JSON: a figure that is not finite becomes null."""
    return json.dumps(_plain(facts), indent=2, allow_nan=False)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
