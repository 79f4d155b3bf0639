"""Which solver a call asks for: its spec, read and completed, or else the default."""

import pyspiel

from skull_spiel.algorithms.arguments.checks import install_command, require_positive
from skull_spiel.algorithms.game_access.compiled_game import engine_if_ours
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.game_access.parts import PartOfGame
from skull_spiel.algorithms.learning.options import has_torch, with_gpu_defaults
from skull_spiel.algorithms.runtime.abstractions import Abstraction
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE
from skull_spiel.algorithms.solvers.algorithm import Algorithm, takes_key
from skull_spiel.algorithms.solvers.mccfr import ExternalMccfr
from skull_spiel.algorithms.solvers.tree_solver import sampler_for
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.abstractions import default_abstraction, key_named
from skull_spiel.api.shipped import SOLVERS, solvable
from skull_spiel.api.solvers.ppo import ppo
from skull_spiel.system import memory


def choose(
    game: pyspiel.Game, spec: str | None, key: str | None = None, memory_mb: float | None = None
) -> Algorithm:
    """`key` and `memory_mb` may come as arguments or in the spec."""
    if memory_mb is not None:
        require_positive("memory_mb", memory_mb)
    chosen = None if key is None else _as_option(key)
    name, given = SOLVERS.read(_default(game, chosen, memory_mb) if spec is None else spec)
    defaults = SOLVERS.options(name)
    given = with_gpu_defaults(given) if SOLVERS[name] is ppo else given
    if not takes_key(defaults):
        if chosen is not None and chosen != BY_INFORMATION_STATE.name:
            others = "" if engine_if_ours(game) else "; ours take only our own games"
            takers = " or ".join(each for each in SOLVERS if takes_key(SOLVERS.options(each)))
            raise ValueError(f"key={key_named(chosen).name!r} needs {takers}, not {name}{others}")
        chosen = None
    elif "key" in given:
        given["key"] = _as_option(given["key"])
    for option, value in ("key", chosen), ("memory_mb", memory_mb):
        if value is not None and option in defaults and given.setdefault(option, value) != value:
            raise ValueError(f"{option} is given twice: as {value!r}, and in {spec}")
    if (memory_mb := given.get("memory_mb", memory_mb)) is not None:
        require_positive("memory_mb", memory_mb)
    return Algorithm(name, SOLVERS[name], defaults, defaults | given, memory_mb)


def _as_option(name: str) -> str | Abstraction:
    """An abstraction goes whole, as a worker has not seen it registered."""
    key = key_named(name)
    return key if isinstance(key, Abstraction) else key.name


def _default(game: pyspiel.Game, key: str | Abstraction | None, memory_mb: float | None) -> str:
    """A sampler's table is far from an equilibrium in a large game, so it must be asked for."""
    limit = building.most_histories(game, memory.budget(memory_mb))
    # For a subgame, that solver's own refusal says best what to do.
    if key in (None, BY_INFORMATION_STATE.name) and (
        isinstance(game, PartOfGame) or histories_within(game, limit)
    ):
        return "cfr_plus"
    engine = engine_if_ours(game)
    if isinstance(key, Abstraction) and engine:
        is_short = not engine.definition.secrets_outlive_chapters
        return ExternalMccfr.name if is_short else sampler_for(game)
    if key is not None:
        return sampler_for(game)
    if (solved := solvable(game)) and solved.default:
        return solved.default
    if abstraction := default_abstraction(game):
        return f"{ExternalMccfr.name}(key={abstraction})"
    if engine and has_torch():
        return "ppo"
    network = f"for ppo, which trains a network, {install_command('learn')}; or " * bool(engine)
    exact = f"{solved.solver} takes long" if solved else "no exact solver covers it"
    raise ValueError(
        f"{short_name(game)} is too large for cfr_plus, and {exact}. Use "
        f"{building.smaller_game(game, limit)}; or {network}name the algorithm "
        f"{sampler_for(game)}, whose policy may be no better than random play"
    )
