"""The sequence form as sparse matrices. Each player's sequences count from their empty one."""

import numpy as np
from scipy.sparse import csr_array

from skull_spiel.algorithms.trees.arrays import Tree
from skull_spiel.games.core.contract import Array


def own_numbers(tree: Tree, player: int, sequences: Array) -> Array:
    return np.maximum(sequences.astype(np.int64) - tree.sequences_by(player).start + 1, 0)


def _count(tree: Tree, player: int) -> int:
    own = tree.sequences_by(player)
    return 1 + own.stop - own.start


def payoff_matrix(tree: Tree, player: int) -> csr_array:
    """What one of two players earns, by the first's sequence and the second's."""
    places = tuple(own_numbers(tree, each, own) for each, own in enumerate(tree.terminals))
    matrix = csr_array((tree.payoffs[player], places), (_count(tree, 0), _count(tree, 1)))
    matrix.eliminate_zeros()
    return matrix


def constraints(tree: Tree, player: int) -> csr_array:
    """A realisation plan times this is 1 and then zeros: each infostate divides its parent's."""
    own, count = tree.infostates_by(player), _count(tree, player)
    rows = 1 + np.arange(own.stop - own.start)
    sequence_rows = np.append(0, np.repeat(rows, tree.actions(player)))
    columns = np.append(np.arange(count), own_numbers(tree, player, tree.parents[own]))
    signs = np.repeat([1.0, -1.0], [count, len(rows)])
    return csr_array((signs, (np.append(sequence_rows, rows), columns)), (1 + len(rows), count))
