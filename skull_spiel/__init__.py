"""Five families of games for OpenSpiel. Importing this package registers them."""

import importlib
from typing import TYPE_CHECKING, Any

from skull_spiel.display import ipython
from skull_spiel.loading import replay
from skull_spiel.openspiel.backends import backend
from skull_spiel.openspiel.registration import register_games

if TYPE_CHECKING:
    from skull_spiel.checking.check import check
    from skull_spiel.display.play import play
    from skull_spiel.display.render import render
    from skull_spiel.matches.bots import make_bot
    from skull_spiel.matches.match import match
    from skull_spiel.matches.series import BotError
    from skull_spiel.matches.tournament import tournament
    from skull_spiel.profiles import compare, profile
    from skull_spiel.solving.convergence import plot_convergence
    from skull_spiel.solving.evaluate import best_response, certificate, exploitability, nash_conv
    from skull_spiel.solving.lower_bound import exploitability_lower_bound
    from skull_spiel.solving.saved_policies import load_policy
    from skull_spiel.solving.solve import solve

__all__ = [
    "BotError",
    "backend",
    "best_response",
    "certificate",
    "check",
    "compare",
    "exploitability",
    "exploitability_lower_bound",
    "load_policy",
    "make_bot",
    "match",
    "nash_conv",
    "play",
    "plot_convergence",
    "profile",
    "render",
    "replay",
    "solve",
    "tournament",
]

# These bring Numba and more with them, so each is imported when it is first used.
_HOMES = {
    "check": "checking.check",
    "solve": "solving.solve",
    "make_bot": "matches.bots",
    "match": "matches.match",
    "tournament": "matches.tournament",
    "BotError": "matches.series",
    "exploitability": "solving.evaluate",
    "nash_conv": "solving.evaluate",
    "best_response": "solving.evaluate",
    "load_policy": "solving.saved_policies",
    "plot_convergence": "solving.convergence",
    "exploitability_lower_bound": "solving.lower_bound",
    "render": "display.render",
    "play": "display.play",
    "profile": "profiles",
    "compare": "profiles",
    "certificate": "solving.evaluate",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


register_games()
ipython.install()
