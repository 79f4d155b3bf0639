"""Counts a huge tree's histories exactly, where few positions stand for all of them."""

import numpy as np

from skull_spiel.algorithms.runtime.hash_table import (
    NOT_FOUND,
    Table,
    find,
    find_or_add,
    has_room,
    new_table,
)
from skull_spiel.algorithms.runtime.keys import extend, seal
from skull_spiel.algorithms.runtime.position_stack import make_child
from skull_spiel.algorithms.trees.compiled_walk import MAX_DEPTH
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import GAME_OVER, Array, Record
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch

# It gives up past so many positions, or moves, which take about a second.
MAX_POSITIONS, MAX_MOVES = 1 << 20, 3_000_000
# A count is so many digits in this base, each of which a float holds exactly.
DIGITS, BASE = 4, 2**40


def count_by_merging(engine: Engine, moves: int = MAX_MOVES) -> int | None:
    depth = min(engine.record.max_moves + 1, MAX_DEPTH)
    positions = np.zeros((depth, engine.record.position_size), np.int64)
    positions[0] = Snapshot.after(engine).position
    known = new_table(2 * MAX_POSITIONS, DIGITS * MAX_POSITIONS)
    untried, starts = np.empty(depth, OPTIONS), np.empty(depth, np.int64)
    if not _count(engine.record, positions, untried, starts, known, min(moves, MAX_MOVES)):
        return None
    return sum(int(digit) * BASE**place for place, digit in enumerate(known.cells[:DIGITS]))


@compiled
def _count(
    engine: Record, positions: Array, untried: Array, starts: Array, known: Table, moves: int
) -> bool:
    """Gives each position the size of its subtree, the start first. False if it gave up."""
    news, level = scratch(NEWS), 0
    starts[level] = _open(engine, positions[level], untried[level], known)
    for _ in range(moves):
        options, own = untried[level], known.cells[starts[level] :]
        if level + 1 == len(positions) or not has_room(known, 1, DIGITS) or own[DIGITS - 1] >= BASE:
            return False
        if options.count == 0:
            if level == 0:
                return True
            level -= 1
            _add(known.cells[starts[level] :], own)
            continue
        options.count -= 1
        make_child(engine, positions, level, options.actions[options.count], news)
        child = positions[level + 1]
        if dispatch.to_act(child) == GAME_OVER:
            own[0] += 1
            continue
        start = find(known, _key(child))
        if start != NOT_FOUND:
            _add(own, known.cells[start:])
        else:
            level += 1
            starts[level] = _open(engine, child, untried[level], known)
    return False


@compiled
def _open(engine: Record, position: Array, options: Record, known: Table) -> int:
    dispatch.list_options(engine, position, options)
    start = find_or_add(known, _key(position), DIGITS // 2)
    known.cells[start] = 1
    return start


@compiled
def _key(position: Array) -> int:
    key = 0
    for word in position:
        key = extend(key + 1, word)
    return seal(key, 0)


@compiled
def _add(total: Array, count: Array) -> None:
    for place in range(DIGITS):
        total[place] += count[place]
        if place + 1 < DIGITS and total[place] >= BASE:
            total[place] -= BASE
            total[place + 1] += 1
