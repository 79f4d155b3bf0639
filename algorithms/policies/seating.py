"""Counts the seats from the player who acts, so that what a network learns holds in every seat."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.jit.compiling import compiled


@pickled_by_name
class Seating(NamedTuple):
    """Three permutations for each seat, so nothing is lost."""

    # The seats in order, from this one.
    order: Array
    # For each place in the tensor's pieces, the network's input. Later places stay as they are.
    inputs: Array
    # For each action, the network's output.
    outputs: Array

    @staticmethod
    def absolute(definition: Definition) -> "Seating":
        """Moves nothing."""
        places = sum(map(math.prod, definition.pieces.values()))
        sizes = definition.players, places, len(definition.action_names)
        return Seating(*(np.tile(np.arange(n, dtype=np.int32), (sizes[0], 1)) for n in sizes))

    @staticmethod
    def relative(definition: Definition) -> "Seating":
        """As far as the game's `seat_axes` and `seat_actions` allow."""
        seating, naming = Seating.absolute(definition), list(definition.seat_actions)
        for seat in range(definition.players if definition.seat_axes else 0):
            seating.order[seat] = np.roll(seating.order[seat], -seat)
            seating.outputs[seat, naming] = np.roll(naming, seat)
            start = 0
            for name, shape in definition.pieces.items():
                piece = seating.inputs[seat, start : start + math.prod(shape)].reshape(shape)
                if name in definition.seat_axes:
                    _roll(np.moveaxis(piece, definition.seat_axes[name], 0), seat, definition.teams)
                start += piece.size
        return seating

    @staticmethod
    def read(saved: files.Saved, definition: Definition) -> "Seating":
        """Version 1 of a network has no seating, and counts from seat 0."""
        absolute = Seating.absolute(definition)
        if not saved.names & absolute.arrays().keys():
            return absolute
        tables = []
        for name, unmoved in absolute.arrays().items():
            tables.append(saved.array(name, np.int32, unmoved.shape))
            saved.require((np.sort(tables[-1]) == unmoved).all(), f"{name} is not a permutation")
        return Seating(*tables)

    def is_relative(self) -> bool:
        return bool(self.order[:, 0].any())

    def arrays(self) -> dict[str, Array]:
        return {f"seating_{name}": table for name, table in self._asdict().items()}

    def viewers(self, ones: Array, starts: Array) -> Array:
        """Whose view each tensor is. A game with `seat_axes` says so in its first piece."""
        seats = np.zeros(len(starts) - 1, np.int64)
        _find_viewers(ones, starts, len(self.order), seats)
        return seats

    def seen_from(self, seats: Array, ones: Array, starts: Array) -> Array:
        """The network's inputs that are set, for tensors that are given by their ones."""
        moved = ones.copy()
        _move_ones(self.inputs, seats, moved, starts)
        return moved


def _roll(places: Array, seat: int, teams: Sequence[int]) -> None:
    """Along the first axis, which runs over the seats, or else starts with the teams."""
    sides, own = (len(teams), seat) if len(places) == len(teams) else (max(teams) + 1, teams[seat])
    places[:sides] = np.roll(places[:sides], own, axis=0)


@compiled
def _find_viewers(ones: Array, starts: Array, players: int, seats: Array) -> None:
    for tensor in range(len(seats)):
        for place in ones[starts[tensor] : starts[tensor + 1]]:
            if place < players:
                seats[tensor] = place
                break


@compiled
def _move_ones(inputs: Array, seats: Array, ones: Array, starts: Array) -> None:
    for tensor in range(len(seats)):
        input_at = inputs[seats[tensor]]
        for index in range(starts[tensor], starts[tensor + 1]):
            if ones[index] < len(input_at):
                ones[index] = input_at[ones[index]]
