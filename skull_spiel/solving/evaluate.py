"""Exact figures for any policy, on OpenSpiel's scale."""

from dataclasses import dataclass
from typing import Any

import pyspiel
from open_spiel.python import policy as python_policies

from skull_spiel.algorithms import compiled_game, memory
from skull_spiel.algorithms.results import require_count
from skull_spiel.algorithms.solvers import best_response as exact
from skull_spiel.algorithms.solvers import policies, trees
from skull_spiel.algorithms.solvers.policies import KeyedPolicy
from skull_spiel.algorithms.solvers.solver import Measurement, too_large
from skull_spiel.algorithms.solvers.tree import Tree
from skull_spiel.games.contract import Array, require_range
from skull_spiel.loading import GameLike, as_game


@dataclass(frozen=True)
class BestResponse:
    # The responder's choices. Other players follow the policy that it answers.
    policy: KeyedPolicy
    value: float


def exploitability(game: GameLike, policy: Any) -> float:
    """What a player gains by deviating alone and as well as possible, on average over players."""
    return measure(as_game(game), policy).exploitability


def nash_conv(game: GameLike, policy: Any) -> float:
    """The same gains, summed."""
    game = as_game(game)
    return exploitability(game, policy) * game.num_players()


def best_response(game: GameLike, policy: Any, player: int) -> BestResponse:
    """One player's best answer to everyone else following the policy."""
    game = as_game(game)
    require_count("player", player, least=0)
    require_range("player", player, 0, game.num_players() - 1)
    strategy = _on_tree(game, policy)[1]
    # The answer may use all that the player remembers, whatever the policy is keyed by.
    tree = _tree(game, perfect_recall=True)
    answer, value = exact.respond(tree, strategy, player)
    return BestResponse(KeyedPolicy(game, exact.rows_of(tree, answer)), value)


def measure(game: pyspiel.Game, policy: Any) -> Measurement:
    return exact.measure(*_on_tree(game, policy))


def _on_tree(game: pyspiel.Game, policy: Any) -> tuple[Tree, Array]:
    compiled_game.require_solvable(game)
    policies.require_policy_for(game, policy)
    keyed = as_keyed(game, policy)
    tree = _tree(game, keyed is None or keyed.perfect_recall)
    return tree, exact.strategy_of(tree, (keyed or policies.tabulate(game, policy)).rows)


def as_keyed(game: pyspiel.Game, policy: Any) -> KeyedPolicy | None:
    """The policy in our arrays, if that takes no walk. A subclass may play otherwise."""
    if type(policy) in (python_policies.UniformRandomPolicy, pyspiel.UniformPolicy):
        return KeyedPolicy(game)
    return policy if type(policy) is KeyedPolicy else None


def _tree(game: pyspiel.Game, perfect_recall: bool) -> Tree:
    # Asking for the free memory takes longer than measuring a small game.
    tree = trees.tree_within(game, trees.KEPT_HISTORIES, perfect_recall)
    if tree is None:
        limit = trees.most_histories(game, memory.default_budget())
        tree = trees.tree_within(game, limit, perfect_recall)
        if tree is None:
            raise too_large(game, "an exact figure", limit, "exploitability_lower_bound")
    return tree
