"""Exact figures for any policy, on OpenSpiel's scale."""

from dataclasses import dataclass

from skull_spiel.algorithms.arguments.checks import as_seat
from skull_spiel.algorithms.evaluation import best_response as exact
from skull_spiel.algorithms.evaluation.certifiers import Certifier
from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.game_access.requirements import require_solvable
from skull_spiel.algorithms.policies.base import AnyPolicy, BatchedPolicy
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.trees.building import TooLargeError
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.shipped import CERTIFIERS, certifier_for
from skull_spiel.system.stopping import keyboard_interrupts


@pickled_by_name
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
def exploitability(game: GameLike, policy: AnyPolicy) -> float:
    """What a player gains by deviating alone and as well as possible, on average over players.

    Args:
        game: A game, or a game string.
        policy: An OpenSpiel `Policy`, from Python or C++, that every player follows.

    Returns:
        The exact figure. Where the tree is large and `certificate` takes the policy, it is that
        proof's upper bound. In a hand of Truco that too is exact.
    """
    measured = _solvable(game, policy)
    if certifier := certifier_in_use(measured):
        return certifier.bounds(measured).high
    try:
        return exact.measure(*exact.on_tree(measured)).exploitability
    except TooLargeError as error:
        if certifier := certifier_for(measured.game):
            remedy = f"It can be measured for a policy {certifier.policies}."
            raise TooLargeError(f"{error} {remedy}") from None
        raise


@keyboard_interrupts()
def certificate(game: GameLike, policy: AnyPolicy) -> Estimate:
    """Proves bounds on a policy's exploitability, without walking the whole tree.

    Args:
        game: Two-player Skull & Roses with one skull, or a game that `public_cfr` takes, as a game
            or a game string.
        policy: In Skull & Roses, one that is uniform, solved by `belief` or keyed by observation,
            as from `table_policy`; or a `TensorPolicy` on the `observation` or `position` view. In
            Truco, one that `public_cfr` solved; in one hand of Gaudério that is paid in points,
            also one that is uniform or made by `by_strength`. A network is refused if it gives a
            row two answers, as one with dropout left on does.

    Returns:
        The bounds, as `.low` and `.high`. They are proven, not sampled; `.mean` is the upper.
        In that hand of Truco they are equal. In a match the lower is 0.
    """
    measured = as_policy(game := as_game(game), policy)
    certifier = certifier_for(game)
    if certifier is None:
        games = ", or ".join(each.games for each in CERTIFIERS)
        raise ValueError(f"a certificate needs {games}, not {game}")
    if not certifier.takes(measured):
        raise ValueError(f"a certificate needs a policy {certifier.policies}")
    return certifier.bounds(measured)


def certifier_in_use(policy: BatchedPolicy) -> Certifier | None:
    """The one from which `exploitability` takes its figure. A small tree is walked instead."""
    certifier = None if histories_within(policy.game, limits.QUICK) else certifier_for(policy.game)
    if certifier is None or not certifier.takes(policy):
        return None
    # An exact certifier works in float32, and a table is measured more finely on the tree.
    is_table = certifier.is_exact and isinstance(policy, KeyedPolicy)
    return None if is_table and histories_within(policy.game, limits.LISTED) else certifier


def nash_conv(game: GameLike, policy: AnyPolicy) -> float:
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
def best_response(game: GameLike, policy: AnyPolicy, player: int) -> BestResponse:
    """Finds one player's best answer to everyone else following a policy.

    Args:
        game: A game, or a game string.
        policy: An OpenSpiel `Policy`, from Python or C++, that the other players follow.
        player: The responder's seat, from 0.

    Returns:
        The answer, which is pure, and its exact value.
    """
    answered = _solvable(game, policy)
    player = as_seat(player, len(answered.player_ids))
    _, strategy = exact.on_tree(answered, set(answered.player_ids) - {player})
    # The answer may use all that the player remembers, whatever the policy is keyed by.
    tree = exact.exact_tree(answered.game)
    answer, value = exact.respond(tree, strategy, player)
    return BestResponse(KeyedPolicy(answered.game, exact.rows_of(tree, answer)), value)


def _solvable(game: GameLike, policy: AnyPolicy) -> BatchedPolicy:
    require_solvable(game := as_game(game))
    return as_policy(game, policy)
