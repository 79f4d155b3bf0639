"""A tree renumbered, so that a pass over it runs in vector instructions, in the cache, on threads.

A *block* holds infostates with one number of actions, none of which follows another. Its sequences
are numbered action by action, so a loop over the block reads memory in order.

A *part* holds the blocks of some of one player's subtrees, children first, and the payoffs that
their sequences earn. The infostates above all of a player's subtrees are one more part, the
*trunk*. Parts below the trunk write to different places, so they give the same bits in any order.

A part's payoffs come in *runs*. Those of a run need one sequence of another player's, its *gate*,
and are skipped while that is never played. Near an equilibrium, most sequences are not.
"""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.trees.arrays import INDEX, Tree
from skull_spiel.games.core.contract import Array, record_type

# These keep a block in the first level of the processor's cache, and a part in the second.
MAX_WIDTH = 240
PART_SEQUENCES = 32_768
# Skipping fewer payoffs than this would not pay for the test.
LEAST_RUN = 8
# A gate with too few payoffs gives way to its parent, up to so many times.
GATE_CLIMBS = 3
_NONE = -1

# A block's first sequence, its first infostate, how many it has, and their actions.
SHAPE = record_type(start=np.uint64, first=np.uint64, width=np.uint64, actions=np.uint64)


class Blocks(NamedTuple):
    shapes: Array
    # By infostate: the sequence that leads to it.
    parents: Array
    # By part, with one more item that ends the last.
    first_block: Array
    first_run: Array
    # By run, likewise: its gate, and its first payoff.
    gates: Array
    first_payoff: Array
    # By payoff: the sequence that earns it and then a row for each other player's, and its amount.
    sequences: Array
    payoffs: Array


class Layout(NamedTuple):
    blocks: Blocks
    # By sequence of the tree: its number here. A player's sequences keep their range.
    places: Array
    # By player: their parts. The last is the trunk, which may be empty.
    parts: list[range]


def lay_out(tree: Tree) -> Layout:
    actions = np.diff(tree.starts)
    # By sequence. The empty one has no infostate.
    infostates = np.repeat(np.arange(_NONE, len(actions), dtype=np.int32), np.append(1, actions))
    heights, part_of, parts = _divide(tree, infostates[tree.parents], actions)
    order = np.lexsort((actions, heights, part_of))
    firsts = _first_of_each_block(part_of[order], heights[order], actions[order])
    widths, block_actions = np.diff(firsts, append=len(order)), actions[order[firsts]]
    starts = 1 + np.cumsum(widths * block_actions) - widths * block_actions

    first_places, strides = np.empty((2, len(order)), INDEX)
    first_places[order] = np.repeat(starts - firsts, widths) + np.arange(len(order))
    strides[order] = np.repeat(widths, widths)
    places = np.arange(tree.sequences, dtype=INDEX)
    places[1:] -= np.repeat(tree.starts[:-1], actions)
    places[1:] *= np.repeat(strides, actions)
    places[1:] += np.repeat(first_places, actions)

    blocks = Blocks(
        np.stack((starts, firsts, widths, block_actions), axis=1).view(SHAPE)[:, 0].copy(),
        places[tree.parents[order]],
        np.searchsorted(part_of[order[firsts]], range(parts[-1].stop + 1)).astype(np.uint64),
        *_payoffs_by_part(tree, places, np.append(0, part_of).astype(INDEX)[infostates + 1], parts),
    )
    return Layout(blocks, places, parts)


def _divide(tree: Tree, above: Array, actions: Array) -> tuple[Array, Array, list[range]]:
    """By infostate, the most choices that can follow it, and its part; and each player's parts."""
    heights, sizes = np.zeros(len(above), np.int16), actions.astype(INDEX)
    ancestors, weights, height = above, actions, 0
    while (has_one := ancestors != _NONE).any():
        ancestors, weights, height = ancestors[has_one], weights[has_one], height + 1
        heights[ancestors] = height
        np.add.at(sizes, ancestors, weights)
        ancestors = above[ancestors]

    in_trunk = sizes > PART_SEQUENCES
    is_root = ~in_trunk & ((above == _NONE) | in_trunk[above])
    roots = np.where(is_root | in_trunk, np.arange(len(above), dtype=above.dtype), above)
    for _ in range(height.bit_length()):
        roots = roots[roots]

    part_of, parts, first_part = np.empty(len(above), INDEX), [], 0
    for own in map(tree.infostates_by, range(tree.players)):
        own_roots = own.start + np.flatnonzero(is_root[own])
        own_roots = own_roots[np.argsort(tree.parents[own_roots], kind="stable")]
        parents = tree.parents[own_roots]
        shares = (np.cumsum(sizes[own_roots]) - sizes[own_roots]) // PART_SEQUENCES
        # Subtrees add their values to their parent, so siblings share a part, unless at the top.
        shares = np.where(parents > 0, shares[np.searchsorted(parents, parents)], shares)
        used, numbers = np.unique(shares, return_inverse=True)
        part_of[own] = first_part + len(used)
        part_of[own_roots] = first_part + numbers
        parts.append(range(first_part, first_part + len(used) + 1))
        first_part = parts[-1].stop
    return heights, part_of[roots], parts


def _first_of_each_block(*traits: Array) -> Array:
    """Where any trait changes, and wherever a block would grow too wide."""
    numbers = np.arange(len(traits[0]))
    changes = np.any([each != np.roll(each, 1) for each in traits], axis=0)
    return np.flatnonzero((numbers - np.maximum.accumulate(numbers * changes)) % MAX_WIDTH == 0)


def _payoffs_by_part(
    tree: Tree, places: Array, part_of: Array, parts: list[range]
) -> tuple[Array, Array, Array, Array, Array]:
    """Those that are zero, or that come before a player's first choice, teach nothing."""
    players, matters = len(parts), (tree.payoffs != 0) & (tree.terminals > 0)
    ends = np.cumsum(matters.sum(axis=1))
    sequences, payoffs = np.empty((players, ends[-1]), INDEX), np.empty(ends[-1])
    runs = []
    for player in range(players):
        rows, kept = [player, *range(player), *range(player + 1, players)], matters[player]
        # By payoff: its part, and then its gate.
        keys = part_of[tree.terminals[player, kept]].astype(np.int64) * tree.sequences
        keys += _gates(tree, tree.terminals[rows[-1], kept]) if players > 1 else 0
        order, keys, firsts = _in_runs(keys, places[tree.terminals[player, kept]], tree.sequences)
        order, span = np.flatnonzero(kept)[order], slice(ends[player] - len(order), ends[player])
        payoffs[span] = tree.payoffs[player, order]
        for row, each in enumerate(rows):
            sequences[row, span] = places[tree.terminals[each, order]]
        runs.append((*np.divmod(keys, tree.sequences), span.start + firsts))
    run_parts, gates, firsts = map(np.concatenate, zip(*runs, strict=True))
    first_run = np.searchsorted(run_parts, range(parts[-1].stop + 1)).astype(np.uint64)
    return (
        first_run,
        places[gates],
        np.append(firsts, ends[-1]).astype(np.uint64),
        sequences,
        payoffs,
    )


def _gates(tree: Tree, sequences: Array) -> Array:
    """A sequence is never played if an earlier one is not."""
    parents = np.repeat(np.insert(tree.parents, 0, 0), np.insert(np.diff(tree.starts), 0, 1))
    for _ in range(GATE_CLIMBS):
        is_rare = (np.bincount(sequences) < LEAST_RUN)[sequences]
        sequences[is_rare] = parents[sequences[is_rare]]
    return sequences


def _in_runs(keys: Array, earners: Array, gates: int) -> tuple[Array, Array, Array]:
    """The payoffs' order, and each run's key and first payoff.

    A part's short runs are joined. Their gate is the empty sequence, which is always played.
    In a run, the sequences that earn the payoffs ascend, so that they are written in order.
    """
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    lengths = np.diff(np.flatnonzero(np.diff(keys, prepend=_NONE, append=_NONE)))
    keys -= keys % gates * np.repeat(lengths < LEAST_RUN, lengths)
    order = order[np.argsort(keys, kind="stable")]
    keys.sort(kind="stable")
    firsts = np.flatnonzero(np.diff(keys, prepend=_NONE))
    runs = np.repeat(np.arange(len(firsts)) * gates, np.diff(firsts, append=len(keys)))
    runs += earners[order]
    return order[np.argsort(runs, kind="stable")], keys[firsts], firsts
