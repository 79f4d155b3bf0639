"""UCT (Kocsis and Szepesvári, 2006) with a game's evaluation in place of playouts.

As in the piškvorky++ slides, expanding a node evaluates all its moves. Each child starts with that
value as its first visit, and the best of them is backed up.
"""

import math

import numpy as np

from skull_spiel.algorithms.search.variation import (
    LOSS,
    Finding,
    Variation,
    action_of,
    is_over,
    list_moves,
    play,
    value_for_mover,
)
from skull_spiel.games.core.contract import Array, Record, record_type
from skull_spiel.games.jit.compiling import compiled

MAX_TREE = 30_000_000
ROOT = 0

NODE = record_type(
    total=np.float64,  # for the player who moved here
    visits=np.int32,
    parent=np.int32,
    first_child=np.int32,
    children=np.int16,
    action=np.int16,
)


def search(variation: Variation, nodes: int, exploration: float, most_moves: int) -> Finding:
    """The most visited move, and its mean value. Reaching a finished game spends a node too."""
    tree = np.zeros(1 + nodes * most_moves, NODE)
    depth = _grow(variation, tree, nodes, exploration)
    children = tree[1 : 1 + tree[ROOT]["children"]]
    best = children[np.lexsort((children["total"], children["visits"]))[-1]]
    return Finding(int(best["action"]), float(best["total"] / best["visits"]), False, depth, nodes)


@compiled
def _grow(variation: Variation, tree: Array, nodes: int, exploration: float) -> int:
    """Returns the tree's depth."""
    size, depth = 1, 0
    for _ in range(nodes):
        node, ply = ROOT, 0
        while tree[node].children:
            node = _select(tree, tree[node], exploration)
            play(variation, ply, tree[node].action)
            ply += 1
        if is_over(variation, ply):
            value = value_for_mover(variation, ply)
        else:
            value = _expand(variation, tree, node, ply, size)
            size += tree[node].children
            depth = max(depth, ply + 1)
        for _ in range(ply + 1):
            value = -value
            tree[node].visits += 1
            tree[node].total += value
            node = tree[node].parent
    return depth


@compiled
def _select(tree: Array, node: Record, exploration: float) -> int:
    """By UCB1 (Auer et al., 2002)."""
    bonus = exploration * math.sqrt(math.log(node.visits))
    best, best_score = 0, -math.inf
    for child in range(node.first_child, node.first_child + node.children):
        share = 1 / tree[child].visits
        score = tree[child].total * share + bonus * math.sqrt(share)
        if score > best_score:
            best, best_score = child, score
    return best


@compiled
def _expand(variation: Variation, tree: Array, node: int, ply: int, size: int) -> float:
    """Adds the node's children at the end of the tree. Returns the best value for its mover."""
    moves, best = list_moves(variation, ply), LOSS
    tree[node].first_child, tree[node].children = size, moves
    for move in range(moves):
        child = tree[size + move]
        child.parent, child.action = node, action_of(variation, ply, move)
        play(variation, ply, child.action)
        child.visits, child.total = 1, -value_for_mover(variation, ply + 1)
        best = max(best, child.total)
    return best
