"""`make_bot`."""

import pyspiel

from skull_spiel.algorithms.players.entrants import Entrant, seat
from skull_spiel.loading import GameLike, as_game


def make_bot(spec: Entrant, game: GameLike, player: int, seed: int = 0) -> pyspiel.Bot:
    """A bot for one seat, from a spec such as `"alpha_beta(depth=3)"`, or from a `Policy`."""
    return seat(spec, as_game(game), player, seed)
