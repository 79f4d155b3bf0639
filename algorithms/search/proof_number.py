"""Proof-number search (Allis, van der Meulen and van den Herik, 1994).

MAX's nodes are OR nodes and MIN's are AND nodes. A node's two numbers are the fewest leaves that
would have to be settled to prove the goal there, and to disprove it.
"""

import numpy as np

from skull_spiel.algorithms.search.variation import (
    DRAW,
    LOSS,
    WIN,
    BudgetSpent,
    Finding,
    Variation,
    action_of,
    is_max,
    is_over,
    list_moves,
    play,
    value_for_max,
    visit,
)
from skull_spiel.games.core.contract import Array, Record, record_type
from skull_spiel.games.jit.compiling import compiled

MAX_TREE = 30_000_000
INFINITE = 2**30
ROOT = 0

NODE = record_type(
    proof=np.int32,
    disproof=np.int32,
    parent=np.int32,
    first_child=np.int32,
    children=np.int16,
    action=np.int16,
)


def solve(variation: Variation, nodes: int) -> Finding | None:
    """Tries to prove a win, and then a draw. None if the nodes run out first."""
    status = variation.status[0]
    status["budget"] = nodes = min(nodes, MAX_TREE)
    tree, depth = np.empty(nodes + 1, NODE), 0
    for goal in (WIN, DRAW):
        try:
            depth = max(depth, prove(variation, tree, goal))
        except BudgetSpent:
            return None
        children = tree[1 : 1 + tree[ROOT]["children"]]
        action = int(children["action"][children["proof"].argmin()])
        if tree[ROOT]["proof"] == 0:
            return Finding(action, goal, True, depth, int(status["nodes"]))
    return Finding(action, LOSS, True, depth, int(status["nodes"]))


@compiled
def prove(variation: Variation, tree: Array, goal: float) -> int:
    """Grows the tree until it shows whether MAX can get at least `goal`. Returns its depth."""
    root, size, depth = tree[ROOT], 1, 0
    root.proof = root.disproof = 1
    root.children = 0
    while root.proof > 0 and root.disproof > 0:
        node, ply = _most_proving(variation, tree)
        size += _expand(variation, tree, node, ply, size, goal)
        depth = max(depth, ply + 1)
        for above in range(ply, -1, -1):
            _update(tree, tree[node], is_max(above))
            node = tree[node].parent
    return depth


@compiled
def _most_proving(variation: Variation, tree: Array) -> tuple[int, int]:
    """The leaf that does most for both the proof and the disproof, and its ply."""
    node, ply = ROOT, 0
    while tree[node].children:
        parent, node = tree[node], tree[node].first_child
        if is_max(ply):
            while tree[node].proof != parent.proof:
                node += 1
        else:
            while tree[node].disproof != parent.disproof:
                node += 1
        play(variation, ply, tree[node].action)
        ply += 1
    return node, ply


@compiled
def _expand(variation: Variation, tree: Array, node: int, ply: int, size: int, goal: float) -> int:
    """Adds the node's children at the end of the tree, and returns their number."""
    moves = list_moves(variation, ply)
    tree[node].first_child, tree[node].children = size, moves
    for move in range(moves):
        visit(variation, ply, move)
        child = tree[size + move]
        child.parent, child.children, child.action = node, 0, action_of(variation, ply, move)
        if not is_over(variation, ply + 1):
            child.proof, child.disproof = 1, 1
        elif value_for_max(variation, ply + 1) >= goal:
            child.proof, child.disproof = 0, INFINITE
        else:
            child.proof, child.disproof = INFINITE, 0
    return moves


@compiled
def _update(tree: Array, node: Record, is_or: bool) -> None:
    least, total = INFINITE, 0
    for index in range(node.first_child, node.first_child + node.children):
        child = tree[index]
        least = min(least, child.proof if is_or else child.disproof)
        total += child.disproof if is_or else child.proof
    total = min(total, INFINITE)
    node.proof, node.disproof = (least, total) if is_or else (total, least)
