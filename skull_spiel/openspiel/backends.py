"""Chooses the backend, once in a process."""

import ctypes
import os
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import pyspiel

from skull_spiel.games.core.contract import Listing, Parameters
from skull_spiel.system.interrupts import interrupt_deferred


class Backend(NamedTuple):
    name: str
    load: Callable[[Listing, Parameters], pyspiel.Game]


_lock = threading.Lock()
_chosen: Backend | None = None
_library: Future[ctypes.CDLL] | None = None


def backend() -> str:
    """Says which backend runs the games, building the native one if need be.

    Returns:
        `"native"` or `"python"`.
    """
    return chosen_backend().name


def chosen_backend() -> Backend:
    global _chosen
    prepare()
    with _lock:
        _chosen = _chosen or _choose()
        return _chosen


def prepare() -> None:
    """Starts to load the bridge. Where it must be built first, Numba can compile meanwhile."""
    global _library
    with _lock:
        if _chosen is None and _library is None and _wanted() != "python":
            from skull_spiel.openspiel.bridge_build import load_bridge

            builder = ThreadPoolExecutor(1)
            _library = builder.submit(load_bridge, retry=_wanted() == "native")
            builder.shutdown(wait=False)


def _wanted() -> str:
    wanted = os.environ.get("SKULL_SPIEL_BACKEND", "").strip().lower()
    if wanted not in ("", "native", "python"):
        raise pyspiel.SpielError(f"SKULL_SPIEL_BACKEND must be native or python, not {wanted!r}")
    return wanted


def _choose() -> Backend:
    if _library is not None:
        with interrupt_deferred():
            from skull_spiel.openspiel import bridge_build, native, native_calls

        calls = native_calls.compile_calls()
        try:
            # Ctrl-C reaches the compiler too, and must not leave this process on the slow backend.
            was_stopped = isinstance(_library.exception(), KeyboardInterrupt)
            library = bridge_build.load_bridge() if was_stopped else _library.result()
            return Backend("native", native.Bridge(library, calls).load)
        except bridge_build.BuildError as error:
            cause = f"skull_spiel cannot use its native backend: {error}."
            if _wanted() == "native":
                raise pyspiel.SpielError(cause) from error
            warnings.warn(
                f"{cause} Using the much slower Python backend; "
                "SKULL_SPIEL_BACKEND=python chooses it without this warning.",
                RuntimeWarning,
                stacklevel=1,
            )
    from skull_spiel.openspiel import crash_guards, fallback

    crash_guards.install()
    return Backend("python", fallback.PythonGame)
