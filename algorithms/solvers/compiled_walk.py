"""Walks one of our games into sequence form, in compiled code and without strings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.analysis.tree_size import MAX_DEPTH
from skull_spiel.algorithms.progress import progress_bar
from skull_spiel.algorithms.solvers.line import (
    PAYOFFS,
    Line,
    begin,
    branch,
    key_at,
    new_line,
    public_key,
)
from skull_spiel.algorithms.solvers.tree import INDEX, Found
from skull_spiel.games import engine as rules
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import CHANCE, GAME_OVER, Array, Record, new_record, record_type
from skull_spiel.games.engine import Engine
from skull_spiel.games.machine import blank, copy_into
from skull_spiel.games.options import OPTIONS
from skull_spiel.games.words import MAX_PLAYERS

# Ctrl-C is heard between slices of this many histories.
SLICE = 1 << 20

BY_PLAYER = record_type(of=(np.int64, MAX_PLAYERS))
LEVEL = record_type(
    sequences=BY_PLAYER, chance=np.float64, first_sequence=np.int64, tried=np.int64, options=OPTIONS
)
PROGRESS = record_type(level=np.int64, states=np.int64, endings=np.int64, sequences=BY_PLAYER)


class Index(NamedTuple):
    """Finds a state by its key: a hash table of state numbers plus one."""

    slots: Array
    keys: Array
    first_sequences: Array


class Exits(NamedTuple):
    """By ending: its chance, the key of what everyone saw, and the position after it."""

    chances: Array
    public_keys: Array
    positions: Array


class Walker:
    def __init__(
        self, engine: Engine, histories: int, perfect_recall: bool, one_chapter: bool = False
    ) -> None:
        """Without `perfect_recall`, states carry the keys of their observations.

        They are still told apart in full, unless the walk stops after one chapter.
        """
        # A choice has two children or more. Pages that are never written take no memory.
        players, most = engine.definition.players, histories // 2 + 1
        self._engine, self._perfect_recall = engine, perfect_recall
        self._found = Found(
            *(np.empty(most, kind) for kind in (np.int8, np.int64, INDEX, np.int16)),
            *(np.empty((players, histories), kind) for kind in (INDEX, np.float64)),
        )
        keys = self._found.keys if perfect_recall or one_chapter else np.empty(most, np.int64)
        self._index = Index(np.zeros(2 << most.bit_length(), INDEX), keys, np.empty(most, INDEX))
        rows = histories * one_chapter
        positions = np.empty((rows, engine.record.position_size), np.int64)
        self._exits = Exits(np.empty(rows), np.empty(rows, np.int64), positions)
        depth = min(engine.record.max_moves + 1, MAX_DEPTH)
        self._line, self._levels = new_line(engine, depth), np.zeros(depth, LEVEL)
        self._progress = new_record(PROGRESS)

    def reserve_sequences(self, count: int) -> None:
        """Leaves every player's first sequences for the roots, as sequence 0 always is."""
        self._progress.sequences.of[:] = count - 1

    def walk(self, position: Array | None = None, sequences: Sequence[int] = ()) -> Iterator[None]:
        """From the start, or from a chapter's first position. It pauses after each slice."""
        record, root = self._engine.record, self._levels[0]
        begin(record, self._line)
        if position is not None:
            self._line.positions[0] = position
        root.sequences.of[: len(sequences)] = sequences
        root.chance, self._progress.level = 1, 0
        outputs = self._found, self._index, self._exits
        while self._progress.level >= 0:
            _walk(record, self._line, self._levels, self._progress, *outputs, self._perfect_recall)
            yield

    def result(self) -> tuple[Found, Exits]:
        states, endings = self._progress.states, self._progress.endings
        by_state, by_ending = self._found[:4], self._found[4:]
        found = Found(
            *(each[:states] for each in by_state), *(each[:, :endings] for each in by_ending)
        )
        return found, Exits(*(each[:endings] for each in self._exits))


def walk_compiled(engine: Engine, histories: int, perfect_recall: bool) -> Found:
    walker = Walker(engine, histories, perfect_recall)
    with progress_bar("walking the tree", histories, " histories") as bar:
        for _ in walker.walk():
            bar.update(min(SLICE, histories - bar.n))
    return walker.result()[0]


@compiled
def _walk(
    engine: Record,
    line: Line,
    levels: Array,
    progress: Record,
    found: Found,
    index: Index,
    exits: Exits,
    perfect_recall: bool,
) -> None:
    """Visits the history at `progress.level`, moves to the next one, and so on for a slice."""
    payoffs, one_chapter = blank(PAYOFFS), len(exits.chances) > 0
    for _ in range(SLICE):
        level, position = levels[progress.level], line.positions[progress.level]
        mover, options = rules.to_act(position), level.options
        level.tried = level.first_sequence = options.count = 0
        if mover == GAME_OVER or (one_chapter and line.memories[progress.level].chapter > 0):
            if mover == GAME_OVER:
                rules.returns(engine, position, payoffs.of)
            if one_chapter:
                exits.chances[progress.endings] = level.chance
                exits.public_keys[progress.endings] = public_key(
                    line, progress.level, line.memories[0].log_end
                )
                copy_into(exits.positions[progress.endings], position)
            for player in range(engine.players):
                found.endings[player, progress.endings] = level.sequences.of[player]
                found.payoffs[player, progress.endings] = (
                    level.chance * payoffs.of[player] * (mover == GAME_OVER)
                )
            progress.endings += 1
        else:
            rules.list_options(engine, position, options)
            if mover != CHANCE and options.count > 1:
                _note_state(
                    engine, line, level, progress, found, index, perfect_recall, one_chapter
                )

        while levels[progress.level].tried == levels[progress.level].options.count:
            progress.level -= 1
            if progress.level < 0:
                return
        parent, child = levels[progress.level], levels[progress.level + 1]
        mover = rules.to_act(line.positions[progress.level])
        copy_into(child.sequences, parent.sequences)
        child.chance = parent.chance
        if mover == CHANCE:
            child.chance *= parent.options.chances[parent.tried]
        elif parent.first_sequence:
            child.sequences.of[mover] = parent.first_sequence + parent.tried
        branch(engine, line, progress.level, parent.options.actions[parent.tried])
        parent.tried += 1
        progress.level += 1


@compiled
def _note_state(
    engine: Record,
    line: Line,
    level: Record,
    progress: Record,
    found: Found,
    index: Index,
    perfect_recall: bool,
    one_chapter: bool,
) -> None:
    mover, actions = rules.to_act(line.positions[progress.level]), level.options.count
    key, mask = key_at(engine, line, progress.level, not one_chapter, actions), len(index.slots) - 1
    slot = key >> 1 & mask
    while index.slots[slot] and index.keys[index.slots[slot] - 1] != key:
        slot = (slot + 1) & mask
    if not index.slots[slot]:
        state = progress.states
        index.slots[slot] = progress.states = state + 1
        index.keys[state] = key
        index.first_sequences[state] = progress.sequences.of[mover] + 1
        progress.sequences.of[mover] += actions
        found.keys[state] = key_at(engine, line, progress.level, perfect_recall, actions)
        found.owners[state], found.sizes[state] = mover, actions
        found.parents[state] = level.sequences.of[mover]
    level.first_sequence = index.first_sequences[index.slots[slot] - 1]
