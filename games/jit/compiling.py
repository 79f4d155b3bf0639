"""Numba, set up for rules: the `@compiled` decorator, and a disk cache that is never stale.

Numba's own cache overlooks edits to a callee in another file, and its shared index can pair a
signature with the wrong code when two processes write at once. Here each compiled function has its
own checksummed file, valid for one state of every source file that its module imports.
"""

import ast
import contextlib
import functools
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, ccallback, compiler, registry, serialize, sigutils, types

from skull_spiel.games.jit.cache import announce_compiling, atomic_writer, cache_folder, digest

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = "skull_spiel"
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "nogil": True}


def compiled(function: Function) -> Function:
    """Compiles a function that makes no arrays, so it pays for no reference counts."""
    return _dispatcher(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a hot function whose many arguments would cost more than its work."""
    return _dispatcher(function, _nrt=False, forceinline=True)


def allocating(function: Function) -> Function:
    """Compiles a function that makes arrays. It must not return one to a `@compiled` caller."""
    return _dispatcher(function, _nrt=True)


def entry_point(function: Callable[..., Any], signature: Any, *also_uses: str) -> Any:
    """Compiles a function for C callers, who find it at the result's `.address`.

    `also_uses` names the modules that it reaches without importing them.
    """
    options = {"error_model": "numpy", "_nrt": True}
    entry = ccallback.CFunc(function, sigutils.normalize_signature(signature), {}, options)
    entry._cache = _Cache(function, also_uses)
    entry.compile()
    return entry


def _dispatcher(function: Function, **options: bool) -> Function:
    dispatcher = _Dispatcher(function, targetoptions={"nopython": True, **_OPTIONS, **options})
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


class _Dispatcher(registry.CPUDispatcher):
    """Passes every small integer as int64, so that a function is compiled once, not per value."""

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        return super().get_call_template(tuple(map(_widen, args)), kws)


def _widen(argument: Any) -> Any:
    argument = types.unliteral(argument)
    is_small = isinstance(argument, types.Integer) and argument.bitwidth < 64
    return types.int64 if is_small else argument


class _Cache(caching.NullCache):
    def __init__(self, function: Callable[..., Any], also_uses: tuple[str, ...] = ()) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        # Read now: by the time of the first call, the files may differ from what was imported.
        self._sources = [_fingerprint(module) for module in (function.__module__, *also_uses)]

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with contextlib.suppress(OSError):
            seal, _, code = self._path(signature, context.codegen()).read_bytes().partition(b"\n")
            if seal == self._seal(code):
                return compiler.CompileResult._rebuild(context, *pickle.loads(code))
        announce_compiling()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if None in self._sources or result.library.has_dynamic_globals:
            return
        code = serialize.dumps(result._reduce())
        path = self._path(signature, result.codegen)
        with contextlib.suppress(OSError), atomic_writer(path) as file:
            file.write(self._seal(code) + b"\n" + code)

    def _path(self, signature: Any, codegen: Any) -> Path:
        tools = sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK
        key = digest(self._sources, signature, codegen.magic_tuple(), tools)
        return cache_folder() / f"{self._name.removeprefix(_PACKAGE + '.')}-{key}.code"

    def _seal(self, code: bytes) -> bytes:
        return digest(self._sources, code).encode()


@functools.cache
def _fingerprint(module: str) -> str | None:
    """Identifies the source of a module and of all that it imports from this package."""
    if _read(module) is None:
        return None
    found, waiting = {}, [module]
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
