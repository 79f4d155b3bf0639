"""From OpenSpiel's games and states to the compiled rules behind ours."""

import pyspiel

from skull_spiel.algorithms.game_access.parts import PartOfGame
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import Parameters
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.snapshot import Snapshot


class ByName:
    """A game as the key of a cache."""

    def __init__(self, game: pyspiel.Game) -> None:
        # Another game's string may not tell all: it may have been read from a file or from text.
        # A game from outside may be registered again with other rules. Holding the game keeps its
        # id from being used again.
        is_shipped = game.get_type().short_name in registry.shipped
        self.game, self._name = game, str(game) if is_shipped else id(game)

    def __hash__(self) -> int:
        return hash(self._name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByName) and self._name == other._name


def is_ours(game: pyspiel.Game) -> bool:
    """False also for one of ours inside a wrapper, which may change the rules."""
    return game.get_type().short_name in registry.listings()


def parameters_of(game: pyspiel.Game) -> Parameters:
    name = game.get_type().short_name
    if not is_ours(game):
        raise ValueError(f"this needs one of skull_spiel's own games, and {name} is not one")
    if id(game) in registry.loaded_with:
        return registry.loaded_with[id(game)]
    return registry.read_parameters(name, game.get_parameters())


def engine_of(game: pyspiel.Game) -> Engine:
    return registry.engine_for(parameters_of(game))


def parameters_if_ours(game: pyspiel.Game) -> Parameters | None:
    return parameters_of(game) if is_ours(game) else None


def engine_if_ours(game: pyspiel.Game) -> Engine | None:
    return engine_of(game) if is_ours(game) else None


def snapshot_of(state: pyspiel.State, engine: Engine | None = None) -> Snapshot:
    """Pass the engine where it is at hand: finding it takes longer than the replay."""
    return Snapshot.after(engine or engine_of(state.get_game()), state.history())


def teams_of(game: pyspiel.Game) -> tuple[int, ...]:
    """Each player's team. OpenSpiel's own games do not say, so there everyone plays alone."""
    game = game.whole if isinstance(game, PartOfGame) else game
    engine = engine_if_ours(game)
    return tuple(engine.definition.teams if engine else range(game.num_players()))


def family_of(game: pyspiel.Game) -> str:
    """The name of the full game, or "" if it is not one of ours."""
    name = game.get_type().short_name
    return registry.family(name) if name in registry.listings() else ""


def has_teams(game: pyspiel.Game) -> bool:
    return len({*teams_of(game)}) < game.num_players()


def hides_nothing(game: pyspiel.Game) -> bool:
    return bool(game.get_type().information == pyspiel.GameType.Information.PERFECT_INFORMATION)


def starts_with_secrets(game: pyspiel.Game) -> bool:
    """Whether it hides something, and starts from a given state, inside another wrapper or not."""
    parameters = {**game.get_parameters(), "name": game.get_type().short_name}
    while isinstance(parameters, dict):
        if parameters.get("name") == "start_at" and parameters.get("history"):
            return not hides_nothing(game)
        parameters = parameters.get("game", "")
    return False
