"""The certified strategy for two-player Skull & Roses.

To rebuild it, from the project's root:
scripts/run solve skull_roses --algorithm belief \\
    --output algorithms/per_game/skull_roses/equilibrium.npz
"""

import functools
from pathlib import Path

import pyspiel

from skull_spiel.algorithms.bots.basic import PolicyAgent
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.per_game.skull_roses.policy import BeliefPolicy
from skull_spiel.algorithms.storage import files
from skull_spiel.games.skull_roses.parameters import Parameters

STRATEGY = Path(__file__).with_suffix(".npz")


@functools.cache
def shipped_policy() -> BeliefPolicy:
    saved = files.Saved(STRATEGY, {BeliefPolicy.FORMAT: BeliefPolicy.VERSION})
    return BeliefPolicy.read(saved).stamped(saved.stamp())


class SkullEquilibrium(PolicyAgent):
    """Plays a certified near-equilibrium."""

    name, rank = "skull_equilibrium", 7
    games = "skull_roses with its default parameters"

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed, shipped_policy())

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return compiled_game.parameters_if_ours(game) == Parameters()
