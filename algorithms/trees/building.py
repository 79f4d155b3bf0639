"""Gets a game's tree, if it fits in memory."""

import contextlib
import functools
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TypeAlias

import pyspiel

from skull_spiel.algorithms.support import compiled_game
from skull_spiel.algorithms.trees.arrays import Tree, arrange
from skull_spiel.algorithms.trees.compiled_walk import walk_compiled
from skull_spiel.algorithms.trees.foreign_walk import walk_foreign
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core import registry

# The most that the arrays, a solver and its policy take together: 100 bytes with two players.
BYTES_A_HISTORY, BYTES_A_PLAYER = 76, 12
# Other games are walked in Python, which keeps a string and a history for each state.
FOREIGN_BYTES_A_HISTORY = 400
MAX_FOREIGN_HISTORIES = 20_000_000
# Sequences are numbered in 32 bits.
MAX_HISTORIES = 2**31
# Trees up to this size are kept for the next call.
KEPT_HISTORIES = 3_000_000
# Up to this size, a registered game is also walked in Python, which verifies its perfect recall.
MAX_VERIFIED_HISTORIES = 200_000

# By game, and by whether they are keyed with perfect recall.
Shelf: TypeAlias = dict[tuple[compiled_game.ByName, bool], Tree]
_shelf: ContextVar[Shelf | None] = ContextVar("shelf", default=None)


def most_histories(game: pyspiel.Game, memory: int) -> int:
    """The largest tree that these bytes hold."""
    each = BYTES_A_HISTORY + BYTES_A_PLAYER * game.num_players()
    if compiled_game.is_ours(game):
        return min(MAX_HISTORIES, memory // each)
    return min(MAX_FOREIGN_HISTORIES, memory // (each + FOREIGN_BYTES_A_HISTORY))


def tree_within(game: pyspiel.Game, limit: int, perfect_recall: bool = True) -> Tree | None:
    """None if the game has more histories than `limit`."""
    histories = histories_within(game, limit)
    if histories is None:
        return None
    named, shelf = compiled_game.ByName(game), _shelf.get()
    if histories <= KEPT_HISTORIES:
        return _kept(named, histories, perfect_recall)
    if shelf is None:
        return _build(named, histories, perfect_recall)
    if (named, perfect_recall) not in shelf:
        if any(other != named for other, _ in shelf):
            shelf.clear()
        shelf[named, perfect_recall] = _build(named, histories, perfect_recall)
    return shelf[named, perfect_recall]


@contextlib.contextmanager
def keeping_trees(shelf: Shelf) -> Iterator[None]:
    """In the block, the latest game's trees are kept on the shelf, however large they are."""
    token = _shelf.set(shelf)
    try:
        yield
    finally:
        _shelf.reset(token)


def _build(named: compiled_game.ByName, histories: int, perfect_recall: bool) -> Tree:
    game = named.game
    if not compiled_game.is_ours(game):
        return arrange(walk_foreign(game, histories))
    engine = compiled_game.engine_of(game)
    # The compiled walk trusts that players are told their own moves. A user's rules may forget to.
    if histories <= MAX_VERIFIED_HISTORIES and game.get_type().short_name not in registry.shipped:
        walk_foreign(game, histories)
    return arrange(walk_compiled(engine, histories, perfect_recall))


_kept = functools.lru_cache(maxsize=6)(_build)
