"""What a game is written with, and the engine that runs any game so written.

`__init__.pyi` lists the names for a game of your own. Each is imported when it is first used, as
most bring Numba with them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
