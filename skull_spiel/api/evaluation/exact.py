"""Exact figures for any policy, on OpenSpiel's scale."""

from dataclasses import dataclass
from typing import Any

import pyspiel
from open_spiel.python import policy as python_policies

from skull_spiel.algorithms.evaluation import best_response as exact
from skull_spiel.algorithms.per_game.skull_roses.policy import BeliefPolicy, certify_short_memory
from skull_spiel.algorithms.per_game.skull_roses.rounds import is_covered
from skull_spiel.algorithms.policies import tabular
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.solvers.solver import too_large
from skull_spiel.algorithms.support import compiled_game, memory
from skull_spiel.algorithms.support.estimates import Estimate
from skull_spiel.algorithms.support.results import as_seat
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.arrays import Tree
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.loading import GameLike, as_game
from skull_spiel.games.core.contract import Array

# A tree this small is walked even where a certificate would do, as that is always exact.
WALKED_FIRST = 100_000


@dataclass(frozen=True)
class BestResponse:
    # The responder's choices. Other players follow the policy that it answers.
    policy: KeyedPolicy
    value: float


def exploitability(game: GameLike, policy: Any) -> float:
    """What a player gains by deviating alone and as well as possible, on average over players.

    Two-player Skull & Roses is too large to walk. There, a policy keyed by observation or solved
    by `belief` gets the upper bound from `certificate`.
    """
    game = as_game(game)
    if is_certified(game, policy):
        return certificate(game, policy).high
    return exact.measure(*_on_tree(game, policy)).exploitability


def certificate(game: GameLike, policy: Any) -> Estimate:
    """Proven bounds on the exploitability of a two-player Skull & Roses policy, round by round."""
    game = as_game(game)
    tabular.require_policy_for(game, policy)
    if isinstance(policy, BeliefPolicy):
        return policy.certificate.exploitability
    forgetful = _with_short_memory(game, policy)
    if forgetful is None:
        raise ValueError("a certificate needs a policy keyed by observation, or solved by belief")
    return certify_short_memory(forgetful).exploitability


def is_certified(game: pyspiel.Game, policy: Any) -> bool:
    """Whether `exploitability` goes round by round."""
    fits = isinstance(policy, BeliefPolicy) or _with_short_memory(game, policy) is not None
    return fits and is_covered(game) and histories_within(game, WALKED_FIRST) is None


def _with_short_memory(game: pyspiel.Game, policy: Any) -> KeyedPolicy | None:
    keyed = as_keyed(game, policy)
    return None if keyed is None or (keyed.perfect_recall and len(keyed.rows.keys)) else keyed


def nash_conv(game: GameLike, policy: Any) -> float:
    """The same gains, summed."""
    game = as_game(game)
    return exploitability(game, policy) * game.num_players()


def best_response(game: GameLike, policy: Any, player: int) -> BestResponse:
    """One player's best answer to everyone else following the policy."""
    game = as_game(game)
    player = as_seat(player, game.num_players())
    strategy = _on_tree(game, policy)[1]
    # The answer may use all that the player remembers, whatever the policy is keyed by.
    tree = _tree(game, perfect_recall=True)
    answer, value = exact.respond(tree, strategy, player)
    return BestResponse(KeyedPolicy(game, exact.rows_of(tree, answer)), value)


def _on_tree(game: pyspiel.Game, policy: Any) -> tuple[Tree, Array]:
    compiled_game.require_solvable(game)
    tabular.require_policy_for(game, policy)
    keyed = as_keyed(game, policy)
    tree = _tree(game, keyed is None or keyed.perfect_recall)
    return tree, exact.strategy_of(tree, (keyed or tabular.tabulate(game, policy)).rows)


def as_keyed(game: pyspiel.Game, policy: Any) -> KeyedPolicy | None:
    """The policy in our arrays, if that takes no walk. A subclass may play otherwise."""
    if type(policy) in (python_policies.UniformRandomPolicy, pyspiel.UniformPolicy):
        return KeyedPolicy(game)
    return policy if type(policy) is KeyedPolicy else None


def _tree(game: pyspiel.Game, perfect_recall: bool) -> Tree:
    # Asking for the free memory takes longer than measuring a small game.
    tree = building.tree_within(game, building.KEPT_HISTORIES, perfect_recall)
    if tree is None:
        limit = building.most_histories(game, memory.default_budget())
        tree = building.tree_within(game, limit, perfect_recall)
        if tree is None:
            raise too_large(game, "an exact figure", limit, "exploitability_lower_bound")
    return tree
