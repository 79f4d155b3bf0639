"""Registers the bots that ship with the package, as a user registers theirs."""

from skull_spiel.algorithms.bots import any_game, searchers
from skull_spiel.algorithms.bots.roster import BOTS
from skull_spiel.algorithms.per_game.hanafuda import agents as hanafuda
from skull_spiel.algorithms.per_game.mini_tichu.player import TichuFsm
from skull_spiel.algorithms.per_game.skull_roses.equilibrium import SkullEquilibrium
from skull_spiel.algorithms.per_game.truco.markov import TrucoMarkov

__all__ = ["BOTS"]

for agent in (
    *any_game.AGENTS,
    *hanafuda.AGENTS,
    *searchers.AGENTS,
    SkullEquilibrium,
    TichuFsm,
    TrucoMarkov,
):
    BOTS.register(agent.name, agent)
BOTS.protect()
