"""The look-ahead in one of OpenSpiel's own games, in Python.

Few of them have a resampler, and none says how it draws. So every history that the player cannot
tell from the true one is listed, and worlds are drawn from those by their exact probabilities.
"""

import math
import random
from collections.abc import Sequence

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.compiled_game import hides_nothing
from skull_spiel.algorithms.game_access.traversal import sample_chance
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.weighted_worlds import LEAST_LIKELIHOOD
from skull_spiel.algorithms.search.lookahead import Simulations, as_weights

_SEED_BITS = 63


class ForeignLookAhead:
    """A `Simulator`."""

    def __init__(self, state: pyspiel.State, policy: BatchedPolicy, seed: int) -> None:
        self._player, self._policy, self._rng = state.current_player(), policy, random.Random(seed)
        self.nodes, self._drawn = 0, [state]
        self._worlds = [state.clone()] if hides_nothing(state.get_game()) else _lookalikes(state)
        weights = np.array([self._log_weight(world) for world in self._worlds])
        self._totals = np.cumsum(as_weights(weights)).tolist()

    def simulate(self, actions: Sequence[int], count: int) -> Simulations:
        self._drawn = self._rng.choices(self._worlds, cum_weights=self._totals, k=count)
        returns = np.empty((count, len(actions)))
        for world, row in zip(self._drawn, returns, strict=True):
            seeds = self._rng.getrandbits(_SEED_BITS), self._rng.getrandbits(_SEED_BITS)
            row[:] = [self._play_out(world.child(action), *seeds) for action in actions]
        return Simulations(np.zeros(count), returns)

    def state(self, world: int) -> pyspiel.State:
        return self._drawn[world].clone()

    def _log_weight(self, world: pyspiel.State) -> float:
        if len(self._worlds) == 1:
            return 0.0
        state, total = world.get_game().new_initial_state(), 0.0
        for action in world.history():
            if state.is_chance_node():
                total += math.log(dict(state.chance_outcomes())[action])
            elif state.current_player() != self._player:
                likelihood = self._probabilities(state)[state.legal_actions().index(action)]
                total += math.log(max(likelihood, LEAST_LIKELIHOOD))
            state.apply_action(action)
        return total

    def _play_out(self, state: pyspiel.State, chance_seed: int, players_seed: int) -> float:
        chance, players = random.Random(chance_seed), random.Random(players_seed)
        self.nodes += 1
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(sample_chance(state, chance))
            else:
                self.nodes += 1
                chances = self._probabilities(state)
                state.apply_action(players.choices(state.legal_actions(), chances)[0])
        return state.returns()[self._player]

    def _probabilities(self, state: pyspiel.State) -> list[float]:
        return list(self._policy.action_probabilities(state).values())


def _lookalikes(state: pyspiel.State) -> list[pyspiel.State]:
    """The histories in which the player saw the same at each of their turns, and did the same."""
    game, player = state.get_game(), state.current_player()
    if not game.get_type().provides_information_state_string:
        raise ValueError(f"{game} hides something, and has no information states to say what")
    seen, done, replayed = [], [], game.new_initial_state()
    for action in state.history():
        if replayed.current_player() == player:
            seen.append(replayed.information_state_string())
            done.append(action)
        replayed.apply_action(action)
    seen.append(state.information_state_string())

    found, waiting = [], [(game.new_initial_state(), 0)]
    visited = 0
    while waiting:
        history, turn = waiting.pop()
        if history.is_chance_node():
            actions = [outcome for outcome, chance in history.chance_outcomes() if chance > 0]
        elif history.current_player() != player:
            actions = history.legal_actions()
        elif history.information_state_string() != seen[turn]:
            continue
        elif turn == len(done):
            found.append(history)
            continue
        else:
            actions, turn = [done[turn]] * (done[turn] in history.legal_actions()), turn + 1
        if (visited := visited + len(actions)) > limits.QUICK:
            raise ValueError(
                f"{game} is not one of skull_spiel's games, so what it hides can be guessed only "
                f"by listing every history that fits. Here that takes over {limits.QUICK:,} steps"
            )
        waiting += [(history.child(action), turn) for action in actions]
    return found
