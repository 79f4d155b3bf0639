"""Gets a game's tree, if it fits in memory."""

import contextlib
import functools
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TypeAlias

import pyspiel

from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.game_access.game_identity import rebuild
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.game_access.parts import PartOfGame, is_compiled_part
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, Key
from skull_spiel.algorithms.trees.arrays import Tree, arrange
from skull_spiel.algorithms.trees.compiled_walk import walk_compiled
from skull_spiel.algorithms.trees.foreign_walk import walk_foreign
from skull_spiel.algorithms.trees.size import estimate_histories, histories_within, roughly
from skull_spiel.games.core import registry
from skull_spiel.system import memory

# The most that the arrays, a solver and its policy take together: 108 bytes with two players.
BYTES_A_HISTORY, BYTES_A_PLAYER = 84, 12
# Other games are walked in Python, which keeps a string and a history for each state.
FOREIGN_BYTES_A_HISTORY = 400

# By game and key.
Trees: TypeAlias = dict[tuple[compiled_game.ByName, Key], Tree]
_large_trees: ContextVar[Trees | None] = ContextVar("large_trees", default=None)


class TooLargeError(ValueError):
    """A tree cannot be walked."""


def too_large(game: pyspiel.Game, method: str, limit: int, instead: str = "") -> TooLargeError:
    """The refusal of a tree with more than `limit` histories."""
    estimate = estimate_histories(game)
    size = f"an estimated {roughly(estimate)}" if estimate > limit else "more"
    return TooLargeError(
        f"{game} is too large for {method}, which can take {roughly(limit)} histories: "
        f"it has {size}. Use {smaller_game(game, limit)}{', or ' * bool(instead)}{instead}."
    )


def smaller_game(game: pyspiel.Game, limit: int) -> str:
    """One of its family that is within the limit: for as many players, if there is one."""
    if isinstance(game, PartOfGame):
        return game.how_to_shorten
    family, listings = compiled_game.family_of(game), registry.listings()
    if (tiny := f"tiny_{family}") in listings:
        caps = [f",{name}=1" for name in vars(listings[tiny].defaults) if name.startswith("max_")]
        teams = [f"team_{family}"] * compiled_game.has_teams(game)
        for string in (
            *teams,
            *(f"{tiny}(players={game.num_players()}{cap})" for cap in ("", *caps)),
            tiny,
        ):
            most = limit if string in teams else min(limit, limits.SMALL)
            if (found := rebuild(string)) and histories_within(found, most):
                return short_name(found)
    return "smaller parameters"


def most_histories(game: pyspiel.Game, most_bytes: int) -> int:
    """The largest tree that these bytes hold."""
    each = BYTES_A_HISTORY + BYTES_A_PLAYER * game.num_players()
    if compiled_game.is_ours(game) or is_compiled_part(game):
        return min(limits.NUMBERED, most_bytes // each)
    return min(limits.FOREIGN_WALK, most_bytes // (each + FOREIGN_BYTES_A_HISTORY))


def whole_tree(
    game: pyspiel.Game,
    method: str,
    instead: str = "",
    memory_mb: float | None = None,
    key: Key = BY_INFORMATION_STATE,
) -> Tree:
    """Or else a refusal, which names the `method` that needs it and what to use `instead`."""
    # Asking for the free memory takes longer than measuring a small game.
    if memory_mb is None and (tree := tree_within(game, limits.SMALL, key)):
        return tree
    limit = most_histories(game, most_bytes := memory.budget(memory_mb))
    if tree := tree_within(game, limit, key):
        return tree
    raise too_large(game, f"{method} in {most_bytes / memory.MEGABYTE:,.0f} MB", limit, instead)


def tree_within(game: pyspiel.Game, limit: int, key: Key = BY_INFORMATION_STATE) -> Tree | None:
    """None if the game has more histories than `limit`."""
    histories = histories_within(game, limit)
    if histories is None:
        return None
    named, trees = compiled_game.ByName(game), _large_trees.get()
    if histories <= limits.KEPT:
        return _kept(named, histories, key)
    if trees is None:
        return _build(named, histories, key)
    if (named, key) not in trees:
        if any(other != named for other, _ in trees):
            trees.clear()
        trees[named, key] = _build(named, histories, key)
    return trees[named, key]


@contextlib.contextmanager
def keeping_trees(trees: Trees) -> Iterator[None]:
    """In the block, the latest game's trees are kept here, however large they are.

    Within another such block, they are kept in that one's.
    """
    outer = _large_trees.get()
    token = _large_trees.set(trees if outer is None else outer)
    try:
        yield
    finally:
        _large_trees.reset(token)


def _build(named: compiled_game.ByName, histories: int, key: Key) -> Tree:
    game = named.game
    if is_compiled_part(game):
        return arrange(game.walk(histories))
    if not (engine := compiled_game.engine_if_ours(game)):
        return arrange(walk_foreign(game, histories))
    # A user's rules may forget to tell a move. Only the walk in Python can say where.
    if histories <= limits.QUICK and game.get_type().short_name not in registry.shipped:
        walk_foreign(game, histories)
    return arrange(walk_compiled(engine, histories, key))


_kept = functools.lru_cache(maxsize=6)(_build)


def can_walk(game: pyspiel.Game, most_bytes: int | None = None) -> bool:
    return histories_within(game, most_histories(game, most_bytes or memory.budget())) is not None
