"""The door for policies: whatever a user passes is checked and wrapped here, once."""

import functools
from collections.abc import Collection, Sequence

import numpy as np
import pyspiel
from open_spiel.python.policy import UniformRandomPolicy

from skull_spiel.algorithms.game_access.compiled_game import is_ours
from skull_spiel.algorithms.game_access.game_identity import require_made_for, wraps
from skull_spiel.algorithms.game_access.parts import PartOfGame, nesting
from skull_spiel.algorithms.policies.base import AnyPolicy, BatchedPolicy, ForeignPolicy
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.system import memory

# It never opts out.
_ENTERS = [1.0, 0.0]


def is_policy(given: object) -> bool:
    return hasattr(given, "action_probabilities") and not isinstance(given, type)


def as_policy(game: pyspiel.Game, policy: AnyPolicy, owner: object = None) -> BatchedPolicy:
    """A C++ policy only points into its solver, so pass that as its `owner`."""
    if not is_policy(policy):
        remedy = "; table_policy makes one of a dict" * isinstance(policy, dict)
        raise TypeError(f"expected an OpenSpiel Policy, not {type(policy).__name__}{remedy}")
    made_for = getattr(policy, "game", None)
    if made_for and nesting(game) > nesting(made_for):
        return InPart(game, as_policy(game.whole, policy, owner))
    if isinstance(policy, BatchedPolicy):
        rebound = policy.for_game(game)
        if not policy.is_overridden:
            return rebound
    elif isinstance(made_for, pyspiel.Game):
        is_wrapped = not is_ours(made_for) and (wraps(game, made_for) or wraps(made_for, game))
        if not is_wrapped:
            require_made_for(made_for, game)
    if type(policy) in (UniformRandomPolicy, pyspiel.UniformPolicy):
        return KeyedPolicy(game)
    return ForeignPolicy(game, policy, owner)


class InPart(BatchedPolicy):
    def __init__(self, game: PartOfGame, whole: BatchedPolicy) -> None:
        super().__init__(game)
        self._whole = whole

    def at_state(self, state: pyspiel.State) -> Sequence[float]:
        return _ENTERS if state.is_offer else self._whole.checked_at(state.inner)

    def tabulate(self, players: Collection[int] | None = None) -> Rows:
        game = self.game
        histories = histories_within(game, building.most_histories(game, memory.budget()))
        if not (histories and game.is_compiled and self._whole.is_quick):
            return super().tabulate(players)
        rows = self._whole.rows_by_visit(functools.partial(game.walk, histories), players)
        offers = np.full(len(game.offer_keys), len(rows.probabilities))
        return Rows.sorted(*map(np.append, rows, (game.offer_keys, offers, _ENTERS)))
