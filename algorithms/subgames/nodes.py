"""Histories on one level of the tree, as arrays."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from skull_spiel.games.core.contract import Array

# So many go down the tree together.
CHUNK = 4096
NO_MOVE = -1


class Nodes(NamedTuple):
    """Histories, a row each."""

    # In another game than ours, states.
    positions: Array
    # How many of the onlooker's words have been told.
    heard: Array
    chances: Array
    # The actions after the prefix that they all share.
    moves: Array

    def take(self, rows: Array | slice) -> "Nodes":
        return Nodes(*(each[rows] for each in self))


# Parts some nodes into the roots among them, and the children of the others that still fit.
Step: TypeAlias = Callable[[Nodes], tuple[Nodes, Nodes]]


def joined(parts: list[Nodes]) -> Nodes:
    """Shorter moves are filled up with `NO_MOVE`."""
    length = max(part.moves.shape[1] for part in parts)
    padded = (
        part._replace(
            moves=np.pad(
                part.moves, [(0, 0), (0, length - part.moves.shape[1])], constant_values=NO_MOVE
            )
        )
        for part in parts
    )
    return Nodes(*map(np.concatenate, zip(*padded, strict=True)))
