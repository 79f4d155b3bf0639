"""How many histories a game has: counted, up to a limit."""

import functools
from dataclasses import dataclass

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.compiled_game import ByName, engine_of, is_ours
from skull_spiel.algorithms.game_access.parts import is_compiled_part
from skull_spiel.algorithms.game_access.traversal import walk
from skull_spiel.algorithms.runtime.position_stack import TOO_MANY_MOVES, make_child
from skull_spiel.algorithms.trees.size_estimate import estimate_histories
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import GAME_OVER, Array, Record
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import CHAPTER_MARK, NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.failures import RulesError
from skull_spiel.games.jit.intrinsics import copy_into, scratch

# No tree that can be walked is this deep, and the walk keeps its options for every level.
MAX_DEPTH = 2048
# The estimate errs low, so one this many times past a limit is believed.
HOPELESS = 5
# Ctrl-C is heard between slices of this many histories.
SLICE = 1 << 22
COUNT, DEPTH, ROOT = range(3)


def count_information_states(game: pyspiel.Game) -> int:
    """At all players' decisions, forced ones too."""
    decisions = (state for state in walk(game.new_initial_state()) if state.is_player_node())
    return len({(state.current_player(), state.information_state_string()) for state in decisions})


def count_histories(game: pyspiel.Game, limit: int) -> int | None:
    """The exact number of histories, or None if there are more than `limit`."""
    if is_compiled_part(game):
        return game.count_histories(limit)
    if is_ours(game):
        engine = engine_of(game)
        count = count_below(engine, Snapshot.after(engine).position[None], limit)
    else:
        count = sum(1 for _ in zip(range(limit + 1), walk(game.new_initial_state()), strict=False))
    return count if count <= limit else None


def count_below(engine: Engine, roots: Array, limit: int, one_chapter: bool = False) -> int:
    """The histories from these unfinished positions on. It stops soon after `limit`."""
    depth = min(engine.record.max_moves + 1, MAX_DEPTH)
    positions = np.zeros((depth, engine.record.position_size), np.int64)
    untried, cursor = np.empty(depth, OPTIONS), np.array([0, -1, 0])
    while (cursor[DEPTH] >= 0 or cursor[ROOT] < len(roots)) and cursor[COUNT] <= limit:
        _count(engine.record, roots, positions, untried, cursor, limit, one_chapter)
    return int(cursor[COUNT])


@compiled
def _count(
    engine: Record,
    roots: Array,
    positions: Array,
    untried: Array,
    cursor: Array,
    limit: int,
    one_chapter: bool,
) -> None:
    """Counts on from the cursor, for one slice."""
    news = scratch(NEWS)
    count, depth = cursor[COUNT], cursor[DEPTH]
    pause = min(limit, count + SLICE)
    while (depth >= 0 or cursor[ROOT] < len(roots)) and count <= pause:
        options = untried[max(depth, 0)]
        if depth < 0:
            copy_into(positions[0], roots[cursor[ROOT]])
            dispatch.list_options(engine, positions[0], options)
            count, depth, cursor[ROOT] = count + 1, 0, cursor[ROOT] + 1
        elif options.count == 0:
            depth -= 1
        elif depth == engine.max_moves:
            raise RulesError(TOO_MANY_MOVES)
        elif depth + 1 == len(positions):
            count = limit + 1
        else:
            options.count -= 1
            make_child(engine, positions, depth, options.actions[options.count], news)
            child, count = positions[depth + 1], count + 1
            is_last = one_chapter and CHAPTER_MARK in news.entries[: news.count]
            if dispatch.to_act(child) != GAME_OVER and not is_last:
                depth += 1
                dispatch.list_options(engine, child, untried[depth])
    cursor[COUNT], cursor[DEPTH] = count, depth


def histories_within(game: pyspiel.Game, limit: int) -> int | None:
    """Like `count_histories`, but it remembers, and gives up at once on a far larger tree."""
    size = _size_of(ByName(game))
    if size.exact is None and size.more_than < limit and size.estimate <= HOPELESS * limit:
        size.exact, size.more_than = count_histories(game, limit), limit
    return size.exact if size.exact is not None and size.exact <= limit else None


@dataclass
class _Size:
    exact: int | None
    more_than: int
    estimate: int


@functools.lru_cache(maxsize=32)
def _size_of(named: ByName) -> _Size:
    # A tree this small is counted sooner than estimated.
    exact = count_histories(named.game, limits.INSTANT)
    return _Size(exact, limits.INSTANT, exact or estimate_histories(named.game, effort=0.2))
