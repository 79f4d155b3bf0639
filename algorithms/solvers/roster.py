"""The registered solvers, which specs such as `dcfr(alpha=2)` name."""

from skull_spiel.algorithms.support.registry import Factory, Registry

SOLVERS = Registry("algorithm", ("game", "seed"))


def deterministic(factory: Factory) -> Factory:
    """Marks a solver that ignores its seed, so that an experiment runs it only once."""
    factory.is_deterministic = True  # type: ignore[attr-defined]
    return factory
