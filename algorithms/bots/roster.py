"""The registered bots, which specs such as `alpha_beta(depth=3)` name."""

import pyspiel

from skull_spiel.algorithms.support.registry import Registry

BOTS = Registry("bot", ("game", "player", "seed"), pyspiel.registered_bots())
