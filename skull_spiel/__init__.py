"""Five families of games for OpenSpiel. Importing this package registers them."""

import lazy_loader

from skull_spiel import moved
from skull_spiel.display import ipython
from skull_spiel.games.jit.interrupts import interrupt_deferred
from skull_spiel.openspiel.registration import register_games

# The public names are listed in `__init__.pyi`. Most bring Numba and more with them, so each is
# imported when it is first used.
_find, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# A library whose import was broken off stays broken.
__getattr__ = interrupt_deferred()(_find)

moved.install()
register_games()
ipython.install()
