"""The search of `ismcts.py`, in Python, on any game that can resample or that hides nothing."""

import itertools
import math
import random

import pyspiel

from skull_spiel.algorithms.game_access.traversal import (
    finish_at_random,
    random_action,
    sample_chance,
)
from skull_spiel.algorithms.search.ismcts import simulations_a_world

TRIES_A_WORLD, LEAST_TRIES = 5, 200


class _Node:
    def __init__(self, actions: list[int]) -> None:
        self.visits, self.totals = dict.fromkeys(actions, 0), dict.fromkeys(actions, 0.0)

    def select(self, exploration: float, rng: random.Random) -> int:
        """An untried action if there is one, and otherwise by UCB1."""
        visits, totals = self.visits, self.totals
        if untried := [action for action, count in visits.items() if not count]:
            return rng.choice(untried)
        bonus = exploration * math.sqrt(math.log(sum(visits.values()) + 1))
        return max(
            visits, key=lambda each: totals[each] / visits[each] + bonus / math.sqrt(visits[each])
        )


def search(
    state: pyspiel.State, simulations: int, exploration: float, seed: int, resamples: bool
) -> int:
    if len(legal := state.legal_actions()) == 1:
        return legal[0]
    game, rng = state.get_game(), random.Random(seed)
    exploration *= (game.max_utility() - game.min_utility()) / 2
    has_strings = game.get_type().provides_information_state_string
    tree, root, reuse = dict[object, _Node](), _Node(legal), simulations_a_world(simulations)
    worlds = _worlds(state, math.ceil(simulations / reuse), rng) if resamples else [state]
    if not worlds:
        return rng.choice(legal)
    for simulation in range(simulations):
        world = worlds[simulation // reuse % len(worlds)]
        trial, is_in_tree, path = world.clone(), True, list[tuple[_Node, int, int]]()
        while is_in_tree and not trial.is_terminal():
            if trial.is_chance_node():
                trial.apply_action(sample_chance(trial, rng))
                continue
            node, mover, actions = root, trial.current_player(), trial.legal_actions()
            if path:
                known = trial.information_state_string() if has_strings else trial.history_str()
                is_in_tree = (key := (mover, known, *actions)) in tree
                node = tree[key] if is_in_tree else tree.setdefault(key, _Node(actions))
            path.append((node, mover, action := node.select(exploration, rng)))
            trial.apply_action(action)
        returns = finish_at_random(trial.clone(), rng)
        for node, mover, action in path:
            node.visits[action] += 1
            node.totals[action] += returns[mover]
    return max(legal, key=lambda action: (root.visits[action], root.totals[action]))


def _worlds(state: pyspiel.State, count: int, rng: random.Random) -> list[pyspiel.State]:
    """Up to so many. Hearts and Euchre resample illegal histories too, which would crash."""
    tried = (
        _replayed(state.resample_from_infostate(state.current_player(), rng.random))
        for _ in range(max(TRIES_A_WORLD * count, LEAST_TRIES))
    )
    return list(itertools.islice(filter(None, tried), count))


def _replayed(world: pyspiel.State) -> pyspiel.State | None:
    state = world.get_game().new_initial_state()
    for action in world.history():
        if action not in state.legal_actions():
            return None
        state.apply_action(action)
    return state


def can_resample(game: pyspiel.Game) -> bool:
    """A game's type does not say, so it is tried. OpenSpiel prints its refusal."""
    rng, state = random.Random(0), game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(random_action(state, rng))
    try:
        return state.resample_from_infostate(state.current_player(), rng.random) is not None
    except pyspiel.SpielError:
        return False
