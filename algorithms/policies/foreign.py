"""The door for policies: whatever a user passes is checked and wrapped here, once."""

from collections.abc import Mapping

import pyspiel
from open_spiel.python.policy import UniformRandomPolicy

from skull_spiel.algorithms.game_access.compiled_game import is_ours
from skull_spiel.algorithms.game_access.game_identity import same_game, wraps
from skull_spiel.algorithms.policies.base import AnyPolicy, BatchedPolicy
from skull_spiel.algorithms.policies.rows import TOLERANCE
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.games.jit.fingerprints import PACKAGE


def is_policy(given: object) -> bool:
    return hasattr(given, "action_probabilities") and not isinstance(given, type)


def as_policy(game: pyspiel.Game, policy: AnyPolicy, owner: object = None) -> BatchedPolicy:
    """A C++ policy only points into its solver, so pass that as its `owner`."""
    if not is_policy(policy):
        raise TypeError(f"expected an OpenSpiel Policy, not {type(policy).__name__}")
    if isinstance(policy, BatchedPolicy):
        rebound = policy.for_game(game)
        # A user's subclass with its own `action_probabilities` may play otherwise than it batches.
        if policy.action_probabilities.__module__.startswith(f"{PACKAGE}."):
            return rebound
    elif isinstance(made_for := getattr(policy, "game", None), pyspiel.Game):
        is_wrapped = not is_ours(made_for) and (wraps(game, made_for) or wraps(made_for, game))
        if not (same_game(made_for, game) or is_wrapped):
            raise ValueError(f"this policy was made for {made_for}, not for {game}")
    if type(policy) in (UniformRandomPolicy, pyspiel.UniformPolicy):
        return KeyedPolicy(game)
    return ForeignPolicy(game, policy, owner)


@pickled_by_name
class ForeignPolicy(BatchedPolicy):
    def __init__(self, game: pyspiel.Game, policy: AnyPolicy, owner: object = None) -> None:
        super().__init__(game)
        self.wrapped, self._owner = policy, owner

    def __setstate__(self, state: dict[str, object]) -> None:
        """Stored pickles may have the policy as `_average`."""
        vars(self).update({"wrapped": state.get("_average"), **state})

    def at_state(self, state: pyspiel.State) -> list[float]:
        return checked_answer(self.wrapped.action_probabilities(state), state)


def checked_answer(answer: Mapping[int, float], state: pyspiel.State) -> list[float]:
    """The probability of each legal action, in their order."""
    legal = state.legal_actions()
    for action in answer.keys() - legal:
        if answer[action] != 0:
            raise ValueError(
                f"the policy gives {answer[action]} to the action {action!r}, which is illegal "
                f"in the state after {state.history()}; the legal actions are {legal}"
            )
    chances = [float(answer.get(action, 0)) for action in legal]
    if not (abs(sum(chances) - 1) < TOLERANCE and min(chances) >= 0):
        raise ValueError(
            f"the policy's probabilities for the legal actions {legal} must sum "
            f"to 1, but after {state.history()} it gave {dict(answer)}"
        )
    return chances
