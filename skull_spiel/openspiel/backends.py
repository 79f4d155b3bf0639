"""Chooses the backend, once in a process."""

import os
import threading
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import pyspiel

from skull_spiel.games.core.contract import Listing

_CURE = "Install a C++20 compiler (g++ 10 or later), or name one in CXX"


class Backend(NamedTuple):
    name: str
    load: Callable[[Listing, Any], pyspiel.Game]


_lock = threading.Lock()
_chosen: Backend | None = None


def backend() -> str:
    """Which backend runs the games: `"native"` or `"python"`."""
    return chosen_backend().name


def chosen_backend() -> Backend:
    global _chosen
    with _lock:
        _chosen = _chosen or _choose()
        return _chosen


def _choose() -> Backend:
    wanted = os.environ.get("SKULL_SPIEL_BACKEND", "").strip().lower()
    if wanted not in ("", "native", "python"):
        raise pyspiel.SpielError(f"SKULL_SPIEL_BACKEND must be native or python, not {wanted!r}")
    if wanted != "python":
        from skull_spiel.openspiel import bridge_build, native

        try:
            return Backend("native", native.Bridge().load)
        except bridge_build.BuildError as error:
            cause = f"skull_spiel cannot use its native backend: {error}. {_CURE}."
            if wanted == "native":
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
