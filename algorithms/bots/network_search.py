"""The shipped networks, improved by looking ahead."""

import random
import threading

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import require_positive
from skull_spiel.algorithms.bots.agent import CompiledAgent
from skull_spiel.algorithms.bots.network import Network
from skull_spiel.algorithms.search.chapter_values import values_under
from skull_spiel.algorithms.search.improvement import improve
from skull_spiel.algorithms.search.lookahead import ResampledWorlds, shared_batches
from skull_spiel.algorithms.search.sensible import sensible_actions
from skull_spiel.games.core.contract import require_range

# The budget when neither `simulations` nor `nodes` is given.
DEFAULT_NODES = 50_000
MAX_SIMULATIONS, MAX_NODES = 1_000_000, 1_000_000_000
_SEED_BITS = 63


class NetworkSearch(CompiledAgent):
    """Plays the network, corrected by playing each action out in sampled deals."""

    name, rank = "network_search", 6
    games = Network.games

    def __init__(
        self,
        game: pyspiel.Game,
        player: int,
        seed: int,
        *,
        simulations: int = 0,
        nodes: int = 0,
        temperature: float = 0.001,
    ) -> None:
        super().__init__(game, player, seed)
        require_range("simulations", simulations, 0, MAX_SIMULATIONS)
        require_range("nodes", nodes, 0, MAX_NODES)
        require_positive("temperature", temperature)
        self.policy = Network(game, player, seed).policy
        # A number of simulations that was asked for is never cut short by a budget that was not.
        self._budget = {
            "simulations": simulations or MAX_SIMULATIONS,
            "nodes": nodes or (MAX_NODES if simulations else DEFAULT_NODES),
        }
        self._temperature, self._rng = temperature, random.Random(seed)

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return Network.fits(game)

    def choose(self, state: pyspiel.State) -> int:
        return self.choose_with_policy(state)[1]

    def choose_with_policy(self, state: pyspiel.State) -> tuple[dict[int, float], int]:
        snapshot, definition = self.snapshot(state), self.engine.definition
        actions = sensible_actions(snapshot)
        if len(actions) == 1:
            return {actions[0]: 1.0}, actions[0]
        simulator = ResampledWorlds(
            self.policy,
            snapshot,
            self._rng.getrandbits(_SEED_BITS),
            guess=values_under(self.policy),
            batches=shared_batches(self.engine, threading.get_ident()),
        )
        prior = np.compress(np.isin(state.legal_actions(), actions), self.policy.at_state(state))
        half_range = (definition.max_return - definition.min_return) / 2
        chances = improve(
            simulator, actions, prior, half_range, self._temperature, **self._budget
        ).tolist()
        return dict(zip(actions, chances, strict=True)), self._rng.choices(actions, chances)[0]
