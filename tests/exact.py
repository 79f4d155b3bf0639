"""Beliefs and values worked out through OpenSpiel alone, to test the searches against."""

import math
import random

import numpy as np
from open_spiel.python.policy import Policy

from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.policies.foreign import as_policy


class Quirky(Policy):
    """Uneven everywhere, so that each move says something about the hidden cards."""

    def __init__(self, game):
        super().__init__(game, list(range(game.num_players())))

    def action_probabilities(self, state, player_id=None):
        rng = random.Random(state.information_state_string())
        odds = {action: 0.05 + rng.random() ** 2 for action in state.legal_actions()}
        return {action: each / sum(odds.values()) for action, each in odds.items()}


def branches(state, policy):
    if state.is_chance_node():
        return dict(state.chance_outcomes())
    return policy.action_probabilities(state)


def reach(game, history, policy):
    state, chances = game.new_initial_state(), []
    for action in history:
        chances.append(branches(state, policy)[action])
        state.apply_action(action)
    return math.prod(chances)


def expected_return(state, player, policy):
    if state.is_terminal():
        return state.returns()[player]
    return sum(
        chance * expected_return(state.child(action), player, policy)
        for action, chance in branches(state, policy).items()
        if chance
    )


def lookalikes(state):
    """Every history of the same length with the same information state."""
    player, level = state.current_player(), [state.get_game().new_initial_state()]
    known = state.information_state_string()
    is_ours = known.startswith(f"p{player}")  # its strings only ever grow
    for _ in state.history():
        level = [each.child(action) for each in level for action in each.legal_actions()]
        if is_ours:
            level = [
                each for each in level if known.startswith(each.information_state_string(player))
            ]
    level = [each for each in level if each.current_player() == player]
    return [each for each in level if each.information_state_string() == known]


def action_values(state, policy):
    worlds, player = lookalikes(state), state.current_player()
    weights = [reach(state.get_game(), world.history(), policy) for world in worlds]
    values = [
        [expected_return(world.child(action), player, policy) for action in state.legal_actions()]
        for world in worlds
    ]
    return np.average(values, axis=0, weights=weights)


def measure_on_tree(game, policy):
    """By our walk of the whole tree, whatever shorter way there is."""
    return best_response.measure(*best_response.on_tree(as_policy(game, policy)))
