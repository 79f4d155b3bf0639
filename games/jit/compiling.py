"""Numba, set up for rules: the `@compiled` decorator and its kin."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from skull_spiel.games.jit.cache import warn_unhooked
from skull_spiel.games.jit.failures import DEBUG

# The cache sees only top-level imports, so `fingerprints.py` names this one itself.
try:
    from skull_spiel.games.jit import hooks

    IS_HOOKED = True
except (ImportError, AttributeError):
    warn_unhooked(numba.__version__)
    IS_HOOKED = False

if DEBUG:
    numba.config.BOUNDSCHECK = 1

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compiles a function that makes no arrays, so it pays for no reference counts."""
    return _dispatcher(function, _nrt=False)


def inlined(function: Function) -> Function:
    """Like `compiled`, for a hot function whose many arguments would cost more than its work."""
    return _dispatcher(function, _nrt=False, forceinline=True)


def allocating(function: Function) -> Function:
    """Compiles a function that makes arrays. It must not return one to a `@compiled` caller."""
    return _dispatcher(function, _nrt=True)


def entry_point(function: Callable[..., Any], signature: Any) -> Any:
    """Compiles a function for C callers, who find it at the result's `.address`.

    It gives an integer or nothing. See `failures.py` for how it reports an error.
    """
    options = {"error_model": "numpy", "_nrt": True}
    if IS_HOOKED:
        return hooks.c_function(function, signature, options)
    return numba.cfunc(signature, **options)(function)


def _dispatcher(function: Function, **chosen: bool) -> Function:
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "nogil": True, **chosen}
    made = hooks.Compiled(function, options) if IS_HOOKED else numba.njit(**options)(function)
    return cast(Function, made)
