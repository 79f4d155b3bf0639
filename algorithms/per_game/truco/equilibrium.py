"""The solved match of Truco Paulista.

To rebuild it, from the project's root:
scripts/run solve truco_paulista --algorithm public_cfr --target 0.01 --checkpoint run.npz \\
    --output algorithms/per_game/truco/equilibrium.npz
"""

import functools
from pathlib import Path

import pyspiel

from skull_spiel.algorithms.bots.basic import PolicyAgent
from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.per_game.truco.match_policy import MatchPolicy, is_same_match
from skull_spiel.algorithms.storage import files
from skull_spiel.games.truco.paulista.parameters import Parameters

TABLE = Path(__file__).with_suffix(".npz")


@functools.cache
def shipped_policy() -> MatchPolicy:
    saved = files.Saved(TABLE, {MatchPolicy.FORMAT: MatchPolicy.VERSION})
    return MatchPolicy.read(saved).stamped(saved.stamp())


class PaulistaEquilibrium(PolicyAgent):
    """Plays a certified near-equilibrium. A hand that it has not met takes up to minutes."""

    # It has no rank, as it is too slow to be anyone's default.
    name = "paulista_equilibrium"
    games = "truco_paulista with its default parameters, from any score"

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed, shipped_policy())

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        found = compiled_game.parameters_if_ours(game)
        return isinstance(found, Parameters) and is_same_match(found, Parameters())
