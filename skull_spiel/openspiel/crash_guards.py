"""Keeps OpenSpiel 2.0.2 from crashing on the Python backend's games. Other games are left alone.

A few of its calls release the GIL and then clone a state, which for a Python state is fatal.
"""

import functools
import re
from collections.abc import Callable
from typing import Any

import pyspiel

from skull_spiel.games.core import registry


def install() -> None:
    # The base class's `step` reaches the same C++ code, and keeps the GIL.
    _divert(pyspiel.MCTSBot, "step", pyspiel.Bot.step)
    for method in ("step", "step_with_policy", "get_policy"):
        cure = "skull_spiel's 'ismcts' bot or open_spiel.python.algorithms.ismcts"
        _divert(pyspiel.ISMCTSBot, method, _refusal("pyspiel.ISMCTSBot", cure))
    name = "expected_returns_of_deterministic_policies_from_seeds"
    _divert(pyspiel, name, _refusal(f"pyspiel.{name}", "pyspiel.expected_returns"))


def _divert(owner: Any, name: str, replacement: Callable[..., Any]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        is_ours = any(map(_is_our_state, (*args, *kwargs.values())))
        return (replacement if is_ours else original)(*args, **kwargs)

    setattr(owner, name, guarded)


def _is_our_state(value: Any) -> bool:
    """Goes by the game string, which also finds our games inside OpenSpiel's wrappers."""
    if not isinstance(value, pyspiel.State):
        return False
    names = re.findall(r"(\w+)\(", str(value.get_game()))
    return any(name in registry.listings() for name in names)


def _refusal(tool: str, cure: str) -> Callable[..., Any]:
    def refuse(*args: Any, **kwargs: Any) -> None:
        raise pyspiel.SpielError(
            f"{tool} cannot run a game on skull_spiel's Python backend. "
            f"Use the native backend, or {cure}."
        )

    return refuse
