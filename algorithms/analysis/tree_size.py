"""How many histories a game has: counted, up to a limit."""

from collections.abc import Iterator

import numpy as np
import pyspiel

from skull_spiel.algorithms.analysis.tree_estimate import estimate_histories
from skull_spiel.algorithms.compiled_game import engine_of, is_ours
from skull_spiel.games import engine as rules
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import GAME_OVER, Array, Record
from skull_spiel.games.machine import copy_into, scratch
from skull_spiel.games.options import OPTIONS
from skull_spiel.games.words import NEWS

# No tree that can be walked is this deep, and the walk keeps its options for every level.
MAX_DEPTH = 2048
# An unbiased estimate is this many times too high at most once in as many tries.
HOPELESS = 10_000


def walk(state: pyspiel.State) -> Iterator[pyspiel.State]:
    """Every history from this one on, parents first."""
    waiting = [iter([state])]
    while waiting:
        if (node := next(waiting[-1], None)) is None:
            waiting.pop()
        else:
            yield node
            waiting.append(map(node.child, node.legal_actions()))


def count_histories(game: pyspiel.Game, limit: int) -> int | None:
    """The exact number of histories, or None if there are more than `limit`."""
    if is_ours(game):
        engine = engine_of(game)
        depth = min(engine.record.max_moves + 1, MAX_DEPTH)
        positions = np.zeros((depth, engine.record.position_size), np.int64)
        count = _count(engine.record, positions, np.empty(depth, OPTIONS), limit)
    else:
        count = sum(1 for _ in zip(range(limit + 1), walk(game.new_initial_state()), strict=False))
    return count if count <= limit else None


@compiled
def _count(engine: Record, positions: Array, untried: Array, limit: int) -> int:
    news = scratch(NEWS)
    rules.start(engine, positions[0], news)
    rules.list_options(engine, positions[0], untried[0])
    count, depth = 1, 0
    while depth >= 0 and count <= limit:
        options = untried[depth]
        if options.count == 0:
            depth -= 1
            continue
        if depth + 1 == len(positions):
            return limit + 1
        options.count -= 1
        child = positions[depth + 1]
        copy_into(child, positions[depth])
        rules.apply(engine, child, options.actions[options.count], news)
        count += 1
        if rules.to_act(child) != GAME_OVER:
            depth += 1
            rules.list_options(engine, child, untried[depth])
    return count


def histories_within(game: pyspiel.Game, limit: int) -> int | None:
    """Like `count_histories`, but gives up at once on a tree that is plainly far larger."""
    if estimate_histories(game, effort=0.02) > HOPELESS * limit:
        return None
    return count_histories(game, limit)
