"""One player's walk of a public tree: the opponent's reach goes down, and values come back up.

This is CFR's vector form (Johanson, Bard, Lanctot, Gibson and Bowling, 2012). A subtree that no
hand of the opponent's reaches is worth nothing and teaches nothing, so it is skipped.
"""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.trees.public.hands import Removal
from skull_spiel.algorithms.trees.public.payoffs import ONE, ZERO, add_unmerged, merge_reach, pay
from skull_spiel.algorithms.trees.public.tree import SHOW, SHOW_LAST, PublicTree
from skull_spiel.games.core.contract import GAME_OVER, Array, Record, record_type
from skull_spiel.games.jit.compiling import compiled, inlined

# The player follows the table, or follows it and learns, or makes a best response.
FOLLOW, LEARN, RESPOND = range(3)
# A table's entries count as at least this, so a hand with no positive one plays uniformly.
LEAST_WEIGHT = np.float32(1e-30)
# A smaller probability is zero.
LEAST_CHANCE = np.float32(1e-9)
LOWEST = np.float32(-np.inf)

# A public state: its node, where its part of a table starts, the cards shown, and its next edge.
FRAME = record_type(node=np.int64, start=np.int64, shown=np.int64, edge=np.int64)


class Traversal(NamedTuple):
    mode: int
    player: int
    # Both players choose in proportion to its positive entries. To learn is to add regrets to it.
    table: Array
    # While the player learns, the opponent's reach is added to this, with this weight.
    average: Array
    weight: float


class Frames(NamedTuple):
    """Public states, each with the opponent's reach and the player's values, by hand."""

    states: Array
    reach: Array
    values: Array


def new_frames(tree: PublicTree, count: int) -> Frames:
    vectors = np.zeros((2, count, tree.nodes["widths"].max()), np.float32)
    return Frames(np.zeros(count, FRAME), *vectors)


@compiled
def walk(
    tree: PublicTree,
    removal: Removal,
    traversal: Traversal,
    roots: Frames,
    parts: Frames,
    part_size: int,
    stack: Frames,
    by_slot: Array,
) -> int:
    """Finds the values of each of the roots. The last two are scratch, with a row for each depth.

    A subtree with a table of up to `part_size` is not walked. It is written in `parts`, and its
    values are read from there. Returns how many of those it met.
    """
    met = 0
    for root in range(len(roots.states)):
        _copy_state(roots, root, stack, 0)
        depth, is_new = 0, True
        while depth >= 0:
            state = stack.states[depth]
            node, reach, values = tree.nodes[state.node], stack.reach[depth], stack.values[depth]
            if is_new:
                state.edge = node.end_edge
                if node.player == GAME_OVER:
                    pay(removal, node, state.shown, traversal.player, reach, values)
                elif 0 < node.size <= part_size:
                    _copy_state(stack, depth, parts, met)
                    _copy(parts.values[met], values, len(values))
                    met += 1
                else:
                    state.edge = node.first_edge
                    _enter(tree, traversal, state, reach, values, by_slot[depth])
            else:
                _take_back(tree, removal, traversal, stack, depth, by_slot[depth])
            if state.edge < node.end_edge:
                is_new = _go_down(tree, removal, traversal, stack, depth, by_slot[depth])
                depth += is_new
            else:
                depth, is_new = depth - 1, False
        _copy(stack.values[0], roots.values[root], stack.values.shape[1])
    return met


@inlined
def match_weights(weights: Array, owners: Array, totals: Array, chances: Array) -> None:
    """Regret matching, for all hands at once. `totals` is scratch, with an item for each hand."""
    for hand in range(len(totals)):
        totals[hand] = ZERO
    for slot in range(len(weights)):
        chances[slot] = max(weights[slot], LEAST_WEIGHT)
        totals[owners[slot]] += chances[slot]
    for hand in range(len(totals)):
        totals[hand] = ONE / totals[hand]
    for slot in range(len(weights)):
        chances[slot] *= totals[owners[slot]]
    for slot in range(len(weights)):
        chances[slot] = chances[slot] if chances[slot] > LEAST_CHANCE else ZERO


@inlined
def _enter(
    tree: PublicTree,
    traversal: Traversal,
    state: Record,
    reach: Array,
    values: Array,
    by_slot: Array,
) -> None:
    """Fills `by_slot` with the player's own probabilities, or with the opponent's reach."""
    node = tree.nodes[state.node]
    owners, is_own = tree.owners[node.first_slot : node.end_slot], node.player == traversal.player
    maximises = is_own and traversal.mode == RESPOND
    if not node.stored:
        for slot in range(len(owners)):
            by_slot[slot] = ONE if is_own else reach[slot]
    elif not maximises:
        weights = traversal.table[state.start : state.start + node.stored]
        match_weights(weights, owners, values[: node.widths[node.player]], by_slot)
        if not is_own:
            for slot in range(len(owners)):
                by_slot[slot] *= reach[owners[slot]]
        if not is_own and traversal.mode == LEARN:
            average, weight = traversal.average[state.start :], np.float32(traversal.weight)
            for slot in range(len(owners)):
                average[slot] += weight * by_slot[slot]
    for hand in range(node.widths[traversal.player]):
        values[hand] = LOWEST if maximises else ZERO


@inlined
def _go_down(
    tree: PublicTree,
    removal: Removal,
    traversal: Traversal,
    stack: Frames,
    depth: int,
    by_slot: Array,
) -> bool:
    """Sets up the next edge's child. If the opponent never gets there, its values are final."""
    state, below = stack.states[depth], stack.states[depth + 1]
    edge, opponent = tree.edges[state.edge], 1 - traversal.player
    child, left = tree.nodes[edge.child], removal.left[state.shown]
    is_own = tree.nodes[state.node].player == traversal.player
    source = stack.reach[depth] if is_own else by_slot[edge.slot :]
    reach, width = stack.reach[depth + 1], child.widths[opponent]
    below.node, below.start, below.shown = edge.child, state.start + edge.offset, state.shown
    if edge.kind == SHOW:
        below.shown = removal.with_card[state.shown, edge.move]
        fits, ways = removal.fits[below.shown], left[edge.move]
        fits = fits[removal.first_hand[child.cards[opponent]] :]
        for hand in range(width):
            reach[hand] = source[hand] * ways * np.float32(fits[hand])
    elif edge.kind == SHOW_LAST and is_own:
        merge_reach(left, child.wins_ties, source, reach)
    else:
        _copy(source, reach, width)
    for hand in range(width):
        if reach[hand]:
            return True
    values = stack.values[depth + 1]
    for hand in range(child.widths[traversal.player]):
        values[hand] = ZERO
    return False


@inlined
def _take_back(
    tree: PublicTree,
    removal: Removal,
    traversal: Traversal,
    stack: Frames,
    depth: int,
    by_slot: Array,
) -> None:
    """Counts the child's values in. In `by_slot` they take the place of their probabilities."""
    state = stack.states[depth]
    node, edge = tree.nodes[state.node], tree.edges[state.edge]
    child, values, below = tree.nodes[edge.child], stack.values[depth], stack.values[depth + 1]
    owners, width = tree.owners[node.first_slot : node.end_slot], child.widths[traversal.player]
    hands, chances = owners[edge.slot :], by_slot[edge.slot :]
    state.edge += 1
    if node.player != traversal.player and edge.kind == SHOW_LAST:
        add_unmerged(removal.left[state.shown], child.wins_ties, below, values)
    elif node.player != traversal.player:
        for hand in range(width):
            values[hand] += below[hand]
    elif traversal.mode == RESPOND:
        for slot in range(width):
            values[hands[slot]] = max(values[hands[slot]], below[slot])
    else:
        for slot in range(width):
            values[hands[slot]] += chances[slot] * below[slot]
            chances[slot] = below[slot]
        if traversal.mode == LEARN and state.edge == node.end_edge:
            regrets = traversal.table[state.start :]
            for slot in range(node.stored):
                regrets[slot] += by_slot[slot] - values[owners[slot]]


@inlined
def _copy_state(source: Frames, row: int, target: Frames, to_row: int) -> None:
    state, copy = source.states[row], target.states[to_row]
    copy.node, copy.start, copy.shown = state.node, state.start, state.shown
    _copy(source.reach[row], target.reach[to_row], source.reach.shape[1])


@inlined
def _copy(source: Array, target: Array, count: int) -> None:
    for index in range(count):
        target[index] = source[index]
