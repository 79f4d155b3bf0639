"""Game strings, as people type them and as we show them."""

from typing import TypeAlias

import pyspiel

from skull_spiel.algorithms.arguments import specs
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import require_range

GameLike: TypeAlias = pyspiel.Game | str

# OpenSpiel keeps a parameter in a C++ `int`.
_INT_LIMIT = 2**31


def as_game(game: GameLike) -> pyspiel.Game:
    """Loads a game string, whatever its spacing and the case of its names."""
    if isinstance(game, pyspiel.Game):
        return game
    if not isinstance(game, str):
        raise TypeError(f"a game is a pyspiel.Game or a game string, not {type(game).__name__}")
    try:
        parameters = _read_game(game)
    except ValueError as error:
        raise pyspiel.SpielError(str(error)) from None
    return pyspiel.load_game(parameters.pop("name"), parameters)


def _read_game(text: str) -> specs.Options:
    """A game string as OpenSpiel's parameters. Its own reader drops what it cannot place."""
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    name = specs.read_name(text, "game", kinds)
    defaults = kinds[name].parameter_specification
    values = specs.read_options(text, defaults)
    if name in registry.listings():
        try:
            registry.read_parameters(name, values)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    for parameter, value in values.items():
        if isinstance(defaults[parameter], dict):  # a wrapper's inner game
            values[parameter] = _read_game(value)
        elif isinstance(value, int):
            require_range(f"{name}: {parameter}", value, -_INT_LIMIT, _INT_LIMIT - 1)
    return {"name": name, **values}


def short_name(game: GameLike) -> str:
    """The game string without the parameters that have their default. It loads no game."""
    defaults = {
        kind.short_name: kind.parameter_specification for kind in pyspiel.registered_games()
    }

    def shortened(given: specs.Options) -> specs.Options:
        usual = defaults.get(given.get("name"), {})
        return {
            name: shortened(value) if isinstance(value, dict) else value
            for name, value in given.items()
            if usual.get(name) != value
        }

    if str(game).partition("(")[0] not in defaults:
        return str(game).removesuffix("()")
    parameters = shortened(pyspiel.game_parameters_from_string(str(game)))
    return pyspiel.game_parameters_to_string(parameters).removesuffix("()")
