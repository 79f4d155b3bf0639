"""Who sits where in `play`."""

from collections.abc import Sequence
from typing import TypeAlias

import pyspiel

from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.support.results import as_seat
from skull_spiel.api.bots import first_to_play
from skull_spiel.api.narrate import hides_nothing

Seat: TypeAlias = Entrant | pyspiel.Bot | None
Bots: TypeAlias = Seat | Sequence[Seat]

HUMAN = "human"
# Where two of these play the same game, the first is the stronger. None looks at hidden cards.
STRONGEST_FIRST = ("skull_equilibrium", "network_search", "alpha_beta", "ismcts")


def strongest_bot(game: pyspiel.Game) -> str:
    # OpenSpiel's MCTS would see hidden cards.
    return first_to_play(game, [*STRONGEST_FIRST, *["mcts"] * hides_nothing(game), "random"])


def seating(game: pyspiel.Game, bots: Bots, player: int) -> list[Seat]:
    """An entrant for each seat, with None for a person."""
    seats = game.num_players()
    player = as_seat(player, seats)
    if bots is None:
        bots = strongest_bot(game)
    given = list(bots) if isinstance(bots, Sequence) and not isinstance(bots, str) else [bots]
    given = [
        None if isinstance(each, str) and each.strip().lower() == HUMAN else each for each in given
    ]
    if len(given) == 1:
        given *= seats - 1
    if len(given) == seats - 1:
        given.insert(player, None)
    if len(given) != seats:
        raise ValueError(
            f"give one bot, {seats - 1} opponents or all {seats} seats, not {len(given)}"
        )
    return given
