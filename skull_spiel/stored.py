"""Where the classes that stored pickles name are now.

Results and policies are pickled as `skull_spiel.NAME`. Older pickles name the module that a class
was in, and each such module that is gone leads to the same place.
"""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# The classes that are not public, by their modules.
HOMES = {
    "algorithms.bots.basic": ("Mcts", "PolicyAgent", "RandomAgent"),
    "algorithms.per_game.mini_tichu.machines": ("Advice", "Machine", "State", "Tactic"),
    "algorithms.per_game.mini_tichu.study": ("HandStudy",),
    "algorithms.per_game.skull_roses.certificate": ("Certificate",),
    "algorithms.per_game.skull_roses.plans": ("Plan",),
    "algorithms.per_game.skull_roses.policy": ("BeliefPolicy",),
    "algorithms.per_game.truco.match_policy": ("MatchPolicy",),
    "algorithms.per_game.truco.stand_ins": ("StandInPolicy",),
    "algorithms.per_game.truco.strength_policy": ("SolvedPolicy",),
    "algorithms.policies.abstract": ("AbstractPolicy",),
    "algorithms.policies.base": ("ForeignPolicy",),
    "algorithms.policies.foreign": ("InPart",),
    "algorithms.policies.listed": ("ListedPolicy",),
    "algorithms.policies.native": ("NativePolicy",),
    "algorithms.policies.network": ("Layer", "NetworkPolicy", "Perceptron"),
    "algorithms.policies.rows": ("Rows",),
    "algorithms.policies.seating": ("Seating",),
    "algorithms.policies.tabular": ("KeyedPolicy",),
    "algorithms.reporting.tables": ("Table",),
    "algorithms.runtime.abstractions": ("Abstraction",),
    "algorithms.subgames.graft": ("GraftedPolicy",),
    "algorithms.trees.size": ("TreeSize",),
    "api.bots": ("Ismcts",),
    "api.learning.vector_env": ("KeyedBatch",),
    "api.saved_policies": ("SavedPolicy",),
    "checking.report": ("Fault",),
}
RENAMED = {"ActionTable": "Table", "Comparison": "Table", "BorrowedPolicy": "ForeignPolicy"}
GONE = (
    *("algorithms.analysis.estimates", "algorithms.analysis.tree_estimate"),
    *("algorithms.bots.any_game", "algorithms.players.tichu.machines"),
    *("algorithms.players.tichu.study", "algorithms.solvers.belief.certificate"),
    *("algorithms.solvers.belief.plans", "algorithms.solvers.belief.policy"),
    *("algorithms.solvers.openspiel_solvers", "algorithms.solvers.policies"),
    *("algorithms.support.estimates", "algorithms.support.tables", "api.comparison"),
    *("api.matches.series", "display.render", "matches.match_result", "matches.series"),
    *("matches.tournament", "profiles", "solving.evaluate", "solving.lower_bound"),
    *("solving.solution", "api.profiles", "algorithms.trees.size_estimate"),
    *("algorithms.policies.in_part",),
)


def find(name: str) -> type | None:
    name = RENAMED.get(name, name)
    home = next((home for home, names in HOMES.items() if name in names), None)
    return getattr(importlib.import_module(f"{__package__}.{home}"), name) if home else None


class Finder:
    """Python asks it last, so only about modules that no longer exist."""

    def find_spec(self, name: str, *unused: object) -> ModuleSpec | None:
        is_gone = any(f"{__package__}.{old}.".startswith(f"{name}.") for old in GONE)
        return ModuleSpec(name, self, is_package=True) if is_gone else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__.removeprefix(f"{__package__}.") in GONE:
            module.__getattr__ = _class_named  # type: ignore[method-assign]


def _class_named(name: str) -> type:
    if not name[0].isupper():
        raise AttributeError(name)
    return getattr(sys.modules[__package__], name)
