"""Mini-Tichu: Urs Hostettler's Tichu, cut down to a poker deck by Vlachou-Konchylaki and Vassos."""

from skull_spiel.games.core.contract import Listing
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.mini_tichu.parameters import MAX_PLAYERS, Parameters

_TINY = Parameters(players=2, ranks=4, suits=2, hand_size=3)
_SMALL = Parameters(players=2, ranks=5, suits=2, hand_size=4)
_MEDIUM = Parameters(players=2, ranks=10, suits=1, hand_size=4)
_TEAMS = Parameters(players=4, ranks=3, suits=3, hand_size=2)

LISTINGS = (
    Listing("mini_tichu", "Mini-Tichu", Parameters(), 2, MAX_PLAYERS),
    Listing("tiny_mini_tichu", "Tiny Mini-Tichu", _TINY, 2, 2),
    Listing("small_mini_tichu", "Small Mini-Tichu", _SMALL, 2, 2),
    Listing("medium_mini_tichu", "Medium Mini-Tichu", _MEDIUM, 2, 2),
    Listing("team_mini_tichu", "Small Mini-Tichu for teams", _TEAMS, 2, MAX_PLAYERS),
)


def define(parameters: Parameters) -> Definition:
    # Imported late, as Numba takes a while to load.
    from skull_spiel.games.mini_tichu import definition

    return definition.define(parameters)
