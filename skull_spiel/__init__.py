"""Five families of games for OpenSpiel. Importing this package registers them."""

import sys

import lazy_loader

from skull_spiel import stored
from skull_spiel.display import ipython
from skull_spiel.openspiel.registration import register_games
from skull_spiel.system.interrupts import interrupt_deferred

# The public names are listed in `__init__.pyi`. Most bring Numba and more with them, so each is
# imported when it is first used.
_public, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


@interrupt_deferred()  # a library whose import was broken off stays broken
def __getattr__(name: str) -> object:
    return stored.find(name) or _public(name)


sys.meta_path.append(stored.Finder())
register_games()
ipython.install()
