"""The chance of each terminal. Solvers never need it apart from the payoff, so trees lack it."""

import pyspiel
from numba import types

from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.game_access.parts import is_compiled_part
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE
from skull_spiel.algorithms.trees.arrays import arrange
from skull_spiel.algorithms.trees.compiled_walk import walk_compiled
from skull_spiel.algorithms.trees.foreign_walk import walk_foreign
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import Array, Position, Tables
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.jit.compiling import entry_point


def terminal_chances(game: pyspiel.Game) -> Array:
    """For a game whose tree was built: the payoffs of the same game, if it always paid 1."""
    histories, players = histories_within(game, limits.NUMBERED), game.num_players()
    assert histories is not None
    is_part = is_compiled_part(game)
    if not (is_part or compiled_game.is_ours(game)):
        return arrange(walk_foreign(game, histories, lambda state: [1] * players)).payoffs[0]
    real = compiled_game.engine_of(game.whole if is_part else game)
    engine = Engine(real.parameters, real.definition, registry.is_shipped(real.parameters))
    returns = entry_point(
        _pay_one, types.void(types.voidptr, types.voidptr, types.CPointer(types.float64))
    )
    engine.record.returns = returns.address
    if is_part:
        return arrange(game.walk_paying_one(engine, histories)).payoffs[0]
    return arrange(walk_compiled(engine, histories, BY_INFORMATION_STATE)).payoffs[0]


def _pay_one(position: Position, tables: Tables, payoffs: Array) -> None:
    payoffs[0] = 1
