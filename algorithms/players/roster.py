"""Finds the agents, and makes one from a spec such as `alpha_beta(depth=3)`."""

import functools
import importlib
import pkgutil
import re
from typing import Any

import pyspiel

from skull_spiel.algorithms import compiled_game, players
from skull_spiel.algorithms.players.agent import Agent
from skull_spiel.algorithms.results import did_you_mean

_SPEC = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*", re.DOTALL)
# Only a comma before `name=` ends a value, so a path may hold commas.
_SEPARATOR = re.compile(r",(?=\s*\w+\s*=)")
_TRUTHS = {"true": True, "false": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number"}


@functools.cache
def agents() -> dict[str, type[Agent]]:
    names = [found.name for found in pkgutil.iter_modules(players.__path__)]
    modules = [importlib.import_module(f"{players.__name__}.{name}") for name in names]
    return {agent.name: agent for module in modules for agent in getattr(module, "AGENTS", ())}


def make_agent(spec: str, game: pyspiel.Game, player: int, seed: int) -> Agent:
    agent, options = read_spec(spec)
    compiled_game.require_sequential(game)
    if not agent.fits(game):
        raise ValueError(f"{agent.name} plays {agent.games}, not {game}")
    return agent(game, int(player), int(seed), **options)


def read_spec(spec: str) -> tuple[type[Agent], dict[str, Any]]:
    parts = _SPEC.fullmatch(spec)
    if parts is None:
        raise ValueError(f"{spec!r} is no bot spec; one reads like ismcts(simulations=500)")
    name, settings = parts[1].lower(), (parts[2] or "").strip().removesuffix(",")
    if name not in agents():
        hint = did_you_mean(name, agents()) or f" The bots are {', '.join(agents())}."
        raise ValueError(f"Unknown bot {name!r}.{hint}")
    defaults, options = agents()[name].options(), {}
    for setting in _SEPARATOR.split(settings) if settings else ():
        option, equals, text = (part.strip() for part in setting.partition("="))
        option = option.lower()
        if not equals or option not in defaults:
            known = ", ".join(f"{each}=" for each in defaults) or "none"
            raise ValueError(f"{name} has no option {setting.strip()!r}; its options are {known}")
        if option in options:
            raise ValueError(f"{name}: {option} is given twice")
        options[option] = _read_value(f"{name}: {option}", text, type(defaults[option]))
    return agents()[name], options


def _read_value(option: str, text: str, kind: type) -> Any:
    try:
        if kind is bool:
            return _TRUTHS[text.lower()]
        return text.strip("'\"") if kind is str else kind(text)
    except (KeyError, ValueError):
        raise ValueError(f"{option} must be {_KINDS[kind]}, not {text!r}") from None
