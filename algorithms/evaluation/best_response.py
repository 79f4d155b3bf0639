"""Exact values and best responses, on a tree in sequence form."""

import math
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.compiled_game import engine_if_ours
from skull_spiel.algorithms.game_access.parts import is_compiled_part
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.rows import Rows, find_row
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, Key
from skull_spiel.algorithms.trees.arrays import (
    ONE,
    Tree,
    gather_payoffs,
    sequences_of,
    spread_reach,
)
from skull_spiel.algorithms.trees.building import can_walk, whole_tree
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled

# `map`, or that of a pool of threads.
Mapper: TypeAlias = Callable[..., Iterable[Any]]


class Measurement(NamedTuple):
    """A policy's exact worth."""

    value: tuple[float, ...]
    exploitability: float


def strategy_of(tree: Tree, rows: Rows) -> Array:
    """A policy's probabilities, by sequence."""
    strategy = np.ones(tree.sequences)
    look_up(tree.keys, tree.starts, rows, strategy)
    return strategy


def on_tree(policy: BatchedPolicy, players: Collection[int] | None = None) -> tuple[Tree, Array]:
    """The game's tree, and the policy's strategy there for at least these players."""
    if kept := policy.on_kept_tree(players):
        return kept
    tree = exact_tree(policy.game, policy.key)
    return tree, strategy_of(tree, policy.tabulate(players))


def exact_tree(game: pyspiel.Game, key: Key = BY_INFORMATION_STATE) -> Tree:
    instead = "exploitability_lower_bound" * bool(engine_if_ours(game))
    return whole_tree(game, "an exact figure", instead, key=key)


def rows_of(tree: Tree, strategy: Array) -> Rows:
    return Rows.sorted(tree.keys, tree.starts[:-1], strategy)


def reach_of(tree: Tree, strategy: Array, each_player: Mapper = map) -> Array:
    reach = np.empty_like(strategy)
    reach[0] = 1
    list(each_player(lambda each: spread_reach(tree, each, strategy, reach), range(tree.players)))
    return reach


def measure(tree: Tree, strategy: Array, each_player: Mapper = map) -> Measurement:
    reach = reach_of(tree, strategy, each_player)
    judged = each_player(lambda player: _judge(tree, player, reach)[:2], range(tree.players))
    on_policy, best = zip(*judged, strict=True)
    # Rounding can leave an equilibrium's gains a hair below zero.
    return Measurement(on_policy, max(0.0, (sum(best) - sum(on_policy)) / tree.players))


def respond(tree: Tree, strategy: Array, player: int) -> tuple[Array, float]:
    """The strategy with this player's part replaced by a pure best response, and its value."""
    answer = strategy.copy()
    values = best_values(tree, strategy, player)
    _keep_best(tree, player, values, answer)
    return answer, float(values[0])


def best_strategy(tree: Tree, earnings: Array) -> Array:
    """Every player's best pure strategy, where each sequence earns this much at once."""
    strategy, values = np.ones(len(earnings)), earnings.copy()
    for player in range(tree.players):
        _maximise(tree, player, strategy, values)
        _keep_best(tree, player, values, strategy)
    return strategy


def best_values(tree: Tree, strategy: Array, player: int) -> Array:
    """The counterfactual value of each of the player's sequences, if they go on at best."""
    return _judge(tree, player, reach_of(tree, strategy))[2]


def _judge(tree: Tree, player: int, reach: Array) -> tuple[float, float, Array]:
    """What the player earns, what they could, and each sequence's value if they go on at best."""
    values = np.zeros(len(reach))
    gather_payoffs(tree, player, reach, values)
    return _maximise(tree, player, reach, values), float(values[0]), values


@compiled
def look_up(keys: Array, starts: Array, rows: Rows, strategy: Array) -> None:
    for infostate in range(len(keys)):
        first = np.int64(starts[infostate])
        actions = np.int64(starts[infostate + 1] - starts[infostate])
        row = find_row(rows, keys[infostate], int(actions))
        for index in range(actions):
            chance = 1 / actions if row == NOT_FOUND else rows.probabilities[row + index]
            strategy[first + index] = chance


@compiled
def _maximise(tree: Tree, player: int, reach: Array, values: Array) -> float:
    """Carries each infostate's best value up to its parent, children first.

    Returns what the values came to before that, under the player's own reach.
    """
    first, infostate = tree.first_infostate[player], tree.first_infostate[player + 1]
    earned = values[0]
    for sequence in range(np.uint64(tree.starts[first]), np.uint64(tree.starts[infostate])):
        earned += values[sequence] * reach[sequence]
    while infostate > first:
        infostate -= ONE
        best = -math.inf
        for sequence in sequences_of(tree, infostate):
            best = max(best, values[sequence])
        values[tree.parents[infostate]] += best
    return earned


@compiled
def _keep_best(tree: Tree, player: int, values: Array, strategy: Array) -> None:
    for infostate in range(tree.first_infostate[player], tree.first_infostate[player + 1]):
        best = sequences_of(tree, infostate).start
        for sequence in sequences_of(tree, infostate):
            strategy[sequence] = 0
            if values[sequence] > values[best]:
                best = sequence
        strategy[best] = 1


def can_measure(policy: BatchedPolicy) -> bool:
    """A policy that answers in Python must also be asked about every state."""
    is_listed = (
        policy.is_compiled
        or isinstance(policy, KeyedPolicy)
        or (policy.is_quick and is_compiled_part(policy.game))
    )
    return bool(is_listed or histories_within(policy.game, limits.LISTED)) and can_walk(policy.game)
