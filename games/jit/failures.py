"""How an error gets out of compiled rules, which are called as C functions.

A failing rule leaves a `RulesError` set in Python and returns `FAILED`. Compiled callers and the
bridge look for that number, and raise.
"""

import ctypes
import os
from typing import Any

FAILED = -(2**63)
DEBUG = os.environ.get("SKULL_SPIEL_DEBUG", "").strip().lower() not in ("", "0", "false", "no")

# In debug mode, each line of the rules writes its place here before it runs.
LINE_SYMBOL = "skull_spiel_line"
last_line = ctypes.c_char_p()


class RulesError(RuntimeError):
    """A game's compiled rules raised an error, or passed one of the limits."""


def explain(kind: type[BaseException], error: Any) -> BaseException:
    """Until an error is caught, Python may hold only its arguments."""
    if not isinstance(error, kind):
        error = kind(*error) if isinstance(error, tuple) else kind(error)
    if isinstance(error, RulesError | KeyboardInterrupt):
        return error
    cause = f"{type(error).__name__}: {error}"
    if last_line.value:
        return RulesError(f"The game's rules failed with {cause}\n{last_line.value.decode()}")
    return RulesError(f"The game's rules failed with {cause}. SKULL_SPIEL_DEBUG=1 shows the line.")
