"""A tree sorted by depth, so that a thread can take an infostate and pull its children's values."""

import itertools
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.trees.arrays import Tree
from skull_spiel.games.core.contract import Array


class Levels(NamedTuple):
    # The infostates, by player and then by depth.
    order: Array
    parents: Array
    starts: Array
    # By sequence, with one more item that ends the last: its first child, and its first payoff.
    first_child: Array
    first_payoff: Array
    children: Array
    # By payoff: a row of sequences for each other player, and its amount.
    others: Array
    payoffs: Array


def in_levels(tree: Tree) -> tuple[Levels, list[list[range]], list[range]]:
    """Also each player's levels, from the top, and the payoffs that precede all their choices."""
    actions, parents = np.diff(tree.starts), tree.parents.astype(np.int32)
    above = np.repeat(np.arange(-1, len(actions), dtype=np.int32), np.append(1, actions))[parents]
    depths, ancestors = np.zeros(len(above), np.int32), above
    while (has_one := ancestors >= 0).any():
        depths, ancestors = depths + has_one, np.where(has_one, above[ancestors], ancestors)
    order, ranges = np.empty(len(depths), np.int32), []
    for own in map(tree.infostates_by, range(tree.players)):
        order[own] = own.start + depths[own].argsort(kind="stable")
        ranges.append(_ranges(own.start, np.bincount(depths[own])))

    players, terminals = np.nonzero(tree.payoffs)
    earners = tree.terminals[players, terminals]
    # Those of sequence 0 come first, and stay in the order of their players.
    by_earner = earners.argsort(kind="stable")
    players, terminals = players[by_earner], terminals[by_earner]
    seats = (players + np.arange(1, tree.players)[:, None]) % tree.players
    levels = Levels(
        order,
        parents,
        tree.starts.astype(np.int32),
        _firsts(parents, tree.sequences),
        _firsts(earners, tree.sequences),
        parents.argsort(kind="stable").astype(np.int32),
        tree.terminals[seats, terminals].astype(np.int32),
        tree.payoffs[players, terminals],
    )
    earliest = np.bincount(players[: levels.first_payoff[1]], minlength=tree.players)
    return levels, ranges, _ranges(0, earliest)


def _ranges(first: int, sizes: Array) -> list[range]:
    return list(
        itertools.starmap(
            range, itertools.pairwise((first + np.append(0, sizes.cumsum())).tolist())
        )
    )


def _firsts(owners: Array, count: int) -> Array:
    return np.append(0, np.bincount(owners, minlength=count).cumsum())
