"""What all results share."""

from typing import Any


class Printable:
    """A result that shows its `str` at a prompt and in a notebook. Give it `repr=False`."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def require_count(name: str, value: Any, least: int = 1) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def require_positive(name: str, value: Any) -> None:
    if not 0 < value < float("inf"):
        raise ValueError(f"{name} must be a positive number, not {value!r}")
