"""Checking what public calls are given, and what to tell someone who lacks an optional library."""

import math
import numbers
from typing import Any

import numpy as np

from skull_spiel.games.core.contract import Array, require_range


def as_count(name: str, value: Any, least: int = 1) -> int:
    """A whole number, however it is written: `1e4` is one."""
    is_whole = hasattr(value, "__index__") or (
        isinstance(value, float | np.floating) and float(value).is_integer()
    )
    if isinstance(value, bool) or not is_whole or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def as_seat(player: int, seats: int) -> int:
    player = as_count("player", player, least=0)
    require_range("player", player, 0, seats - 1)
    return player


def as_floats(answer: Any) -> Array:
    """A user's array, or a list of them. PyTorch's may have a gradient, or be on a GPU."""
    if isinstance(answer, list | tuple) and any(hasattr(each, "detach") for each in answer):
        answer = list(map(as_floats, answer))
    if hasattr(answer, "detach"):
        answer = answer.detach().cpu()
    return np.asarray(np.asarray(answer), np.float64, order="C")


def require_positive(name: str, value: object) -> None:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}")


def install_command(extra: str) -> str:
    return f"in a checkout of skull_spiel, run pip install '.[{extra}]'"
