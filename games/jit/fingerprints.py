"""The one fingerprint of a user's code: its instructions, and the present value of all it names.

Comments, docstrings and line numbers do not count. A library's code counts by its name alone, and
so does ours, so that an upgrade does not disown what a user has stored.
"""

import dis
import enum
import functools
import importlib
import importlib.util
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from skull_spiel.games.jit.cache import digest

PACKAGE = "skull_spiel"
# These are never the user's own, even when they run from a checkout.
_LIBRARIES = {PACKAGE, "open_spiel", "numba", "numpy", *sys.stdlib_module_names}
# Numba compiles their functions itself, and their versions are part of every cache key.
_KNOWN_TO_NUMBA = {PACKAGE, "numba", "numpy", "builtins", "math", "cmath", "operator", "_operator"}
_LITERALS = (type(None), type(...), int, float, complex, str, bytes, range, enum.Enum, np.dtype)
_GLOBALS, _ATTRIBUTES = ("LOAD_GLOBAL", "LOAD_NAME"), ("LOAD_ATTR", "LOAD_METHOD")
_PICKLE_PROTOCOL = 4


class Fingerprint(NamedTuple):
    digest: str
    # False if something could not be looked into, so that a change to it would go unnoticed.
    is_whole: bool
    # Those whose code it names, libraries too.
    modules: set[str]


def fingerprint(value: object, is_compiled: bool = False, with_lines: bool = False) -> Fingerprint:
    """Python can reach anything in a module that it names. Compiled code reads only its names."""
    reader = _Reader(is_compiled, with_lines)
    # It may be the user's even though they installed it.
    reader.home = str(getattr(value, "__module__", "")).partition(".")[0]
    return Fingerprint(digest(*reader.facts(value, ())), reader.is_whole, reader.modules)


def is_own(module: str) -> bool:
    """Whether it is the user's code, and not an installed library's."""
    if module.partition(".")[0] in _LIBRARIES:
        return False
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    if module == "__main__" or module not in sys.modules:
        return True
    return isinstance(file, str) and _is_own_file(file)


@functools.cache
def _is_own_file(file: str) -> bool:
    folders = Path(file).parents
    is_installed = any(folder.name.endswith("-packages") for folder in folders)
    is_python = Path(sysconfig.get_path("stdlib")) in folders
    return Path(file).is_absolute() and not (is_installed or is_python)


class _Reader:
    def __init__(self, is_compiled: bool, with_lines: bool) -> None:
        self._is_compiled, self._with_lines = is_compiled, with_lines
        self.home, self.is_whole, self.modules = "", True, set[str]()
        # Holding each value keeps its id from being used again.
        self._seen: dict[object, tuple[int, object]] = {}

    def facts(self, value: Any, names: tuple[str, ...]) -> Iterator[object]:
        """`names` are all that the function at hand could look up in a module."""
        place = id(value), isinstance(value, ModuleType) and self._is_compiled and names
        if isinstance(value, _LITERALS):
            yield repr(value)
        elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            yield from (value.dtype.descr, value.shape, value.flags.fnc, value.tobytes())
        elif isinstance(value, tuple):
            yield len(value), getattr(value, "_fields", None)
            for item in value:
                yield from self.facts(item, names)
        elif isinstance(value, set | frozenset):
            yield sorted(digest(*self.facts(item, names)) for item in sorted(value, key=repr))
        elif isinstance(value, CodeType):
            if self._with_lines:
                yield value.co_filename, list(value.co_lines())
            yield from self.facts(_instructions(value), names)
        elif place in self._seen:
            yield "again", self._seen[place][0]
        else:
            self._seen[place] = len(self._seen), value
            source = getattr(value, "py_func", value) if callable(value) else None
            if isinstance(source, FunctionType):
                names = _names_in(source.__code__, _ATTRIBUTES)
            yield from self.facts(self._parts(value, names), names)

    def _parts(self, value: Any, names: tuple[str, ...]) -> tuple[object, ...]:
        if isinstance(value, ModuleType):
            return self._of_module(value, names)
        if callable(value) and isinstance(getattr(value, "py_func", None), FunctionType):
            return self._of_function(value.py_func), getattr(value, "targetoptions", {}).get(
                "fastmath"
            )
        if isinstance(value, FunctionType):
            # Compiled code can call a plain function only if a version is registered elsewhere.
            is_mystery = len(self._seen) > 1 and not _is_known_to_numba(value)
            self.is_whole &= not (self._is_compiled and is_mystery)
            return self._of_function(value)
        if isinstance(value, type):
            if not self._is_own(value.__module__):
                return (value.__qualname__,)
            members = (each for each in vars(value).items() if _is_setting(*each))
            return value.__qualname__, *value.__bases__, *sorted(members, key=lambda each: each[0])
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, functools.cached_property):
            return (value.func,)
        if (callable(value) and hasattr(value, "__wrapped__")) or isinstance(value, classmethod):
            return (value.__wrapped__,)
        if type(value) in (dict, list):
            return tuple(value.items() if isinstance(value, Mapping) else value)
        if getattr(sys.modules.get("torch"), "Tensor", None) in type(value).__mro__:
            return (value.tolist(),)  # its pickle holds an address
        with suppress(Exception):
            made = value.__reduce_ex__(_PICKLE_PROTOCOL)
            parts = [made] if isinstance(made, str) else made
            return tuple(tuple(each) if isinstance(each, Iterator) else each for each in parts)
        self.is_whole = False
        return (type(value),)

    def _of_function(self, function: FunctionType) -> tuple[object, ...]:
        cells = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is still empty
                cells.append(cell.cell_contents)
        if not self._is_own(function.__module__) and not (self._is_compiled and len(cells)):
            return function.__qualname__, getattr(function, "__wrapped__", None)
        names = _names_in(function.__code__, _GLOBALS)
        named = [(name, function.__globals__.get(name)) for name in names]
        settings = function.__defaults__, function.__kwdefaults__, vars(function)
        return function.__code__, *settings, *cells, *named, *_imported_by(function)

    def _of_module(self, module: ModuleType, names: tuple[str, ...]) -> tuple[object, ...]:
        name, is_ours = module.__name__, module.__name__.startswith(PACKAGE)
        if self._is_compiled and (is_ours or name.partition(".")[0] not in _KNOWN_TO_NUMBA):
            # `getattr` also finds what a module loads lazily.
            return tuple((each, getattr(module, each)) for each in names if hasattr(module, each))
        if not self._is_own(name):
            return (name,)
        return tuple(each for each in sorted(vars(module).items()) if not each[0].startswith("__"))

    def _is_own(self, module: str | None) -> bool:
        self.modules.add(module := module or "__main__")
        package = module.partition(".")[0]
        return is_own(module) or (package == self.home and package not in _LIBRARIES)


def _is_known_to_numba(function: FunctionType) -> bool:
    return (function.__module__ or "").partition(".")[0] in _KNOWN_TO_NUMBA


def _is_setting(name: str, member: object) -> bool:
    """Python keeps its own books in a class, under names such as `__doc__` and `_abc_impl`."""
    is_slot = type(member).__name__ in ("member_descriptor", "_tuplegetter", "_abc_data")
    return not is_slot and (not name.startswith("__") or isinstance(member, FunctionType))


@functools.lru_cache(maxsize=4096)
def _instructions(code: CodeType) -> tuple[tuple[str, Any], ...]:
    return tuple((each.opname, each.argval) for each in dis.get_instructions(code))


def _all_instructions(code: CodeType) -> Iterator[tuple[str, Any]]:
    for operation, argument in _instructions(code):
        yield operation, argument
        if isinstance(argument, CodeType):
            yield from _all_instructions(argument)


@functools.lru_cache(maxsize=4096)
def _names_in(code: CodeType, loads: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(
        sorted({name for operation, name in _all_instructions(code) if operation in loads})
    )


def _imported_by(function: FunctionType) -> Iterator[ModuleType]:
    """The user's modules that it imports only when it runs."""
    package, level, module = function.__globals__.get("__package__"), 0, ""
    for operation, argument in _all_instructions(function.__code__):
        if operation in ("LOAD_CONST", "LOAD_SMALL_INT") and isinstance(argument, int):
            level = argument
        elif operation in ("IMPORT_NAME", "IMPORT_FROM"):
            with suppress(ImportError, ValueError):
                if operation == "IMPORT_NAME":
                    name = module = importlib.util.resolve_name("." * level + argument, package)
                else:
                    name = f"{module}.{argument}"
                spec = importlib.util.find_spec(name) if is_own(module) else None
                if spec and spec.origin and _is_own_file(spec.origin):
                    yield importlib.import_module(name)
