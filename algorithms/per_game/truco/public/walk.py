"""One player's walk of a public tree: the opponent's reach goes down, and values come back up.

This is CFR's vector form (Johanson, Bard, Lanctot, Gibson and Bowling, 2012). A subtree that no
hand of the opponent's reaches is worth nothing and teaches nothing, so it is skipped.

All vectors lie in one array, `work`. Each state on the path has there a vector *by slot*: the
opponent's reach, or the player's values. After it come the values that its cards' children give.
"""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.per_game.truco.public.hands import Removal
from skull_spiel.algorithms.per_game.truco.public.payoffs import (
    add,
    add_unmerged,
    merge_reach,
    pay,
    show_down,
)
from skull_spiel.algorithms.per_game.truco.public.tree import (
    LEAST_WEIGHT,
    SHOW,
    SHOW_LAST,
    PublicTree,
)
from skull_spiel.games.core.contract import GAME_OVER, Array, Record, record_type
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.simd import (
    LANES,
    Lanes,
    any_positive,
    gather,
    if_above,
    load,
    prefetch,
    spread,
    store,
)

# The player follows the table, or follows it and learns, or makes a best response, or makes one
# and writes it in the table wherever `average` shows that their own moves never lead.
FOLLOW, LEARN, RESPOND, COMPLETE = range(4)
# A smaller probability is zero.
LEAST_CHANCE = np.float32(1e-9)
# How many slots ahead of the walk to fetch from memory.
AHEAD = 256
# The value of an option that a hand lacks.
NO_VALUE = np.float32(-1e20)

# A public state: its node, where its part of a table starts, the cards shown, and its next edge.
# And in `work`: the opponent's reach, where it adds the player's values, and its vector by slot.
FRAME = record_type(
    **dict.fromkeys(("node", "start", "shown", "edge", "reach", "values", "by_slot"), np.int64)
)


class Traversal(NamedTuple):
    mode: int
    player: int
    # Both players choose in proportion to its positive entries. To learn is to add regrets to it.
    table: Array
    # While the player learns, the opponent's reach is added to this, with this weight.
    average: Array
    weight: float = 0.0
    # What is kept of a positive regret, and of a negative one, when another is added to it.
    keep_positive: float = 1.0
    keep_negative: float = 1.0
    # The opponent's chance of each move that the table never makes.
    tremble: float = 0.0


class Subtrees(NamedTuple):
    """Public states, each with the opponent's reach and the player's values, by hand."""

    states: Array
    reach: Array
    values: Array


def new_subtrees(tree: PublicTree, count: int) -> Subtrees:
    vectors = np.zeros((2, count, tree.nodes["widths"].max()), np.float32)
    return Subtrees(np.zeros(count, FRAME), *vectors)


@compiled
def walk(
    tree: PublicTree,
    removal: Removal,
    traversal: Traversal,
    roots: Subtrees,
    parts: Subtrees,
    part_size: int,
    stack: Array,
    work: Array,
) -> int:
    """Finds the values of each of the roots. The last two are scratch.

    A subtree with a table of up to `part_size` is not walked. It is written in `parts`, and its
    values are read from there. Returns how many of those it met.
    """
    met, widest = 0, roots.reach.shape[1]
    for root in range(len(roots.states)):
        depth, state = 0, stack[0]
        _copy_state(roots.states[root], state)
        state.reach, state.values, state.by_slot = 0, widest, 2 * widest
        _copy(roots.reach[root], 0, work, state.reach, widest)
        _clear(work, state.values, widest)
        is_new, fetched = True, 0
        while depth >= 0:
            state = stack[depth]
            node = tree.nodes[state.node]
            if is_new:
                fetched = _fetch(traversal, max(fetched, state.start), state.start + node.stored)
                _enter(tree, traversal, node, state, work)
            if state.edge == node.end_edge:
                _leave(tree, removal, traversal, node, state, work)
                depth, is_new = depth - 1, False
                continue
            edge, below = tree.edges[state.edge], stack[depth + 1]
            child, is_new = tree.nodes[edge.child], False
            state.edge += 1
            if not _go_down(tree, removal, traversal.player, node, edge, state, below, work):
                continue
            if child.player == GAME_OVER:
                pay(removal, child, below.shown, traversal.player, work, below.reach, below.values)
            elif not child.size:
                end = tree.nodes[tree.edges[child.first_edge].child]
                show_down(removal, end, traversal.player, below, work)
            elif child.size <= part_size:
                _hand_over(child, traversal.player, below, work, parts, met)
                met += 1
            else:
                depth, is_new = depth + 1, True
        _copy(work, stack[0].values, roots.values[root], 0, widest)
    return met


@inlined
def _fetch(traversal: Traversal, slot: int, needed: int) -> int:
    """Tables are read in order, so they are fetched from memory ahead. Returns how far."""
    while slot < needed + AHEAD:
        prefetch(traversal.table, slot)
        prefetch(traversal.average, slot)
        slot += LANES
    return slot


@inlined
def weight_of(tree: PublicTree, node: Record, table: Array, start: int, slot: int) -> Lanes:
    """Regret matching plays in proportion to these."""
    entry, floor = load(table, start + slot), load(tree.floors, node.first_slot + slot)
    return if_above(entry, floor, entry, floor)


@inlined
def over_total(tree: PublicTree, node: Record, table: Array, start: int, hand: int) -> Lanes:
    """One over the sum of each hand's weights."""
    sums, slot = spread(0), hand
    while slot < node.stored:
        sums += weight_of(tree, node, table, start, slot)
        slot += node.widths[node.player]
    return 1 / sums


@inlined
def _enter(
    tree: PublicTree, traversal: Traversal, node: Record, state: Record, work: Array
) -> None:
    state.edge, start, by_slot = node.first_edge, state.start, state.by_slot
    table, stored, width = traversal.table, node.stored, node.widths[node.player]
    if node.player == traversal.player:
        _clear(work, by_slot, stored)
        return
    for hand in range(0, width if stored else 0, LANES):
        reach, scale = load(work, state.reach + hand), over_total(tree, node, table, start, hand)
        slot = hand
        while slot < stored:
            chance = weight_of(tree, node, table, start, slot) * scale
            taken = if_above(chance, LEAST_CHANCE, chance, traversal.tremble) * reach
            store(work, by_slot + slot, taken)
            if traversal.weight:
                add(traversal.average, start + slot, traversal.weight * taken)
            slot += width


@inlined
def _go_down(
    tree: PublicTree,
    removal: Removal,
    player: int,
    node: Record,
    edge: Record,
    state: Record,
    below: Record,
    work: Array,
) -> bool:
    """Sets up the edge's child. Returns whether the opponent ever gets there."""
    child, is_own, by_slot = tree.nodes[edge.child], node.player == player, state.by_slot
    reach, values, shown = state.reach, state.values, state.shown
    by_card, free = by_slot + node.stored, by_slot + node.room
    width, own_width = child.widths[1 - player], child.widths[player]
    if edge.kind == SHOW:
        if is_own:
            values = by_card + edge.move * own_width
            _clear(work, values, own_width)
        ways, shown = removal.left[shown, edge.move], removal.with_card[shown, edge.move]
        fits = removal.starts[child.cards[1 - player]] * len(removal.left) + shown * width
        for hand in range(0, width, LANES):
            if is_own:
                taken = load(work, reach + hand)
            else:
                taken = gather(work, by_slot, tree.places, edge.slot + hand)
            store(work, free + hand, taken * ways * load(removal.fits, fits + hand))
        reach, free = free, free + width
    else:
        if node.stored and is_own:
            values = by_slot + edge.slot
        elif node.stored:
            reach = by_slot + edge.slot
        if edge.kind == SHOW_LAST and is_own:
            merge_reach(removal, child, shown, work, reach, free)
            reach, free = free, free + width
        elif edge.kind == SHOW_LAST:
            values = by_card
            _clear(work, values, own_width)
    below.node, below.start, below.shown = edge.child, state.start + edge.offset, shown
    below.reach, below.values, below.by_slot = reach, values, free
    if is_own and edge.kind != SHOW:
        return True
    for hand in range(0, width, LANES):  # noqa: SIM110
        if any_positive(load(work, reach + hand)):
            return True
    return False


@inlined
def _leave(
    tree: PublicTree,
    removal: Removal,
    traversal: Traversal,
    node: Record,
    state: Record,
    work: Array,
) -> None:
    """Counts the children's values in, where they did not add them themselves."""
    by_slot, by_card = state.by_slot, state.by_slot + node.stored
    if node.player != traversal.player:
        first = tree.edges[node.first_edge]
        if first.kind == SHOW_LAST:
            add_unmerged(removal, tree.nodes[first.child], state.shown, work, by_card, state.values)
        return
    for slot in range(0, node.card_slots, LANES):
        found = gather(work, by_card, tree.sources, node.first_slot + slot)
        floor = load(tree.floors, node.first_slot + slot)
        store(work, by_slot + slot, if_above(floor, 0, found, NO_VALUE))
    for hand in range(0, node.widths[node.player] if node.stored else 0, LANES):
        if traversal.mode in (RESPOND, COMPLETE):
            value = _best_value(node, work, by_slot, hand)
        else:
            value = _mean_value(tree, traversal.table, node, state, work, hand)
        add(work, state.values + hand, value)
        if traversal.mode == LEARN:
            _add_regrets(traversal, node, state, work, hand, value)
        elif traversal.mode == COMPLETE:
            _write_best(traversal, node, state, work, hand, value)


@inlined
def _best_value(node: Record, work: Array, by_slot: int, hand: int) -> Lanes:
    best, slot = spread(NO_VALUE), hand
    while slot < node.stored:
        value = load(work, by_slot + slot)
        best = if_above(value, best, value, best)
        slot += node.widths[node.player]
    return best


@inlined
def _mean_value(
    tree: PublicTree, table: Array, node: Record, state: Record, work: Array, hand: int
) -> Lanes:
    scale, mean, slot = over_total(tree, node, table, state.start, hand), spread(0), hand
    while slot < node.stored:
        chance = weight_of(tree, node, table, state.start, slot) * scale
        mean += if_above(chance, LEAST_CHANCE, chance, 0) * load(work, state.by_slot + slot)
        slot += node.widths[node.player]
    return mean


@inlined
def _add_regrets(
    traversal: Traversal, node: Record, state: Record, work: Array, hand: int, mean: Lanes
) -> None:
    """A regret that has dwindled is dropped, as subnormal numbers are slow on some processors."""
    table, start, by_slot, slot = traversal.table, state.start, state.by_slot, hand
    while slot < node.stored:
        regret = load(table, start + slot)
        regret *= if_above(regret, 0, traversal.keep_positive, traversal.keep_negative)
        regret = if_above(regret * regret, LEAST_WEIGHT, regret, 0)
        store(table, start + slot, regret + (load(work, by_slot + slot) - mean))
        slot += node.widths[node.player]


@inlined
def _write_best(
    traversal: Traversal, node: Record, state: Record, work: Array, hand: int, best: Lanes
) -> None:
    table, start, width, reach = traversal.table, state.start, node.widths[node.player], spread(0)
    for slot in range(hand, node.stored, width):
        reach += load(traversal.average, start + slot)
    for slot in range(hand, node.stored, width):
        is_best = if_above(best, load(work, state.by_slot + slot), 0, 1)
        store(table, start + slot, if_above(reach, 0, load(table, start + slot), is_best))


@inlined
def _hand_over(
    node: Record, player: int, state: Record, work: Array, parts: Subtrees, part: int
) -> None:
    _copy_state(state, parts.states[part])
    _copy(work, state.reach, parts.reach[part], 0, node.widths[1 - player])
    for hand in range(0, node.widths[player], LANES):
        add(work, state.values + hand, load(parts.values[part], hand))


@inlined
def _copy_state(state: Record, copy: Record) -> None:
    copy.node, copy.start, copy.shown = state.node, state.start, state.shown


@inlined
def _copy(source: Array, first: int, target: Array, to: int, count: int) -> None:
    for hand in range(0, count, LANES):
        store(target, to + hand, load(source, first + hand))


@inlined
def _clear(array: Array, first: int, count: int) -> None:
    for hand in range(0, count, LANES):
        store(array, first + hand, 0)
