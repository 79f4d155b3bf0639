"""All that uses Numba's private classes. If this cannot be imported, plain `njit` takes over.

Numba's own cache overlooks edits to a callee in another file, and its shared index can pair a
signature with the wrong code when two processes write at once. Here each compiled function has its
own checksummed file, valid for one fingerprint.
"""

import ctypes
import functools
import gc
import linecache
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, lowering, serialize, sigutils, types
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.compiler import Compiler, CompileResult
from numba.core.registry import CPUDispatcher

from skull_spiel.games.jit import cache, failures
from skull_spiel.games.jit.fingerprints import fingerprint, is_shipped

_rebuild, _reduce = CompileResult._rebuild, CompileResult._reduce
_get_call_template = CPUDispatcher.get_call_template
_WORD = ir.IntType(64)
_PREFIX = "skull_spiel."
# A fault is sought in the rules that call these, not in them.
_UNTRACED = tuple(_PREFIX + part for part in ("games.core", "algorithms", "openspiel"))
_traced: set[Any] = set()


class Compiled(CPUDispatcher):
    """A compiled function, as Python calls it.

    Compiled callers get a twin without the wrapper for Python, which is most of a small function.
    """

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions={"nopython": True, **options})
        if failures.DEBUG:
            _traced.add(function.__code__)
        self._options, self._twins = options, dict[str | None, Any]()
        # This reads the sources now: by the first call, they may differ from what was imported.
        if is_shipped(function):
            self._cache = _Cache(function, "python", fingerprint(function, failures.DEBUG))

    @property
    def _numba_type_(self) -> Any:
        if self.is_compiling:  # it is recursive
            return self._type
        version = fingerprint(self.py_func, failures.DEBUG)
        if version not in self._twins:
            options = {**self.targetoptions, "no_cpython_wrapper": True}
            twin = _Twin(_linked_as(self.py_func, version), targetoptions=options)
            twin._cache = _Cache(self.py_func, "callee", version)
            self._twins[version] = twin
        return self._twins[version]._type

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        return _get_call_template(self, tuple(map(_widen, args)), kws)

    def compile(self, signature: Any) -> Any:
        with _without_garbage_collection():
            return super().compile(signature)

    def __reduce__(self) -> Any:
        if is_shipped(self.py_func):
            return self.py_func.__qualname__
        return Compiled, (self.py_func, self._options)


class _Twin(CPUDispatcher):
    get_call_template = Compiled.get_call_template


def _widen(argument: Any) -> Any:
    """Every small integer goes as int64, so that a function is compiled once, not per value."""
    argument = types.unliteral(argument)
    is_small = isinstance(argument, types.Integer) and argument.bitwidth < 64
    return types.int64 if is_small else argument


def _linked_as(function: Any, version: str | None) -> Any:
    """Machine code is linked by name, so each version of a function from outside needs its own."""
    if is_shipped(function):
        return function
    code, defaults, closure = function.__code__, function.__defaults__, function.__closure__
    copy = FunctionType(code, function.__globals__, None, defaults, closure)
    copy.__qualname__ = f"{function.__name__}_{version or uuid.uuid4().hex}"
    # Numba imports this module when it loads the code.
    copy.__module__ = function.__module__ if function.__module__ in sys.modules else __name__
    return copy


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Compiling makes so many objects that collecting takes a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def c_function(function: Callable[..., Any], signature: Any, options: dict[str, Any]) -> Any:
    version = fingerprint(function, failures.DEBUG)
    signature = sigutils.normalize_signature(signature)
    entry = CFunc(_linked_as(function, version), signature, {}, options, _ReportingCompiler)
    entry._cache = _Cache(function, "c", version)
    with _without_garbage_collection():
        entry.compile()
    return entry


class _ReportingCompiler(Compiler):
    """Numba's own C wrapper prints an error and goes on. Ours reports it: see `failures.py`."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        context = self.state.targetctx = self.state.targetctx.subtarget()
        context.create_cfunc_wrapper = functools.partial(_write_c_wrapper, context)


def _write_c_wrapper(context: Any, library: Any, function: Any, *unused: Any) -> None:
    module, calling = context.create_module("c_wrapper"), context.call_conv
    result, arguments = function.restype, function.argtypes
    body = ir.Function(
        module, calling.get_function_type(result, arguments), function.llvm_func_name
    )
    kind = ir.FunctionType(_WORD, map(context.get_value_type, arguments))
    wrapper = ir.Function(module, kind, function.llvm_cfunc_wrapper_name)
    builder = ir.IRBuilder(wrapper.append_basic_block())
    status, answer = calling.call_function(
        builder, body, result, arguments, wrapper.args, attrs=("noinline",)
    )
    with builder.if_then(status.is_error, likely=False):
        python = context.get_python_api(builder)
        held = python.gil_ensure()
        calling.raise_error(builder, python, status)
        slots = [cgutils.alloca_once(builder, python.pyobj) for _ in ("type", "value", "traceback")]
        python.err_fetch(*slots)
        kind, error, _ = fetched = [builder.load(slot) for slot in slots]
        explain = python.unserialize(python.serialize_object(failures.explain))
        python.raise_object(python.call_function_objargs(explain, [kind, error]))
        for reference in (*fetched, explain):
            python.decref(reference)
        python.gil_release(held)
        builder.ret(_WORD(failures.FAILED))
    builder.ret(_WORD(0) if result == types.none else answer)
    library.add_ir_module(module)


class _Cache(NullCache):
    def __init__(self, function: Callable[..., Any], caller: str, version: str | None) -> None:
        self._module, self._caller = function.__module__.removeprefix(_PREFIX), caller
        self._name = f"{self._module}.{function.__name__}"
        is_ours = self._module != function.__module__
        self._subject = self._module.rpartition(".")[0] if is_ours else self._module
        tools = sys.version, numba.__version__, np.__version__
        self._version = version and cache.digest(version, tools)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        variant = self._variant(signature, context.codegen())
        if self._version and (code := cache.read_entry(self._name, self._version, variant)):
            try:
                return _rebuild(context, *pickle.loads(code))
            except (AttributeError, TypeError):
                cache.warn_unhooked(numba.__version__)
        if self._caller != "callee":
            cache.announce_compiling(self._subject)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._version is None or result.library.has_dynamic_globals:
            return
        try:
            code = serialize.dumps(_reduce(result))
        except (AttributeError, TypeError):
            cache.warn_unhooked(numba.__version__)
        else:
            variant = self._variant(signature, result.codegen)
            cache.write_entry(self._name, self._version, variant, code)

    def _variant(self, signature: Any, codegen: Any) -> str:
        checks = numba.config.BOUNDSCHECK
        return cache.digest(self._caller, signature, codegen.magic_tuple(), checks)


def _trace_lines() -> None:
    """Makes each line of the rules note its place, as compiled code has no tracebacks."""
    binding.add_symbol(failures.LINE_SYMBOL, ctypes.addressof(failures.last_line))
    lower_instruction = lowering.Lower.lower_inst

    def lower_with_place(self: Any, instruction: Any) -> None:
        function, place = self.func_ir.func_id.func, instruction.loc
        is_rule = function.__code__ in _traced and not function.__module__.startswith(_UNTRACED)
        if is_rule and type(instruction).__name__ != "Del":
            source = linecache.getline(place.filename, place.line).strip()
            text = f'  File "{place.filename}", line {place.line}, in {function.__name__}'
            line = self.context.insert_const_string(self.module, f"{text}\n    {source}")
            slot = self.context.get_c_value(self.builder, line.type, failures.LINE_SYMBOL)
            self.builder.store(line, slot)
        lower_instruction(self, instruction)

    lowering.Lower.lower_inst = lower_with_place


if failures.DEBUG:
    _trace_lines()
