"""A function's fingerprint, which changes whenever its compiled code could.

Ours is that of the source files that its module imports. A function from outside may have no file,
as in a notebook, and may take its constants from anywhere. So its fingerprint is made from what
Numba reads: its bytecode, and the present value of all that it names.
"""

import ast
import enum
import functools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from skull_spiel.games.jit.cache import digest

_PACKAGE = "skull_spiel"
# Their versions are part of every cache key.
_TOOLS = {"numba", "numpy", "builtins", "math", "cmath", "operator", "_operator"}
_LITERALS = (type(None), type(...), int, float, complex, str, bytes, enum.Enum)


class _Opaque(Exception):
    """A value whose effect on the code cannot be told."""


def is_shipped(function: Callable[..., Any]) -> bool:
    """Whether it is a top-level function of this package. The first call reads the sources."""
    return function.__closure__ is None and _of_module(function.__module__) is not None


def fingerprint(function: Callable[..., Any], with_lines: bool = False) -> str | None:
    """None for a function that must not be cached."""
    if is_shipped(function):
        return digest(_of_module(function.__module__), with_lines and function.__code__.co_filename)
    try:
        facts = _Reader(with_lines).function(function)
        return digest(_of_module(f"{__package__}.intrinsics"), *facts)
    except _Opaque:
        return None


class _Reader:
    """Lists the facts that decide the code of a function from outside."""

    def __init__(self, with_lines: bool) -> None:
        self._with_lines = with_lines
        self._seen: dict[object, int] = {}

    def function(self, function: Any) -> Iterator[object]:
        if is_shipped(function):
            yield function.__qualname__, fingerprint(function, self._with_lines)
        elif function in self._seen:
            yield "again", self._seen[function]
        else:
            self._seen[function] = len(self._seen)
            names = sorted(set(_names_in(function.__code__)))
            cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
            yield from self._value((function.__code__, function.__defaults__, cells), names)
            yield from self._named(function.__globals__, names)

    def _named(self, values: dict[str, Any], names: list[str]) -> Iterator[object]:
        for name in filter(values.__contains__, names):
            yield name
            yield from self._value(values[name], names)

    def _value(self, value: Any, names: list[str]) -> Iterator[object]:
        """`names` are all that the function could look up in a module."""
        if isinstance(value, _LITERALS):
            yield repr(value)
        elif isinstance(value, np.ndarray | np.generic):
            yield from (value.dtype, value.shape, value.strides, value.tobytes())
        elif isinstance(value, np.dtype):
            yield repr(value)
        elif isinstance(value, tuple):
            yield len(value), getattr(value, "_fields", None)
            for item in value:
                yield from self._value(item, names)
        elif isinstance(value, frozenset):
            yield sorted(map(repr, value))
        elif isinstance(value, CodeType):
            yield value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable
            if self._with_lines:
                yield value.co_filename, list(value.co_lines())
            yield from self._value(value.co_consts, names)
        elif isinstance(value, ModuleType):
            yield value.__name__
            if _home(value.__name__) not in _TOOLS and (value, *names) not in self._seen:
                self._seen[value, *names] = len(self._seen)
                # `getattr` also finds what a module loads lazily.
                found = {name: getattr(value, name) for name in names if hasattr(value, name)}
                yield from self._named(found, names)
        elif isinstance(value, enum.EnumType):
            yield list(value)
        else:
            yield from self._callable(value)

    def _callable(self, value: Any) -> Iterator[object]:
        inner = getattr(value, "__wrapped__", value)
        home = _home(getattr(inner, "__module__", None) or type(inner).__module__)
        if _home(type(value).__module__) == _PACKAGE and isinstance(inner, FunctionType):
            yield sorted(value.targetoptions.items())
            yield from self.function(inner)
        elif home == _PACKAGE and callable(inner):  # an intrinsic, a class or a helper
            yield inner.__qualname__, _of_module(inner.__module__)
        elif home in _TOOLS and callable(value):
            yield home, getattr(value, "__name__", value)
        elif isinstance(value, list | dict | set | range):
            return  # Numba refuses these as globals, so only an attribute has this name
        else:
            raise _Opaque


def _home(module: str) -> str:
    return module.partition(".")[0]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


@functools.cache
def _of_module(module: str) -> str | None:
    """Identifies the source of a module and of all that it imports from this package."""
    if _read(module) is None:
        return None
    found, waiting = {}, [module, f"{__package__}.hooks"]
    while waiting:
        name = waiting.pop()
        if name not in found and (source := _read(name)):
            found[name], imports = source
            waiting += imports
    return digest(sorted(found.items()))


@functools.cache
def _read(module: str) -> tuple[str, list[str]] | None:
    """A module's digest and the names that it imports, or None if it is not ours."""
    package, *parts = module.split(".")
    if package != _PACKAGE or not parts:
        return None
    # An editable install keeps `games` and `algorithms` outside the package's own folder.
    top = sys.modules.get(f"{package}.{parts[0]}")
    if top is None or top.__file__ is None or not hasattr(top, "__path__"):
        return None
    place = Path(top.__file__).parent.joinpath(*parts[1:])
    path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
    if not path.is_file():
        return None
    source = path.read_bytes()
    imports = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            imports += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return digest(source), imports
