"""A game in sequence form (von Stengel, 1996): flat arrays on which solvers need no rules.

A sequence is a player's last choice, which with perfect recall stands for all their earlier ones.
Sequence 0 is "no choice yet". Steps with one option are left out, as nothing is decided there.
"""

import math
from typing import NamedTuple

import numpy as np

from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled, inlined

# Unsigned indices spare the hot loops a test for negative ones.
INDEX = np.uint32
ONE = np.uint64(1)
# A sum this small beside its terms is nothing but their rounding errors.
ROUNDING = 1e-14
# How far an infostate's probabilities may be from summing to 1. float32 is within this.
TOLERANCE = 1e-6
_NONE = -1


class Tree(NamedTuple):
    # Player p's infostates are `first_infostate[p]` to `first_infostate[p + 1]`, parents first.
    first_infostate: Array
    # By information state: its key, the sequence that leads to it, and its first own sequence.
    # `starts` has one more item, which ends the last infostate.
    keys: Array
    parents: Array
    starts: Array
    # By player and terminal: the sequence, and the return times the chance of the history.
    # Terminal histories that differ only in chance's moves and in forced ones are added into one.
    terminals: Array
    payoffs: Array
    # By terminal: that chance alone. A tree in a stored pickle may lack it.
    chances: Array = np.empty(0)

    @property
    def sequences(self) -> int:
        return int(self.starts[-1])

    @property
    def players(self) -> int:
        return len(self.terminals)

    def infostates_by(self, player: int) -> slice:
        return slice(*self.first_infostate[player : player + 2].tolist())

    def actions(self, player: int) -> Array:
        """How many there are in each of the player's infostates."""
        own = self.infostates_by(player)
        return np.diff(self.starts[own.start : own.stop + 1])

    def sequences_by(self, player: int) -> slice:
        first, last = self.starts[self.first_infostate[player : player + 2]].tolist()
        return slice(first, last)


class Found(NamedTuple):
    """A tree as a walk finds it: players mixed, and each numbering their sequences from 1."""

    owners: Array
    keys: Array
    parents: Array
    sizes: Array
    terminals: Array
    payoffs: Array
    chances: Array


def arrange(found: Found) -> Tree:
    """Groups the infostates by player, and gives all sequences one numbering."""
    players = len(found.terminals)
    order = np.argsort(found.owners, kind="stable")
    first_infostate = np.concatenate(([0], np.cumsum(np.bincount(found.owners, minlength=players))))
    starts = np.ones(len(order) + 1, INDEX)
    starts[1:] += np.cumsum(found.sizes[order], dtype=INDEX)
    parents = found.parents[order].astype(INDEX)
    terminals, sums = _merged(found.terminals, [*found.payoffs, found.chances])
    for player in range(players):
        shift = starts[first_infostate[player]] - 1
        for own in (
            parents[first_infostate[player] : first_infostate[player + 1]],
            terminals[player],
        ):
            np.add(own, shift, out=own, where=own > 0)
    return Tree(
        first_infostate.astype(np.uint64),
        found.keys[order],
        parents,
        starts,
        terminals,
        sums[:-1],
        sums[-1],
    )


def _merged(terminals: Array, payoffs: list[Array]) -> tuple[Array, Array]:
    """One terminal for each combination of sequences, in the order of the walk."""
    groups, count = terminals[0].astype(np.int64), terminals.shape[1]
    # Pairing names each group after its last terminal, which a lone player's need too.
    for own in terminals[1:] if len(terminals) > 1 else terminals:
        chains = np.full(groups.max() + 1, _NONE), np.empty(count, np.int64)
        _pair(groups, own.astype(INDEX, copy=False), *chains, np.full(int(own.max()) + 1, _NONE))
    is_last = groups == np.arange(count)
    groups = (is_last.cumsum() - 1)[groups]
    sums = np.array([np.bincount(groups, own) for own in payoffs])
    for total, own in zip(sums, payoffs, strict=True):
        total[abs(total) <= ROUNDING * np.bincount(groups, abs(own))] = 0
    return terminals.compress(is_last, axis=1).astype(INDEX, copy=False), sums


@compiled
def _pair(groups: Array, sequences: Array, lasts: Array, earlier: Array, seen_at: Array) -> None:
    """Gives each terminal, as its group, the last that shares both its group and its sequence."""
    for terminal in range(len(groups)):
        earlier[terminal], lasts[groups[terminal]] = lasts[groups[terminal]], terminal
    for last in lasts:
        terminal = last
        while terminal != _NONE:
            if seen_at[sequences[terminal]] == _NONE:
                seen_at[sequences[terminal]] = terminal
            groups[terminal], terminal = seen_at[sequences[terminal]], earlier[terminal]
        terminal = last
        while terminal != _NONE:
            seen_at[sequences[terminal]], terminal = _NONE, earlier[terminal]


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
def normalise(tree: Tree, player: int, weights: Array) -> bool:
    """Makes each infostate's weights its probabilities; uniform where they are all zero.

    False if some infostate's sum is not finite.
    """
    for infostate in infostates_of(tree, player):
        total = 0.0
        for sequence in sequences_of(tree, infostate):
            total += weights[sequence]
        if not math.isfinite(total):
            return False
        even = 0.0 if total > 0 else 1.0
        total += even * len(sequences_of(tree, infostate))
        for sequence in sequences_of(tree, infostate):
            weights[sequence] = (weights[sequence] + even) / total
    return True


def normalised(tree: Tree, weights: Array) -> Array:
    """The same for all players, in a copy."""
    strategy = weights.copy()
    strategy[0] = 1
    for player in range(tree.players):
        normalise(tree, player, strategy)
    return strategy


@compiled
def spread_if_sound(tree: Tree, player: int, strategy: Array, reach: Array) -> bool:
    """Like `spread_reach`. False if some infostate's numbers are not probabilities."""
    is_sound, reach[0] = True, 1
    for infostate in infostates_of(tree, player):
        above, total = reach[tree.parents[infostate]], 0.0
        # An exit inside the loop keeps the compiler from unrolling it, which is slow for so few.
        for sequence in sequences_of(tree, infostate):
            if not strategy[sequence] >= 0:
                return False
            reach[sequence] = above * strategy[sequence]
            total += strategy[sequence]
        is_sound &= abs(total - 1) <= TOLERANCE
    return is_sound


@compiled
def find_values(
    tree: Tree, player: int, strategy: Array, reach: Array, values: Array, as_regrets: bool
) -> bool:
    """Adds the player's counterfactual values, or regrets. False if a strategy is unsound."""
    for each in range(len(tree.terminals)):
        if not spread_if_sound(tree, each, strategy, reach):
            return False
    gather_payoffs(tree, player, reach, values)
    infostate = tree.first_infostate[player + 1]
    while infostate > tree.first_infostate[player]:
        infostate -= ONE
        expected = 0.0
        for sequence in sequences_of(tree, infostate):
            expected += strategy[sequence] * values[sequence]
        values[tree.parents[infostate]] += expected
        if as_regrets:
            for sequence in sequences_of(tree, infostate):
                values[sequence] -= expected
    return True
