"""Results: how they show at a prompt, how they pickle, and their facts as JSON."""

import dataclasses
import json
import math
from typing import Any, TypeVar

Kind = TypeVar("Kind", bound=type)


def pickled_by_name(kind: Kind) -> Kind:
    """Pickles name the class as `skull_spiel.NAME`, so that it can move.

    A class that is not public must then be listed in `HOMES`, in `stored.py`.
    """
    kind.__module__ = "skull_spiel"
    return kind


class Printable:
    """A result that shows its `str` at a prompt and in a notebook. Give it `repr=False`."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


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
