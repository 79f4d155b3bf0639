"""Walks one of our games into sequence form, in compiled code and without strings."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.runtime.batch_kernels import Games, copy_from_stack
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.runtime.hash_table import (
    INFOSTATES,
    Table,
    has_room,
    new_table,
    slot_for,
    with_room,
)
from skull_spiel.algorithms.runtime.keys import Key
from skull_spiel.algorithms.runtime.position_stack import (
    PAYOFFS,
    PositionStack,
    begin,
    branch,
    key_at,
    new_stack,
    public_key,
    replay,
)
from skull_spiel.algorithms.trees.arrays import INDEX, Found
from skull_spiel.algorithms.trees.foreign_walk import ImperfectRecallError
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import (
    CHANCE,
    GAME_OVER,
    Array,
    Record,
    new_record,
    record_type,
)
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.words import MAX_PLAYERS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import blank, copy_into

# The walk keeps its options for every level, and no tree that can be walked is this deep.
MAX_DEPTH = 2048
# Ctrl-C is heard between slices of this many histories.
SLICE = 1 << 20
# A visitor is shown at most this many infostates at once.
EXAMPLES = 4096

Visitor: TypeAlias = Callable[[GameBatch, Array], None]

_FORGETS = "the game lacks perfect recall: a player is not told a move of their own"

INFOSTATE = record_type(key=np.int64, first_sequence=INDEX, parent=INDEX)
BY_PLAYER = record_type(of=(np.int64, MAX_PLAYERS))
LEVEL = record_type(
    sequences=BY_PLAYER, chance=np.float64, first_sequence=np.int64, tried=np.int64, options=OPTIONS
)
TRAIL = record_type(level=np.int16, action=np.int16, is_terminal=np.bool_)
PROGRESS = record_type(
    level=np.int64, examples=np.int64, histories=np.int64, terminals=np.int64, sequences=BY_PLAYER
)


class Exits(NamedTuple):
    """By terminal: the key of what everyone saw, and the position after it."""

    public_keys: Array
    positions: Array
    # And by history, in the order of the walk: its level, and the action that led to it.
    trail: Array


class Walker:
    def __init__(
        self,
        engine: Engine,
        histories: int,
        key: Key,
        one_chapter: bool = False,
        visit: Visitor | None = None,
    ) -> None:
        """Whichever key infostates carry, they are told apart in full; but in one chapter, by it.

        `visit` is shown one game in each infostate, in the order in which they are found.
        """
        # A choice has two children or more. Pages that are never written take no memory.
        players, most = engine.definition.players, histories // 2 + 1
        self._engine, self._key = engine, key
        self._found = Found._make(
            [
                *(np.empty(most, kind) for kind in (np.int8, np.int64, INDEX, np.int16)),
                *(np.empty((players, histories), kind) for kind in (INDEX, np.float64)),
                np.empty(histories),
            ]
        )
        self._table = new_table(cells=0, slot=INFOSTATE)
        rows = histories * one_chapter
        # A walk that remembers all goes no further, so it needs only who is to act.
        positions = np.empty(
            (rows, 1 if key.perfect_recall else engine.record.position_size), np.int64
        )
        self._exits = Exits(np.empty(rows, np.int64), positions, np.empty(rows, TRAIL))
        depth = min(engine.record.max_moves + 1, MAX_DEPTH)
        self._stack, self._levels = new_stack(engine, depth), np.zeros(depth, LEVEL)
        self._progress = new_record(PROGRESS)
        self._visit, self._examples = visit, GameBatch(engine, EXAMPLES if visit else 0)

    def reserve_sequences(self, counts: int | Sequence[int]) -> None:
        """Leaves each player's first sequences for the roots, as sequence 0 always is."""
        self._progress.sequences.of[: self._engine.definition.players] = np.subtract(counts, 1)

    def walk(self, position: Array | None = None, sequences: Sequence[int] = ()) -> Iterator[int]:
        """From the start, or from a chapter's first position. It yields its count of histories."""
        begin(self._engine.record, self._stack)
        if position is not None:
            self._stack.positions[0] = position
        return self._walk_on(1.0, sequences)

    def walk_after(self, history: Array, chance: float, sequences: Sequence[int]) -> Iterator[int]:
        replay(self._engine.record, self._stack, history)
        return self._walk_on(chance, sequences)

    def _walk_on(self, chance: float, sequences: Sequence[int]) -> Iterator[int]:
        record, root = self._engine.record, self._levels[0]
        root.sequences.of[: len(sequences)] = sequences
        root.chance, self._progress.level = chance, 0
        while self._progress.level >= 0:
            self._table = with_room(self._table, 1, 0, np.inf) or self._table
            outputs = self._found, self._table, self._exits, self._examples.games
            _walk(record, self._stack, self._levels, self._progress, *outputs, self._key)
            if self._visit and self._progress.examples:
                self._visit(self._examples, self._examples.rows[: self._progress.examples])
                self._progress.examples = 0
            yield int(self._progress.histories)

    def result(self) -> tuple[Found, Exits]:
        infostates, terminals = self._table.counts[INFOSTATES], self._progress.terminals
        by_infostate, by_terminal = self._found[:4], self._found[4:]
        found = Found(
            *(each[:infostates] for each in by_infostate),
            *(each[..., :terminals] for each in by_terminal),
        )
        *exits, trail = self._exits
        return found, Exits._make(
            [*(each[:terminals] for each in exits), trail[: self._progress.histories]]
        )


def walk_compiled(engine: Engine, histories: int, key: Key) -> Found:
    walker = Walker(engine, histories, key)
    with Progress("walking the tree", histories, "histories") as bar:
        for walked in walker.walk():
            bar.done = walked
    return walker.result()[0]


@compiled
def _walk(
    engine: Record,
    stack: PositionStack,
    levels: Array,
    progress: Record,
    found: Found,
    table: Table,
    exits: Exits,
    examples: Games,
    key: Key,
) -> None:
    """Visits the history at `progress.level`, moves to the next one, and so on for a slice."""
    payoffs, one_chapter = blank(PAYOFFS), len(exits.trail) > 0
    for _ in range(SLICE):
        if not has_room(table, 1, 0) or progress.examples == EXAMPLES:
            return
        progress.histories += 1
        level, position = levels[progress.level], stack.positions[progress.level]
        mover, options = dispatch.to_act(position), level.options
        level.tried = level.first_sequence = options.count = 0
        is_later = stack.memories[progress.level].chapter > stack.memories[0].chapter
        is_terminal = mover == GAME_OVER or (one_chapter and is_later)
        if one_chapter:
            _note_exit(stack, levels, progress, exits, is_terminal)
        if is_terminal:
            if mover == GAME_OVER:
                dispatch.returns(engine, position, payoffs.of)
            for player in range(engine.players):
                found.terminals[player, progress.terminals] = level.sequences.of[player]
                found.payoffs[player, progress.terminals] = (
                    level.chance * payoffs.of[player] * (mover == GAME_OVER)
                )
            found.chances[progress.terminals] = level.chance
            progress.terminals += 1
        else:
            dispatch.list_options(engine, position, options)
            if mover != CHANCE and options.count > 1:
                known = table.counts[INFOSTATES]
                _note_infostate(engine, stack, level, progress, found, table, key, one_chapter)
                if len(examples.positions) and table.counts[INFOSTATES] > known:
                    copy_from_stack(stack, progress.level, options, examples, progress.examples)
                    progress.examples += 1

        while levels[progress.level].tried == levels[progress.level].options.count:
            progress.level -= 1
            if progress.level < 0:
                return
        parent, child = levels[progress.level], levels[progress.level + 1]
        mover = dispatch.to_act(stack.positions[progress.level])
        copy_into(child.sequences, parent.sequences)
        child.chance = parent.chance
        if mover == CHANCE:
            child.chance *= parent.options.chances[parent.tried]
        elif parent.first_sequence:
            child.sequences.of[mover] = parent.first_sequence + parent.tried
        branch(engine, stack, progress.level, parent.options.actions[parent.tried])
        parent.tried += 1
        progress.level += 1


@compiled
def _note_exit(
    stack: PositionStack, levels: Array, progress: Record, exits: Exits, is_terminal: bool
) -> None:
    step, parent = exits.trail[progress.histories - 1], levels[max(progress.level - 1, 0)]
    step.level, step.is_terminal = progress.level, is_terminal
    step.action = parent.options.actions[max(parent.tried - 1, 0)]
    if is_terminal:
        since, kept = stack.memories[0].log_end, exits.positions[progress.terminals]
        exits.public_keys[progress.terminals] = public_key(stack, progress.level, since)
        copy_into(kept, stack.positions[progress.level][: len(kept)])


@compiled
def _note_infostate(
    engine: Record,
    stack: PositionStack,
    level: Record,
    progress: Record,
    found: Found,
    table: Table,
    key: Key,
    one_chapter: bool,
) -> None:
    mover, actions = dispatch.to_act(stack.positions[progress.level]), level.options.count
    told_apart = Key(key.perfect_recall or not one_chapter)
    in_full = key_at(engine, stack, progress.level, told_apart, actions)
    slot = table.slots[slot_for(table, in_full)]
    if not slot.key:
        infostate = table.counts[INFOSTATES]
        table.counts[INFOSTATES] += 1
        slot.key, slot.first_sequence = in_full, progress.sequences.of[mover] + 1
        slot.parent = level.sequences.of[mover]
        progress.sequences.of[mover] += actions
        found.keys[infostate] = key_at(engine, stack, progress.level, key, actions)
        found.owners[infostate], found.sizes[infostate] = mover, actions
        found.parents[infostate] = level.sequences.of[mover]
    if slot.parent != level.sequences.of[mover] and told_apart.perfect_recall:
        raise ImperfectRecallError(_FORGETS)
    level.first_sequence = slot.first_sequence
