"""Import paths that released manuals show, or that released pickles name, and where they lead."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Below `skull_spiel`. An old module's names are sought in each of its new homes.
MOVED = {
    "algorithms.analysis.estimates": ["algorithms.support.estimates"],
    "algorithms.analysis.tree_estimate": ["algorithms.trees.size_estimate"],
    "algorithms.players.tichu": [
        "algorithms.per_game.mini_tichu.study",
        "algorithms.per_game.mini_tichu.player",
    ],
    "algorithms.players.tichu.machines": ["algorithms.per_game.mini_tichu.machines"],
    "algorithms.players.tichu.study": ["algorithms.per_game.mini_tichu.study"],
    "algorithms.solvers.belief.certificate": ["algorithms.per_game.skull_roses.certificate"],
    "algorithms.solvers.belief.plans": ["algorithms.per_game.skull_roses.plans"],
    "algorithms.solvers.belief.policy": ["algorithms.per_game.skull_roses.policy"],
    "algorithms.solvers.policies": ["algorithms.policies.tabular"],
    "display.render": ["api.render"],
    "matches.match_result": ["api.matches.match_result"],
    "matches.series": ["api.matches.series"],
    "matches.tournament": ["api.matches.tournament"],
    "profiles": ["api.profiles"],
    "solving.evaluate": ["api.evaluation.exact"],
    "solving.lower_bound": ["api.evaluation.lower_bound"],
    "solving.solution": ["api.solvers.solution"],
}
_PREFIX = "skull_spiel."


class _Finder:
    """Python asks it last, so only about modules that no longer exist."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_old = any(f"{_PREFIX}{old}.".startswith(f"{name}.") for old in MOVED)
        return ModuleSpec(name, self, is_package=True) if is_old else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for home in MOVED.get(module.__name__.removeprefix(_PREFIX), ()):
            names = vars(importlib.import_module(_PREFIX + home))
            vars(module).update({name: names[name] for name in names if name[:2] != "__"})


def install() -> None:
    sys.meta_path.append(_Finder())
