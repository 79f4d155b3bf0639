"""All that uses Numba's private classes. `pyproject.toml` allows the versions that were tested.

Numba's own cache overlooks edits to a callee in another file, and its shared index can pair a
signature with the wrong code when two processes write at once. Here each compiled function has its
own checksummed file, valid for one version.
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
from skull_spiel.games.jit.sources import is_shipped, version_of
from skull_spiel.system.interrupts import interrupt_deferred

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
        self._is_checked = failures.is_checked(function)
        checks = {"nopython": True, "boundscheck": self._is_checked}
        super().__init__(function, targetoptions=checks | options)
        if self._is_checked:
            _traced.add(function.__code__)
        self._options, self._twins = options, dict[str | None, Any]()
        # This reads the sources now: by the first call, they may differ from what was imported.
        if is_shipped(function):
            self._cache = _Cache(function, "python", version_of(function, self._is_checked))

    @property
    def _numba_type_(self) -> Any:
        if self.is_compiling:  # it is recursive
            return self._type
        version = version_of(self.py_func, self._is_checked)
        if version not in self._twins:
            options = {**self.targetoptions, "no_cpython_wrapper": True}
            twin = _Twin(_linked_as(self.py_func, version), targetoptions=options)
            twin._cache = _Cache(self.py_func, "callee", version)
            self._twins[version] = twin
        return self._twins[version]._type

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        return CPUDispatcher.get_call_template(self, tuple(map(_widen, args)), kws)

    def compile(self, signature: Any) -> Any:
        with _undisturbed():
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
def _undisturbed() -> Iterator[None]:
    """Ctrl-C inside LLVM can crash the process. Collecting garbage takes a tenth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        with interrupt_deferred(insisting_works=False):
            yield
    finally:
        if was_enabled:
            gc.enable()


def c_function(function: Callable[..., Any], signature: Any, options: dict[str, Any]) -> Any:
    options = {**options, "boundscheck": failures.is_checked(function)}
    version = version_of(function, options["boundscheck"])
    signature = sigutils.normalize_signature(signature)
    entry = CFunc(_linked_as(function, version), signature, {}, options, _ReportingCompiler)
    entry._cache = _Cache(function, "c", version)
    with _undisturbed():
        entry.compile()
    return entry


class _ReportingCompiler(Compiler):
    """Numba's own C wrapper prints an error and goes on. Ours reports it: see `failures.py`."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        explain = functools.partial(failures.explain, bool(self.state.flags.boundscheck))
        context = self.state.targetctx = self.state.targetctx.subtarget()
        context.create_cfunc_wrapper = functools.partial(_write_c_wrapper, context, explain)


def _write_c_wrapper(
    context: Any, explain: object, library: Any, function: Any, *unused: Any
) -> None:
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
        explainer = python.unserialize(python.serialize_object(explain))
        python.raise_object(python.call_function_objargs(explainer, [kind, error]))
        for reference in (*fetched, explainer):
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
            return CompileResult._rebuild(context, *pickle.loads(code))
        if self._caller != "callee":
            cache.announce_compiling(self._subject)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._version and not result.library.has_dynamic_globals:
            variant, code = self._variant(signature, result.codegen), result._reduce()
            cache.write_entry(self._name, self._version, variant, serialize.dumps(code))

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


_trace_lines()
