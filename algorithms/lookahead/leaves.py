"""The leaves of a lookahead as arrays: ranges go down to them, and values come up from them.

A *slot* is a place in an array of players × leaves × most hands, flattened.
"""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.trees.arrays import INDEX, ONE
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled

NO_HAND = -1


class Knowledge(NamedTuple):
    """By information state at a leaf."""

    players: Array
    leaves: Array
    # The number of its hand's name, its player's last sequence, and their own chance.
    names: Array
    sequences: Array
    chances: Array


class Leaves(NamedTuple):
    # By player and history that ends at a leaf: the sequence and the slot; and its chance.
    sequences: Array
    slots: Array
    chances: Array
    # By information state at a leaf, a player's together: its sequence, slot and own chance.
    first_infostate: Array
    own_sequences: Array
    own_slots: Array
    own_chances: Array
    # By slot, unflattened: the number of the hand's name, or `NO_HAND`.
    hands: Array


def arrange_leaves(
    known: Knowledge, names: list[str], sequences: Array, infostates: Array, chances: Array
) -> Leaves:
    """The last three are by history, and the first two of them by player too."""
    players = len(sequences)
    hands, slots = _in_slots(known, names, players)
    order = known.players.argsort(kind="stable")
    return Leaves(
        np.ascontiguousarray(sequences),
        np.ascontiguousarray(slots[infostates]),
        chances.astype(float),
        known.players[order].searchsorted(range(players + 1)).astype(np.uint64),
        known.sequences[order],
        slots[order],
        known.chances[order].astype(float),
        hands,
    )


def _in_slots(known: Knowledge, names: list[str], players: int) -> tuple[Array, Array]:
    """The hands, at each leaf in the order of their names; and each information state's slot."""
    leaves, by_name = len(np.bincount(known.leaves)), np.argsort(names)
    rows = known.players.astype(np.int64) * leaves + known.leaves
    codes = rows * len(names) + by_name.argsort()[known.names]
    distinct, numbers = np.unique(codes, return_inverse=True)
    rows, ranks = np.divmod(distinct, len(names))
    places = np.arange(len(rows)) - rows.searchsorted(rows)
    hands = np.full((players, leaves, places.max(initial=-1) + 1), NO_HAND, np.int32)
    slots = rows * hands.shape[2] + places
    hands.flat[slots] = by_name[ranks]
    return hands, slots[numbers].astype(INDEX)


@compiled
def add_leaves(leaves: Leaves, player: int, reach: Array, paid: Array, values: Array) -> None:
    """To each of the player's sequences, what it earns at the leaves against the others' reach."""
    own, slots, by_slot = leaves.sequences[player], leaves.slots[player], paid.flat
    if len(leaves.sequences) == 2:
        theirs = leaves.sequences[1 - player]
        for history in range(len(own)):
            mass = leaves.chances[history] * reach[theirs[history]]
            values[own[history]] += mass * by_slot[slots[history]]
        return
    for history in range(len(own)):
        mass = leaves.chances[history]
        for other in range(len(leaves.sequences)):
            if other != player:
                mass *= reach[leaves.sequences[other, history]]
        values[own[history]] += mass * by_slot[slots[history]]


@compiled
def find_ranges(leaves: Leaves, reach: Array, players: Array, scales: Array, ranges: Array) -> None:
    """These players', at every leaf. One that is all zeros is taken as ones."""
    by_slot, hands, width = ranges.flat, leaves.hands.flat, np.uint64(ranges.shape[2])
    size = np.uint64(ranges.shape[1]) * width
    for player in players:
        start, scale = np.uint64(player) * size, scales[player]
        for slot in range(start, start + size):
            by_slot[slot] = 0.0
        for each in range(leaves.first_infostate[player], leaves.first_infostate[player + 1]):
            chance = scale * leaves.own_chances[each]
            by_slot[leaves.own_slots[each]] += chance * reach[leaves.own_sequences[each]]
        for first in range(start, start + size, max(width, ONE)):
            held = np.uint64(first)
            while held + ONE < first + width and not by_slot[held]:
                held += ONE
            is_empty = by_slot[held] == 0
            # Every leaf has a first hand. Where it has no other, this spares a branch.
            by_slot[first] += is_empty
            if width > 1 and is_empty:
                for slot in range(first + ONE, first + width):
                    by_slot[slot] = hands[slot] != NO_HAND
