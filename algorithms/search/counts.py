"""The brute-force baselines: how many positions lie each number of moves from the start."""

import numpy as np
import pyspiel

from skull_spiel.algorithms.compiled_game import engine_of
from skull_spiel.algorithms.results import require_count
from skull_spiel.algorithms.search.variation import (
    GAMES,
    UNLIMITED,
    BudgetSpent,
    Variation,
    begin,
    is_leaf,
    is_searchable,
    list_moves,
    new_variation,
    visit,
)
from skull_spiel.games import engine as rules
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import GAME_OVER, Array, Record
from skull_spiel.games.machine import copy_into, scratch
from skull_spiel.games.options import OPTIONS
from skull_spiel.games.randomness import new_random
from skull_spiel.games.situation import Situation
from skull_spiel.games.words import NEWS

# Breadth-first search holds two depths at a time.
MAX_LAYER_BYTES = 500_000_000
# Children are made about this many at a time, and Ctrl-C is heard between.
_SLICE = 20_000


def depth_first(game: pyspiel.Game, depth: int | None = None, nodes: int = 10**8) -> list[int]:
    """By depth, from 0. A position counts once for each order of moves that reaches it."""
    start, depth = _start_and_depth(game, depth)
    require_count("nodes", nodes)
    line, counts = new_variation(start.engine, new_random(0)), np.zeros(depth + 1, np.int64)
    begin(line, start.history)
    line.status["horizon"], line.status["budget"] = depth, min(nodes, UNLIMITED)
    try:
        _count(line, 0, counts)
    except BudgetSpent:
        raise ValueError(
            f"{game} has over {nodes:,} nodes to depth {depth}: lower depth, or raise nodes"
        ) from None
    return counts[counts > 0].tolist()


def breadth_first(game: pyspiel.Game, depth: int | None = None) -> list[int]:
    """By depth, from 0. A position counts once, however it is reached."""
    start, depth = _start_and_depth(game, depth)
    layer, counts = [start.position.tobytes()], [1]
    while len(counts) <= depth and (layer := _next_layer(start, layer, len(counts))):
        counts.append(len(layer))
    return counts


def _start_and_depth(game: pyspiel.Game, depth: int | None) -> tuple[Situation, int]:
    if not isinstance(game, pyspiel.Game):
        raise TypeError(f"game must be a pyspiel.Game, not {game!r}")
    if not is_searchable(game):
        raise ValueError(f"positions are counted in {GAMES}, not in {game}")
    longest = game.max_game_length()
    depth = longest if depth is None else depth
    require_count("depth", depth, least=0)
    return Situation.after(engine_of(game)), min(depth, longest)


@compiled
def _count(line: Variation, ply: int, counts: Array) -> None:
    counts[ply] += 1
    if is_leaf(line, ply):
        return
    for move in range(list_moves(line, ply)):
        visit(line, ply, move)
        _count(line, ply + 1, counts)


def _next_layer(start: Situation, layer: list[bytes], depth: int) -> list[bytes]:
    size, most_moves = len(start.position), len(start.engine.definition.action_names)
    batch, limit = _SLICE // most_moves, MAX_LAYER_BYTES // start.position.nbytes
    children = np.empty((_SLICE, size), np.int64)
    found: set[bytes] = set()
    for first in range(0, len(layer), batch):
        parents = np.frombuffer(b"".join(layer[first : first + batch]), np.int64).reshape(-1, size)
        made = _make_children(start.engine.record, parents, children)
        found.update(children[:made].view(f"V{start.position.nbytes}").ravel().tolist())
        if len(found) > limit:
            raise ValueError(
                f"breadth-first search holds at most {limit:,} positions of one depth, "
                f"and depth {depth} has more: lower depth"
            )
    return list(found)


@compiled
def _make_children(engine: Record, parents: Array, children: Array) -> int:
    moves, news, made = scratch(OPTIONS), scratch(NEWS), 0
    for index in range(len(parents)):
        if rules.to_act(parents[index]) != GAME_OVER:
            rules.list_options(engine, parents[index], moves)
            for move in range(moves.count):
                copy_into(children[made], parents[index])
                rules.apply(engine, children[made], moves.actions[move], news)
                made += 1
    return made
