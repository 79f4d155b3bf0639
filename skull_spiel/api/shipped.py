"""Registers what ships with the package, as a user registers theirs."""

import functools

from skull_spiel.algorithms.evaluation.certifiers import CERTIFIERS
from skull_spiel.algorithms.learning.options import ppo
from skull_spiel.algorithms.per_game.skull_roses import offers as skull_roses
from skull_spiel.algorithms.per_game.truco import offers as truco
from skull_spiel.algorithms.policies.policy_files import KINDS
from skull_spiel.algorithms.solvers.factories import FACTORIES
from skull_spiel.algorithms.solvers.roster import SOLVERS
from skull_spiel.algorithms.support.registry import Registry

__all__ = ["BOTS", "CERTIFIERS", "KINDS", "SOLVERS", "stand_in_policy"]

for factory in (*FACTORIES, ppo, skull_roses.belief, truco.public_cfr):
    SOLVERS.register(factory.__name__, factory)
SOLVERS.protect()
CERTIFIERS.extend([skull_roses.RoundByRound(), truco.ByPublicStates()])
KINDS[skull_roses.STRATEGY_FORMAT] = skull_roses.strategy_kind
KINDS[truco.STRATEGY_FORMAT] = truco.strategy_kind
stand_in_policy = truco.stand_in_policy

# The bots bring every search with them, so they are registered when this name is first imported.
BOTS: Registry


def __getattr__(name: str) -> Registry:
    if name != "BOTS":
        raise AttributeError(name)
    return _bots()


@functools.cache
def _bots() -> Registry:
    from skull_spiel.algorithms.bots import any_game, network, network_search, searchers
    from skull_spiel.algorithms.bots.roster import BOTS
    from skull_spiel.algorithms.per_game.hanafuda import agents as hanafuda
    from skull_spiel.algorithms.per_game.mini_tichu.player import TichuFsm
    from skull_spiel.algorithms.per_game.skull_roses.equilibrium import SkullEquilibrium
    from skull_spiel.algorithms.per_game.truco.markov import TrucoMarkov

    for agent in (
        *any_game.AGENTS,
        *hanafuda.AGENTS,
        *searchers.AGENTS,
        network.Network,
        network_search.NetworkSearch,
        SkullEquilibrium,
        TichuFsm,
        TrucoMarkov,
    ):
        BOTS.register(agent.name, agent)
    BOTS.protect()
    return BOTS
