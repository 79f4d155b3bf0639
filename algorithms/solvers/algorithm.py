"""A solver's factory with all its options, as a spec names it."""

from collections.abc import Callable
from dataclasses import dataclass

import pyspiel

from skull_spiel.algorithms.arguments.specs import Options
from skull_spiel.algorithms.runtime.abstractions import Abstraction, AnyKey, as_key
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, KEYS
from skull_spiel.algorithms.solvers.foreign import ForeignSolver
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.games.jit.cache import digest
from skull_spiel.games.jit.fingerprints import PACKAGE, Fingerprint, fingerprint

# These options say where a solver runs, and not what it computes.
RESOURCES = ("memory_mb", "device", "threads")


def takes_key(defaults: Options) -> bool:
    return str(defaults.get("key")) in KEYS


@dataclass(frozen=True)
class Algorithm:
    """It needs no registry, so it also works in a process that never saw the name."""

    name: str
    factory: Callable[..., object]
    # Every option of the factory: its default, and the value that it gets.
    defaults: Options
    options: Options
    memory_mb: float | None

    @property
    def key(self) -> AnyKey:
        return as_key(self.options["key"]) if takes_key(self.defaults) else BY_INFORMATION_STATE

    @property
    def spec(self) -> str:
        """One spelling for each solver, without its defaults, its resources and its key."""
        left_out = (*RESOURCES, "key") if takes_key(self.defaults) else RESOURCES
        settings = [
            f"{option}={_written(value)}"
            for option, value in self.options.items()
            if option not in left_out and value != self.defaults[option]
        ]
        return f"{self.name}({','.join(settings)})" if settings else self.name

    @property
    def is_deterministic(self) -> bool:
        return bool(getattr(self.factory, "is_deterministic", False))

    def code(self) -> Fingerprint | None:
        """That of a user's solver, as it is now, and of their abstraction."""
        is_ours = getattr(self.factory, "__module__", "").startswith(f"{PACKAGE}.")
        own = None if is_ours else fingerprint(self.factory)
        keyed = self.key.code if isinstance(self.key, Abstraction) else None
        if own and keyed:
            return Fingerprint(
                digest(own.digest, keyed.digest), own.is_whole and keyed.is_whole, set()
            )
        return own or keyed

    def make(self, game: pyspiel.Game, seed: int) -> Solver:
        solver = self.factory(game, seed, **self.options)
        return solver if isinstance(solver, Solver) else ForeignSolver(game, solver)


def _written(value: object) -> str:
    if isinstance(value, str):
        return value if value.isidentifier() else f'"{value}"'
    return str(value).lower()
