"""`load_policy`, and the bot that plays a file."""

import functools
import os
import tempfile
from pathlib import Path

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.basic import PolicyAgent
from skull_spiel.algorithms.game_access.compiled_game import ByName
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.policies.base import BatchedPolicy, StoredKind
from skull_spiel.algorithms.policies.listed import ListedPolicy
from skull_spiel.algorithms.policies.network import NetworkPolicy
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.storage.files import Saved, read_once
from skull_spiel.algorithms.subgames.graft import GraftedPolicy
from skull_spiel.api.abstractions import StoredAbstractPolicy
from skull_spiel.api.per_game import PER_GAME
from skull_spiel.games.core import registry
from skull_spiel.system.atomic import PathLike


class StoredGraft:
    """Its file holds another, of any kind."""

    FORMAT, VERSION = GraftedPolicy.FORMAT, GraftedPolicy.VERSION

    def read(self, saved: Saved) -> GraftedPolicy:
        with tempfile.TemporaryDirectory() as folder:
            saved.array("stock", np.uint8).tofile(inner := Path(folder, saved.path.name))
            return GraftedPolicy(load_policy(inner, saved.game), Rows.read(saved))


_KINDS: list[StoredKind] = [KeyedPolicy, ListedPolicy, NetworkPolicy, StoredAbstractPolicy()]
_KINDS += [StoredGraft(), *(kind for game in PER_GAME for kind in game.policies)]


def load_policy(path: PathLike, game: GameLike | None = None) -> BatchedPolicy:
    """Reads a policy that `save` wrote.

    Args:
        path: The file.
        game: If given, another game's policy is refused. A game that its string cannot rebuild
            must be given: an EFG or matrix game made in code, or `restricted_nash_response`.

    Returns:
        An OpenSpiel `Policy`, with its game in `.game`.
    """
    versions = {kind.FORMAT: kind.VERSION for kind in _KINDS}
    saved = Saved(path, versions, None if game is None else as_game(game))
    kind = next(kind for kind in _KINDS if saved.format == kind.FORMAT)
    return kind.read(saved).stamped(saved.stamp())


class SavedPolicy(PolicyAgent):
    """Plays a policy that `solve` saved."""

    name = "policy"
    games = "the game that the policy was made for"

    def __init__(self, game: pyspiel.Game, player: int, seed: int, *, path: str = "") -> None:
        if not path:
            raise ValueError("the bot policy needs a file: policy(path=FILE)")
        policy = read_once((path, str(game)), lambda: _current(game, path))
        super().__init__(game, player, seed, policy)


def _current(game: pyspiel.Game, path: str) -> BatchedPolicy:
    """The file is read again only if it has changed."""
    status = os.stat(place := Path(path).expanduser().resolve())
    return _cached(place, ByName(game), (status.st_ino, status.st_mtime_ns, status.st_size))


@functools.lru_cache(maxsize=4)
def _cached(path: Path, named: ByName, stamp: tuple[int, ...]) -> BatchedPolicy:
    return load_for(named.game, path)


def load_for(game: pyspiel.Game, path: PathLike) -> BatchedPolicy:
    """A network may have been trained from another score."""
    is_shipped = game.get_type().short_name in registry.shipped
    return load_policy(path, None if is_shipped else game).for_game(game)
