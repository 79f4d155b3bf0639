"""Tables as files keep them: rounded, and without the slots that only fill up lanes.

A packed state has, for each of its edges in turn, a slot for each of the player's hands after it.
"""

from collections.abc import Iterator

import numpy as np

from skull_spiel.algorithms.per_game.truco.public.tree import NOBODY, SHOW, PublicTree
from skull_spiel.algorithms.per_game.truco.public.walk import over_total, weight_of
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.simd import LANES, aligned_zeros, store

# A packed strategy has its probabilities as whole numbers of this type, out of the largest.
ROUNDED = np.uint16
CERTAIN = np.float32(np.iinfo(ROUNDED).max)
# So many states are copied at once.
STATES_A_COPY = 4096


def rounded(tree: PublicTree, table: Array) -> Array:
    """The table of whole numbers that plays in proportion to this one's positive entries."""
    chances = aligned_zeros(len(table))
    _normalise(tree, table, chances, np.empty((len(tree.edges), 2), np.int64))
    return np.rint(chances, out=chances)


def packed_size(tree: PublicTree) -> int:
    return _packed_sizes(tree)[-1]


def pack(tree: PublicTree, table: Array, kind: type = np.float32) -> Array:
    packed: Array = np.empty(packed_size(tree), kind)
    for slots, packed_slots in _pairs(tree):
        packed[packed_slots] = table[slots]
    return packed


def unpack(tree: PublicTree, packed: Array) -> Array:
    table = aligned_zeros(tree.size)
    for slots, packed_slots in _pairs(tree):
        table[slots] = packed[packed_slots]
    return table


def _edges(tree: PublicTree, node: Record) -> Array:
    return tree.edges[node["first_edge"] : node["end_edge"]]


def _real_slots(tree: PublicTree, node: Record) -> Array:
    """A state's own, in their packed order."""
    if not node["stored"]:
        return np.empty(0, int)
    counts, held = np.diff(tree.first_hand), node["cards"][node["player"]]
    hands = np.arange(counts[held if node["follower"] == NOBODY else 1])
    if node["follower"] == node["player"]:
        hands = np.concatenate((hands, LANES + hands))
    return np.concatenate(
        [
            tree.places[slot:][: counts[held - 1]] if kind == SHOW else slot + hands
            for kind, slot in _edges(tree, node)[["kind", "slot"]].tolist()
        ]
    )


def _packed_sizes(tree: PublicTree) -> list[int]:
    """By node, with its subtree."""
    sizes: list[int] = []
    for node in tree.nodes:
        children = _edges(tree, node)["child"]
        sizes.append(len(_real_slots(tree, node)) + sum(sizes[child] for child in children))
    return sizes


def _pairs(tree: PublicTree) -> Iterator[tuple[Array, Array]]:
    """Slots of a table, and the same slots in a packed one."""
    sizes = _packed_sizes(tree)
    # By node: where its states start, in a table and in a packed one.
    starts = {len(tree.nodes) - 1: [np.zeros((1, 2), np.int64)]}
    while starts:
        node, own = tree.nodes[max(starts)], np.concatenate(starts.pop(max(starts)))
        slots = _real_slots(tree, node)
        for first in range(0, len(own), STATES_A_COPY):
            some = own[first : first + STATES_A_COPY]
            yield some[:, :1] + slots, some[:, 1:] + np.arange(len(slots))
        packed_offset = len(slots)
        for child, offset in _edges(tree, node)[["child", "offset"]].tolist():
            if sizes[child]:
                starts.setdefault(child, []).append(own + np.array((offset, packed_offset)))
            packed_offset += sizes[child]


@compiled
def _normalise(tree: PublicTree, table: Array, chances: Array, waiting: Array) -> None:
    """A row of `waiting`, which is scratch, is a node and where its part starts."""
    waiting[0, 0], waiting[0, 1], count = len(tree.nodes) - 1, 0, 1
    while count:
        count -= 1
        node, start = tree.nodes[waiting[count, 0]], waiting[count, 1]
        width = node.widths[node.player]
        for hand in range(0, width, LANES):
            scale = over_total(tree, node, table, start, hand)
            for slot in range(hand, node.stored, width):
                chance = weight_of(tree, node, table, start, slot) * scale
                store(chances, start + slot, chance * CERTAIN)
        for index in range(node.end_edge - 1, node.first_edge - 1, -1):
            edge = tree.edges[index]
            if tree.nodes[edge.child].size:
                waiting[count, 0], waiting[count, 1] = edge.child, start + edge.offset
                count += 1
