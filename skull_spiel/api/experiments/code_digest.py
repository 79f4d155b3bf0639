"""A fingerprint of a user's solver, so that a run of its older code is not taken for a new one."""

import functools
import inspect
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from skull_spiel.algorithms.support.jobs import own_modules
from skull_spiel.games.jit.cache import digest

_PLAIN = (bool, int, float, str, type(None))


def code_digest(factory: Any) -> str:
    """Of the factory, and of the user's functions, classes and constants that it names, in turn.

    Comments and line numbers do not count, and neither does an installed library's code.
    """
    modules = {"__main__", *own_modules()}
    home = getattr(factory, "__module__", None) or ""
    if not home.startswith("skull_spiel."):
        modules.add(home)
    return digest(*_facts(factory, modules, set()))


def _facts(value: Any, modules: set[str], seen: set[int]) -> Iterator[object]:
    value = getattr(value, "py_func", value)  # Numba's functions
    if isinstance(value, _PLAIN):
        yield repr(value)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, tuple) or id(value) not in seen:
        seen.add(id(value))
        for part in _parts(value, modules):
            yield from _facts(part, modules, seen)


def _parts(value: Any, modules: set[str]) -> list[Any]:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, value.co_consts]
    if isinstance(value, functools.partial):
        return [value.func, value.args, *value.keywords.items()]
    if isinstance(value, property):
        return [value.fget]
    if callable(value) and hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    if not isinstance(value, type | FunctionType):
        return []
    if value.__module__ not in modules:
        return [value.__name__]
    if isinstance(value, type):
        members = vars(value).items()
        methods = [each for each in members if callable(each[1]) or not each[0].startswith("_")]
        return [*value.__bases__, *methods]
    names = dict(inspect.getclosurevars(value).nonlocals) | {
        name: value.__globals__.get(name) for name in _names(value.__code__)
    }
    # Any other variable is more likely to be a count or a switch than a part of the rule.
    named = [
        each
        for name, each in names.items()
        if callable(each) or isinstance(each, float) or name.isupper()
    ]
    return [value.__code__, value.__defaults__, *named]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
