"""The shipped networks, as a bot. `docs/learning.md` has the command that trained each."""

import functools
from pathlib import Path

import pyspiel

from skull_spiel.algorithms.bots.basic import PolicyAgent
from skull_spiel.algorithms.game_access.compiled_game import ByName, family_of
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.network import NetworkPolicy
from skull_spiel.algorithms.storage.files import Saved
from skull_spiel.games.core import registry

# Each file is named after its game string.
FILES = {path.stem: path for path in sorted(Path(__file__).with_name("networks").glob("*.npz"))}


class Network(PolicyAgent):
    """Plays a network that was trained by self-play."""

    name, rank = "network", 5
    games = ", ".join(FILES)

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        if not self.fits(game):
            name = short_name(game)
            command = f"skull-spiel solve '{name}' --algorithm ppo --output network.npz"
            remedy = f" Train one with `{command}`, and play it as policy(path=network.npz)."
            raise ValueError(
                f"network was not trained for {name}: it plays {self.games}, from any score."
                f"{remedy * bool(family_of(game))}"
            )
        super().__init__(game, player, seed, _network(_trained_for(game), ByName(game)))

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return bool(family_of(game)) and _trained_for(game) in FILES


def _trained_for(game: pyspiel.Game) -> str:
    """The game string, without the parameters that only say where play starts."""
    name, given = game.get_type().short_name, game.get_parameters()
    kept = {each: given[each] for each in given.keys() - registry.listings()[name].start_parameters}
    return short_name(pyspiel.game_parameters_to_string({"name": name, **kept}))


@functools.lru_cache(maxsize=4)
def _network(name: str, named: ByName) -> BatchedPolicy:
    saved = Saved(FILES[name], {NetworkPolicy.FORMAT: NetworkPolicy.VERSION})
    return NetworkPolicy.read(saved).stamped(saved.stamp()).for_game(named.game)
