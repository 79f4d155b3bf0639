"""Exact values and best responses, on a tree in sequence form."""

import math
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.policies.tabular import Rows, find_row
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.trees.arrays import (
    ONE,
    Tree,
    gather_payoffs,
    sequences_of,
    spread_reach,
)
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled


class Measurement(NamedTuple):
    """A policy's exact worth."""

    value: tuple[float, ...]
    exploitability: float


def strategy_of(tree: Tree, rows: Rows) -> Array:
    """A policy's probabilities, by sequence."""
    strategy = np.ones(tree.sequences)
    look_up(tree.keys, tree.starts, rows, strategy)
    return strategy


def rows_of(tree: Tree, strategy: Array) -> Rows:
    return Rows.sorted(tree.keys, tree.starts[:-1], strategy)


def measure(tree: Tree, strategy: Array) -> Measurement:
    on_policy, best = np.empty((2, len(tree.terminals)))
    _judge(tree, strategy, np.empty_like(strategy), np.empty_like(strategy), on_policy, best)
    # Rounding can leave an equilibrium's gains a hair below zero.
    return Measurement(tuple(on_policy.tolist()), max(0.0, float((best - on_policy).mean())))


def respond(tree: Tree, strategy: Array, player: int) -> tuple[Array, float]:
    """The strategy with this player's part replaced by a pure best response, and its value."""
    reach, values, answer = np.ones_like(strategy), np.zeros_like(strategy), strategy.copy()
    for each in range(len(tree.terminals)):
        spread_reach(tree, each, strategy, reach)
    gather_payoffs(tree, player, reach, values)
    _maximise(tree, player, values)
    _keep_best(tree, player, values, answer)
    return answer, float(values[0])


@compiled
def look_up(keys: Array, starts: Array, rows: Rows, strategy: Array) -> None:
    for infostate in range(len(keys)):
        first, actions = (
            np.int64(starts[infostate]),
            np.int64(starts[infostate + 1] - starts[infostate]),
        )
        row = find_row(rows, keys[infostate], int(actions))
        for index in range(actions):
            chance = 1 / actions if row == NOT_FOUND else rows.probabilities[row + index]
            strategy[first + index] = chance


@compiled
def _judge(
    tree: Tree, strategy: Array, reach: Array, values: Array, on_policy: Array, best: Array
) -> None:
    reach[0] = 1
    for player in range(len(best)):
        spread_reach(tree, player, strategy, reach)
    for player in range(len(best)):
        for sequence in range(len(values)):
            values[sequence] = 0
        gather_payoffs(tree, player, reach, values)
        total = 0.0
        for sequence in range(len(values)):
            total += values[sequence] * reach[sequence]
        _maximise(tree, player, values)
        on_policy[player], best[player] = total, values[0]


@compiled
def _maximise(tree: Tree, player: int, values: Array) -> None:
    """Carries each infostate's best value up to its parent, children first."""
    infostate = tree.first_infostate[player + 1]
    while infostate > tree.first_infostate[player]:
        infostate -= ONE
        best = -math.inf
        for sequence in sequences_of(tree, infostate):
            best = max(best, values[sequence])
        values[tree.parents[infostate]] += best


@compiled
def _keep_best(tree: Tree, player: int, values: Array, strategy: Array) -> None:
    for infostate in range(tree.first_infostate[player], tree.first_infostate[player + 1]):
        best = sequences_of(tree, infostate).start
        for sequence in sequences_of(tree, infostate):
            strategy[sequence] = 0
            if values[sequence] > values[best]:
                best = sequence
        strategy[best] = 1
