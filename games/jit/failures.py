"""How an error gets out of compiled rules, which are called as C functions.

A failing rule leaves a `RulesError` set in Python and returns `FAILED`. Compiled callers and the
bridge look for that number, and raise.
"""

import ctypes
import os
from collections.abc import Callable

FAILED = -(2**63)
_SETTING = os.environ.get("SKULL_SPIEL_DEBUG", "").strip().lower()
# A user's indexes are checked unless they opt out, and ours only if they opt in.
CHECKS_USERS = _SETTING not in ("0", "false", "no")
DEBUG = CHECKS_USERS and bool(_SETTING)

# Each line of a checked rule writes its place here before it runs.
LINE_SYMBOL = "skull_spiel_line"
last_line = ctypes.c_char_p()


class RulesError(RuntimeError):
    """A game's compiled rules raised an error, or passed one of the limits."""


def is_checked(function: Callable[..., object]) -> bool:
    """Whether its indexes are checked, and its errors name their line."""
    return DEBUG if (function.__module__ or "").startswith("skull_spiel.") else CHECKS_USERS


def explain(knows_line: bool, kind: type[BaseException], error: object) -> BaseException:
    """Until an error is caught, Python may hold only its arguments."""
    if not isinstance(error, kind):
        error = kind(*error) if isinstance(error, tuple) else kind(error)
    if isinstance(error, RulesError | KeyboardInterrupt):
        return error
    cause = f"{type(error).__name__}: {error}"
    if knows_line and last_line.value:
        return RulesError(f"The game's rules failed with {cause}\n{last_line.value.decode()}")
    return RulesError(f"The game's rules failed with {cause}. SKULL_SPIEL_DEBUG=1 shows the line.")
