"""`load_policy`."""

from open_spiel.python.policy import Policy

from skull_spiel.algorithms.policies.policy_files import read_policy
from skull_spiel.algorithms.support import files
from skull_spiel.api.loading import GameLike, as_game


def load_policy(path: files.PathLike, game: GameLike | None = None) -> Policy:
    """A saved policy, with its game in `.game`. Given a game, it refuses another game's policy."""
    return read_policy(path, None if game is None else as_game(game))
