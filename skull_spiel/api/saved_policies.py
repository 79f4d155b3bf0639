"""`load_policy`."""

from open_spiel.python.policy import Policy

from skull_spiel.algorithms.policies.policy_files import read_policy
from skull_spiel.algorithms.support import files
from skull_spiel.algorithms.support.game_strings import GameLike, as_game
from skull_spiel.api import shipped  # noqa: F401 (it registers the kinds of file)


def load_policy(path: files.PathLike, game: GameLike | None = None) -> Policy:
    """Reads a policy that `save` wrote.

    Args:
        path: The file.
        game: If given, another game's policy is refused. A game that its string cannot rebuild
            must be given: an EFG or matrix game made in code, or `restricted_nash_response`.

    Returns:
        An OpenSpiel `Policy`, with its game in `.game`.
    """
    return read_policy(path, None if game is None else as_game(game))
