"""Exact figures for any policy, on OpenSpiel's scale."""

from dataclasses import dataclass
from typing import Any

import pyspiel

from skull_spiel.algorithms.evaluation import best_response as exact
from skull_spiel.algorithms.evaluation.certifiers import certifier_for, is_exact
from skull_spiel.algorithms.policies import tabular
from skull_spiel.algorithms.policies.batched import in_our_arrays
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.policies.tabular import as_keyed as as_keyed
from skull_spiel.algorithms.solvers.solver import TooLargeError, too_large
from skull_spiel.algorithms.support import compiled_game, memory
from skull_spiel.algorithms.support.estimates import Estimate
from skull_spiel.algorithms.support.game_strings import GameLike, as_game
from skull_spiel.algorithms.support.results import as_seat
from skull_spiel.algorithms.support.stopping import keyboard_interrupts
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.arrays import Tree
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.shipped import CERTIFIERS
from skull_spiel.games.core.contract import Array

# A tree this small is walked even where a certificate would do, as that is always exact.
WALKED_FIRST = 100_000


@dataclass(frozen=True)
class BestResponse:
    """One player's best answer to a policy.

    Attributes:
        policy: The responder's choices. Other players follow the policy that it answers.
        value: The responder's expected return.
    """

    policy: KeyedPolicy
    value: float


@keyboard_interrupts()
def exploitability(game: GameLike, policy: Any) -> float:
    """What a player gains by deviating alone and as well as possible, on average over players.

    Args:
        game: A game, or a game string.
        policy: An OpenSpiel `Policy`, from Python or C++, that every player follows.

    Returns:
        The exact figure. Where the tree is large and `certificate` takes the policy, it is that
        proof's upper bound. In a hand of Truco that too is exact.
    """
    game = as_game(game)
    if is_certified(game, policy):
        return certificate(game, policy).high
    try:
        return measure_on_tree(game, policy).exploitability
    except TooLargeError as error:
        if certifier := certifier_for(game):
            remedy = f"It can be measured for a policy {certifier.policies}."
            raise TooLargeError(f"{error} {remedy}") from None
        raise


@keyboard_interrupts()
def certificate(game: GameLike, policy: Any) -> Estimate:
    """Proves bounds on a policy's exploitability, without walking the whole tree.

    Args:
        game: Two-player Skull & Roses with one skull, or a hand of Truco that `public_cfr` takes,
            as a game or a game string.
        policy: In Skull & Roses, one that is uniform, keyed by observation, or solved by `belief`;
            or a `TensorPolicy` on the `observation` or `position` view. In Truco, one that is
            uniform, solved by `public_cfr` or made by `by_strength`. A network is refused if it
            gives a row two answers, as one with dropout left on does.

    Returns:
        The bounds, as `.low` and `.high`. They are proven, not sampled; `.mean` is the upper.
        In Truco they are equal.
    """
    game = as_game(game)
    tabular.require_policy_for(game, policy)
    certifier = certifier_for(game)
    if certifier is None:
        games = ", or ".join(each.games for each in CERTIFIERS)
        raise ValueError(f"a certificate needs {games}, not {game}")
    if not certifier.takes(game, policy):
        raise ValueError(f"a certificate needs a policy {certifier.policies}")
    return certifier.bounds(game, policy)


def is_certified(game: pyspiel.Game, policy: Any) -> bool:
    """Whether `exploitability` takes its figure from `certificate`."""
    compiled_game.require_solvable(game)
    certifier = None if histories_within(game, WALKED_FIRST) else certifier_for(game)
    if certifier is None or not certifier.takes(game, policy):
        return False
    # An exact certifier works in float32, and a table is measured more finely on the tree.
    is_table = is_exact(certifier) and as_keyed(game, policy) is not None
    return not (is_table and histories_within(game, tabular.MAX_TABULAR_HISTORIES))


def measure_on_tree(game: pyspiel.Game, policy: Any) -> exact.Measurement:
    return exact.measure(*_on_tree(game, policy))


def nash_conv(game: GameLike, policy: Any) -> float:
    """What the players gain by deviating, each alone and as well as possible, in sum.

    Args:
        game: A game, or a game string.
        policy: An OpenSpiel `Policy`, from Python or C++, that every player follows.

    Returns:
        `exploitability` times the number of players.
    """
    game = as_game(game)
    return exploitability(game, policy) * game.num_players()


@keyboard_interrupts()
def best_response(game: GameLike, policy: Any, player: int) -> BestResponse:
    """Finds one player's best answer to everyone else following a policy.

    Args:
        game: A game, or a game string.
        policy: An OpenSpiel `Policy`, from Python or C++, that the other players follow.
        player: The responder's seat, from 0.

    Returns:
        The answer, which is pure, and its exact value.
    """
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
    return tree, exact.strategy_of(tree, (keyed or in_our_arrays(game, policy)).rows)


def _tree(game: pyspiel.Game, perfect_recall: bool) -> Tree:
    # Asking for the free memory takes longer than measuring a small game.
    tree = building.tree_within(game, building.KEPT_HISTORIES, perfect_recall)
    if tree is None:
        limit = building.most_histories(game, memory.default_budget())
        tree = building.tree_within(game, limit, perfect_recall)
        if tree is None:
            raise too_large(game, "an exact figure", limit, "exploitability_lower_bound")
    return tree
