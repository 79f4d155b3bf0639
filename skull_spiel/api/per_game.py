"""What each game declares that it ships."""

import importlib
import pkgutil

from skull_spiel.algorithms import per_game

PER_GAME: list[per_game.Shipped] = [
    importlib.import_module(f"{per_game.__name__}.{folder.name}.shipped").SHIPPED
    for folder in pkgutil.iter_modules(per_game.__path__)
]
