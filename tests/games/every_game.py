"""The games that the shared suites cover: all that are registered."""

from skull_spiel.games.core import registry

NAMES = list(registry.listings())
TINY = [name for name in NAMES if name.startswith("tiny_")]
FULL_SIZE = [name for name in NAMES if name not in TINY]
MOST_PLAYERS = [
    f"{name}(players={listing.max_players})"
    for name, listing in registry.listings().items()
    if name in FULL_SIZE and listing.max_players != listing.defaults.players
]
ALL_SIZES = NAMES + MOST_PLAYERS
