"""The brute-force baselines: how many positions lie each number of moves from the start."""

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.game_access.compiled_game import engine_of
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
from skull_spiel.algorithms.trees.enumerator import CompiledEnumerator
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.jit.compiling import compiled

# Breadth-first search holds two depths at a time.
MAX_LAYER_BYTES = 500_000_000


def depth_first(game: pyspiel.Game, depth: int | None = None, nodes: int = 10**8) -> list[int]:
    """By depth, from 0. A position counts once for each order of moves that reaches it."""
    start, depth = _start_and_depth(game, depth)
    nodes = as_count("nodes", nodes)
    variation, counts = new_variation(start.engine), np.zeros(depth + 1, np.int64)
    begin(variation, start.history, new_random(0))
    variation.status["horizon"], variation.status["budget"] = depth, min(nodes, UNLIMITED)
    try:
        _count(variation, 0, counts)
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


def _start_and_depth(game: pyspiel.Game, depth: int | None) -> tuple[Snapshot, int]:
    if not isinstance(game, pyspiel.Game):
        raise TypeError(f"game must be a pyspiel.Game, not {game!r}")
    if not is_searchable(game):
        raise ValueError(f"positions are counted in {GAMES}, not in {game}")
    longest = game.max_game_length()
    depth = longest if depth is None else depth
    depth = as_count("depth", depth, least=0)
    return Snapshot.after(engine_of(game)), min(depth, longest)


@compiled
def _count(variation: Variation, ply: int, counts: Array) -> None:
    counts[ply] += 1
    if is_leaf(variation, ply):
        return
    for move in range(list_moves(variation, ply)):
        visit(variation, ply, move)
        _count(variation, ply + 1, counts)


def _next_layer(start: Snapshot, layer: list[bytes], depth: int) -> list[bytes]:
    parents = np.frombuffer(bytearray().join(layer), np.int64).reshape(len(layer), -1)
    found, limit = set[bytes](), MAX_LAYER_BYTES // start.position.nbytes
    for children in CompiledEnumerator(start.engine, parents).children():
        found.update(children.view(f"V{start.position.nbytes}").ravel().tolist())
        if len(found) > limit:
            raise ValueError(
                f"breadth-first search holds at most {limit:,} positions of one depth, "
                f"and depth {depth} has more: lower depth"
            )
    return list(found)
