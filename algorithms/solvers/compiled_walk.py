"""Walks one of our games into sequence form, in compiled code and without strings."""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.analysis.tree_size import MAX_DEPTH
from skull_spiel.algorithms.progress import progress_bar
from skull_spiel.algorithms.solvers.line import PAYOFFS, Line, begin, branch, key_at, new_line
from skull_spiel.algorithms.solvers.tree import INDEX, Found
from skull_spiel.games import engine as rules
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import CHANCE, GAME_OVER, Array, Record, new_record, record_type
from skull_spiel.games.engine import Engine
from skull_spiel.games.machine import copy_into, scratch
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


def walk_compiled(engine: Engine, histories: int, perfect_recall: bool) -> Found:
    """Without `perfect_recall`, states are still told apart in full but carry their observation."""
    # A choice has two children or more. Pages that are never written take no memory.
    players, most = engine.definition.players, histories // 2 + 1
    found = Found(
        *(np.empty(most, kind) for kind in (np.int8, np.int64, INDEX, np.int16)),
        *(np.empty((players, histories), kind) for kind in (INDEX, np.float64)),
    )
    keys = found.keys if perfect_recall else np.empty(most, np.int64)
    index = Index(np.zeros(2 << most.bit_length(), INDEX), keys, np.empty(most, INDEX))
    depth = min(engine.record.max_moves + 1, MAX_DEPTH)
    line, levels, progress = new_line(engine, depth), np.zeros(depth, LEVEL), new_record(PROGRESS)
    begin(engine.record, line)
    levels[0]["chance"] = 1
    with progress_bar("walking the tree", histories, " histories") as bar:
        while progress.level >= 0:
            _walk(engine.record, line, levels, progress, found, index, perfect_recall)
            bar.update(min(SLICE, histories - bar.n))
    by_state, by_ending = found[:4], found[4:]
    return Found(
        *(each[: progress.states] for each in by_state),
        *(each[:, : progress.endings] for each in by_ending),
    )


@compiled
def _walk(
    engine: Record,
    line: Line,
    levels: Array,
    progress: Record,
    found: Found,
    index: Index,
    perfect_recall: bool,
) -> None:
    """Visits the history at `progress.level`, moves to the next one, and so on for a slice."""
    payoffs = scratch(PAYOFFS)
    for _ in range(SLICE):
        level, position = levels[progress.level], line.positions[progress.level]
        mover, options = rules.to_act(position), level.options
        level.tried = level.first_sequence = options.count = 0
        if mover == GAME_OVER:
            rules.returns(engine, position, payoffs.of)
            for player in range(engine.players):
                found.endings[player, progress.endings] = level.sequences.of[player]
                found.payoffs[player, progress.endings] = level.chance * payoffs.of[player]
            progress.endings += 1
        else:
            rules.list_options(engine, position, options)
            if mover != CHANCE and options.count > 1:
                _note_state(engine, line, level, progress, found, index, perfect_recall)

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
) -> None:
    mover, actions = rules.to_act(line.positions[progress.level]), level.options.count
    key, mask = key_at(engine, line, progress.level, True, actions), len(index.slots) - 1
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
