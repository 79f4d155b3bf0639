"""A game in sequence form (von Stengel, 1996): flat arrays on which solvers need no rules.

A sequence is a player's last choice, which with perfect recall stands for all their earlier ones.
Sequence 0 is "no choice yet". Steps with one option are left out, as nothing is decided there.
"""

from typing import NamedTuple

import numpy as np

from skull_spiel.games.compiling import compiled, inlined
from skull_spiel.games.contract import Array

# Unsigned indices spare the hot loops a test for negative ones.
INDEX = np.uint32
ONE = np.uint64(1)


class Tree(NamedTuple):
    # Player p's information states are `first_state[p]` to `first_state[p + 1]`, parents first.
    first_state: Array
    # By information state: its key, the sequence that leads to it, and its first own sequence.
    # `starts` has one more item, which ends the last state.
    keys: Array
    parents: Array
    starts: Array
    # By player and terminal history: the sequence, and the return times the chance of the history.
    endings: Array
    payoffs: Array

    @property
    def sequences(self) -> int:
        return int(self.starts[-1])


class Found(NamedTuple):
    """A tree as a walk finds it: players mixed, and each numbering their sequences from 1."""

    owners: Array
    keys: Array
    parents: Array
    sizes: Array
    endings: Array
    payoffs: Array


def arrange(found: Found) -> Tree:
    """Groups the states by player, and gives all sequences one numbering."""
    players = len(found.endings)
    order = np.argsort(found.owners, kind="stable")
    first_state = np.concatenate(([0], np.cumsum(np.bincount(found.owners, minlength=players))))
    starts = np.ones(len(order) + 1, INDEX)
    starts[1:] += np.cumsum(found.sizes[order], dtype=INDEX)
    parents, endings = found.parents[order].astype(INDEX), found.endings.astype(INDEX, order="C")
    for player in range(players):
        shift = starts[first_state[player]] - 1
        for own in (parents[first_state[player] : first_state[player + 1]], endings[player]):
            np.add(own, shift, out=own, where=own > 0)
    payoffs = np.ascontiguousarray(found.payoffs)
    return Tree(first_state.astype(np.uint64), found.keys[order], parents, starts, endings, payoffs)


@inlined
def states_of(tree: Tree, player: int) -> range:
    return range(tree.first_state[player], tree.first_state[player + 1])


@inlined
def sequences_of(tree: Tree, state: int) -> range:
    return range(np.uint64(tree.starts[state]), np.uint64(tree.starts[state + ONE]))


@compiled
def spread_reach(tree: Tree, player: int, strategy: Array, reach: Array) -> None:
    """How likely the player is to play each of their sequences. `reach[0]` is 1."""
    for state in states_of(tree, player):
        above = reach[tree.parents[state]]
        for sequence in sequences_of(tree, state):
            reach[sequence] = above * strategy[sequence]


@compiled
def gather_payoffs(tree: Tree, player: int, reach: Array, values: Array) -> None:
    """Adds to each of the player's sequences what it earns at once, against the others' reach."""
    own, payoffs = tree.endings[player], tree.payoffs[player]
    if len(tree.endings) == 2:
        theirs = tree.endings[1 - player]
        for ending in range(len(own)):
            values[own[ending]] += payoffs[ending] * reach[theirs[ending]]
        return
    for ending in range(len(own)):
        value = payoffs[ending]
        for other in range(len(tree.endings)):
            if other != player:
                value *= reach[tree.endings[other, ending]]
        values[own[ending]] += value


@compiled
def normalise(tree: Tree, weights: Array, strategy: Array) -> None:
    """Each state's weights as probabilities; uniform where they are all zero."""
    for state in range(np.uint64(len(tree.keys))):
        total = 0.0
        for sequence in sequences_of(tree, state):
            total += weights[sequence]
        even = 1 / len(sequences_of(tree, state))
        for sequence in sequences_of(tree, state):
            strategy[sequence] = weights[sequence] / total if total > 0 else even
