"""A game in sequence form (von Stengel, 1996): flat arrays on which solvers need no rules.

A sequence is a player's last choice, which with perfect recall stands for all their earlier ones.
Sequence 0 is "no choice yet". Steps with one option are left out, as nothing is decided there.
"""

from typing import NamedTuple

import numpy as np

from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled, inlined

# Unsigned indices spare the hot loops a test for negative ones.
INDEX = np.uint32
ONE = np.uint64(1)


class Tree(NamedTuple):
    # Player p's infostates are `first_infostate[p]` to `first_infostate[p + 1]`, parents first.
    first_infostate: Array
    # By information state: its key, the sequence that leads to it, and its first own sequence.
    # `starts` has one more item, which ends the last infostate.
    keys: Array
    parents: Array
    starts: Array
    # By player and terminal history: the sequence, and the return times the chance of the history.
    terminals: Array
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
    terminals: Array
    payoffs: Array


def arrange(found: Found) -> Tree:
    """Groups the infostates by player, and gives all sequences one numbering."""
    players = len(found.terminals)
    order = np.argsort(found.owners, kind="stable")
    first_infostate = np.concatenate(([0], np.cumsum(np.bincount(found.owners, minlength=players))))
    starts = np.ones(len(order) + 1, INDEX)
    starts[1:] += np.cumsum(found.sizes[order], dtype=INDEX)
    parents, terminals = (
        found.parents[order].astype(INDEX),
        found.terminals.astype(INDEX, order="C"),
    )
    for player in range(players):
        shift = starts[first_infostate[player]] - 1
        for own in (
            parents[first_infostate[player] : first_infostate[player + 1]],
            terminals[player],
        ):
            np.add(own, shift, out=own, where=own > 0)
    payoffs = np.ascontiguousarray(found.payoffs)
    return Tree(
        first_infostate.astype(np.uint64), found.keys[order], parents, starts, terminals, payoffs
    )


@inlined
def infostates_of(tree: Tree, player: int) -> range:
    return range(tree.first_infostate[player], tree.first_infostate[player + 1])


@inlined
def sequences_of(tree: Tree, infostate: int) -> range:
    return range(np.uint64(tree.starts[infostate]), np.uint64(tree.starts[infostate + ONE]))


@compiled
def spread_reach(tree: Tree, player: int, strategy: Array, reach: Array) -> None:
    """How likely the player is to play each of their sequences. `reach[0]` is 1."""
    for infostate in infostates_of(tree, player):
        above = reach[tree.parents[infostate]]
        for sequence in sequences_of(tree, infostate):
            reach[sequence] = above * strategy[sequence]


@compiled
def gather_payoffs(tree: Tree, player: int, reach: Array, values: Array) -> None:
    """Adds to each of the player's sequences what it earns at once, against the others' reach."""
    own, payoffs = tree.terminals[player], tree.payoffs[player]
    if len(tree.terminals) == 2:
        theirs = tree.terminals[1 - player]
        for terminal in range(len(own)):
            values[own[terminal]] += payoffs[terminal] * reach[theirs[terminal]]
        return
    for terminal in range(len(own)):
        value = payoffs[terminal]
        for other in range(len(tree.terminals)):
            if other != player:
                value *= reach[tree.terminals[other, terminal]]
        values[own[terminal]] += value


@compiled
def normalise(tree: Tree, weights: Array, strategy: Array) -> None:
    """Each infostate's weights as probabilities; uniform where they are all zero."""
    for infostate in range(np.uint64(len(tree.keys))):
        total = 0.0
        for sequence in sequences_of(tree, infostate):
            total += weights[sequence]
        even = 1 / len(sequences_of(tree, infostate))
        for sequence in sequences_of(tree, infostate):
            strategy[sequence] = weights[sequence] / total if total > 0 else even
