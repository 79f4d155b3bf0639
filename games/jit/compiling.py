"""Numba, set up for rules: the `@compiled` decorator and its kin."""

import time
from collections.abc import Callable
from typing import TypeVar, cast

import numba
from numba.core import event
from numba.core.ccallback import CFunc
from numba.core.typing import Signature

from skull_spiel.games.jit import hooks
from skull_spiel.games.jit.failures import DEBUG

if DEBUG:
    numba.config.BOUNDSCHECK = 1

Function = TypeVar("Function", bound=Callable[..., object])

_compiling = event.TimingListener()
event.register("numba:compiler_lock", _compiling)


def compiled(function: Function) -> Function:
    """Compiles a function that makes no arrays, so it pays for no reference counts."""
    return _dispatcher(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a hot function whose many arguments would cost more than its work."""
    return _dispatcher(function, _nrt=False, forceinline=True)


def allocating(function: Function) -> Function:
    """Compiles a function that makes arrays. It must not return one to a `@compiled` caller."""
    return _dispatcher(function, _nrt=True)


def entry_point(function: Callable[..., object], signature: Signature) -> CFunc:
    """Compiles a function for C callers, who find it at the result's `.address`.

    It gives an integer or nothing. See `failures.py` for how it reports an error.
    """
    return hooks.c_function(function, signature, {"error_model": "numpy", "_nrt": True})


def work_clock() -> float:
    """Wall time in seconds, which stands still while Numba compiles anyone's code."""
    return time.perf_counter() - (_compiling.duration if _compiling.done else 0.0)


def _dispatcher(function: Function, **chosen: bool) -> Function:
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "nogil": True, **chosen}
    return cast(Function, hooks.Compiled(function, options))
