"""Which solver a call asks for: its spec, read and completed."""

from dataclasses import dataclass
from typing import Any

import pyspiel

from skull_spiel.algorithms.runtime.keys import KEYS
from skull_spiel.algorithms.solvers.solver import sampler_for
from skull_spiel.algorithms.support import compiled_game, memory
from skull_spiel.algorithms.support.registry import Factory
from skull_spiel.algorithms.support.results import require_positive
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.shipped import SOLVERS
from skull_spiel.games.core.contract import require_choice

# These options say where a solver runs, and not what it computes.
RESOURCES = ("memory_mb", "device", "threads")
INFORMATION_STATE, OBSERVATION = KEYS


@dataclass(frozen=True)
class Choice:
    """It needs no registry, so it also works in a process that never saw the name."""

    name: str
    factory: Factory
    # Every option of the factory: its default, and the value that it gets.
    defaults: dict[str, Any]
    options: dict[str, Any]
    memory_mb: float | None

    @property
    def key(self) -> str:
        return self.options["key"] if self.defaults.get("key") in KEYS else INFORMATION_STATE

    @property
    def spec(self) -> str:
        """One spelling for each solver, without its defaults, its resources and its key."""
        left_out = (*RESOURCES, "key") if self.defaults.get("key") in KEYS else RESOURCES
        settings = [
            f"{option}={_written(value)}"
            for option, value in self.options.items()
            if option not in left_out and value != self.defaults[option]
        ]
        return f"{self.name}({','.join(settings)})" if settings else self.name

    @property
    def is_deterministic(self) -> bool:
        return bool(getattr(self.factory, "is_deterministic", False))

    def make(self, game: pyspiel.Game, seed: int) -> Any:
        return self.factory(game, seed, **self.options)


def choose(
    game: pyspiel.Game,
    spec: str | None,
    key: str | None = None,
    memory_mb: float | None = None,
) -> Choice:
    """`key` and `memory_mb` may come as arguments or in the spec. With no spec, one that fits."""
    if key is not None:
        require_choice("key", key, KEYS)
    if spec is None:
        limit = building.most_histories(game, memory.budget(memory_mb))
        fits = key != OBSERVATION and histories_within(game, limit) is not None
        spec = "cfr_plus" if fits else sampler_for(game)
        # In a game too large to walk, a whole information state hardly ever comes up twice.
        key = key or (OBSERVATION if _takes_key(spec) else None)
    name, given = SOLVERS.read(spec)
    if key == OBSERVATION and not _takes_key(name):
        others = "" if compiled_game.is_ours(game) else "; ours take only our own games"
        takers = " or ".join(filter(_takes_key, SOLVERS))
        raise ValueError(f"key='observation' needs {takers}, not {name}{others}")
    defaults = SOLVERS.options(name)
    for option, value in (("key", key if _takes_key(name) else None), ("memory_mb", memory_mb)):
        if value is not None and option in defaults and given.setdefault(option, value) != value:
            raise ValueError(f"{option} is given twice: as {value!r}, and in {spec}")
    memory_mb = given.get("memory_mb", memory_mb)
    if memory_mb is not None:
        require_positive("memory_mb", memory_mb)
    return Choice(name, SOLVERS[name], defaults, defaults | given, memory_mb)


def _takes_key(name: str) -> bool:
    return SOLVERS.options(name).get("key") in KEYS


def _written(value: object) -> str:
    if isinstance(value, str):
        return value if value.isidentifier() else f'"{value}"'
    return str(value).lower()
