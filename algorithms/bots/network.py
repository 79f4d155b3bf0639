"""The shipped networks, as a bot. `docs/learning.md` has the command that trained each."""

import re
from pathlib import Path

import pyspiel

from skull_spiel.algorithms.bots.any_game import PolicyAgent
from skull_spiel.algorithms.policies.policy_files import shared_policy
from skull_spiel.algorithms.support import compiled_game
from skull_spiel.algorithms.support.game_strings import short_name

FOLDER = Path(__file__).with_name("networks")


class Network(PolicyAgent):
    """Plays a network that was trained by self-play."""

    name = "network"
    games = "truco, mini_tichu, hanafuda, koi_koi, and skull_roses for 3 to 6 players"

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        if not self.fits(game):
            name = short_name(game)
            command = f"skull-spiel solve '{name}' --algorithm ppo --output network.npz"
            remedy = f" Train one with `{command}`, and play it as policy(path=network.npz)."
            raise ValueError(
                f"network was not trained for {name}: it plays {self.games}, with their other "
                f"parameters at the defaults.{remedy * compiled_game.is_ours(game)}"
            )
        super().__init__(game, player, seed, shared_policy(_file_for(game)))

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return compiled_game.is_ours(game) and _file_for(game) in FOLDER.iterdir()


def _file_for(game: pyspiel.Game) -> Path:
    """Such as `skull_roses_players_3.npz`."""
    return FOLDER / f"{'_'.join(re.findall('[a-z0-9]+', short_name(game)))}.npz"
