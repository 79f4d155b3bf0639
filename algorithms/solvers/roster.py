"""The registered solvers, which specs such as `dcfr(alpha=2)` name."""

from skull_spiel.algorithms.support.registry import Registry

SOLVERS = Registry("algorithm", ("game", "seed"))
