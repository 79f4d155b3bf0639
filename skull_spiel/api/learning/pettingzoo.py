"""`pettingzoo_env`."""

from typing import TYPE_CHECKING

from skull_spiel.algorithms.arguments.checks import install_command
from skull_spiel.algorithms.game_access import requirements
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.policies.tensor import read_view

if TYPE_CHECKING:
    from pettingzoo import AECEnv


def pettingzoo_env(
    game: GameLike, view: str = "observation", *, render_mode: str | None = None
) -> "AECEnv":
    """One game as a PettingZoo environment. It needs the extra `pettingzoo`.

    Args:
        game: Any sequential game, or its game string.
        view: `"observation"`, `"information_state"` or, for our games, `"position"`.
        render_mode: `"ansi"` makes `render()` return the state as text, hidden cards included.

    Returns:
        An `AECEnv` whose agents are `player_0`, `player_1` and so on. An observation is a dict of
        `observation` and `action_mask`. Chance is played inside, from `reset`'s seed. A game that
        chance ends before anyone acts is dealt again.
    """
    game = as_game(game)
    requirements.require_playable(game)
    try:
        from skull_spiel.api.learning.aec_env import AecEnv
    except ImportError as error:
        raise ImportError(
            f"pettingzoo_env needs PettingZoo: {install_command('pettingzoo')}"
        ) from error
    return AecEnv(game, read_view(game, view), render_mode)
