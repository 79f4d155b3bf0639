"""The games that the shared suites cover: each game in full, and its tiny one."""

from skull_spiel.games.core import registry

TINY = [name for name in registry.listings() if name.startswith("tiny_")]
FULL_SIZE = [name for name in registry.listings() if name == registry.family(name)]
# The suite's other names only set parameters.
NAMES = [name for name in registry.listings() if name in TINY + FULL_SIZE]
MOST_PLAYERS = [
    f"{name}(players={listing.max_players})"
    for name, listing in registry.listings().items()
    if name in FULL_SIZE and listing.max_players != listing.defaults.players
]
ALL_SIZES = NAMES + MOST_PLAYERS
