"""`team_exploitability` and `team_value`."""

import pyspiel

from skull_spiel.algorithms.arguments.checks import require_positive
from skull_spiel.algorithms.evaluation import best_response, team
from skull_spiel.algorithms.evaluation.team_value import value_bounds
from skull_spiel.algorithms.game_access.compiled_game import has_teams, is_ours, teams_of
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game, short_name
from skull_spiel.algorithms.game_access.requirements import require_solvable
from skull_spiel.algorithms.policies.base import AnyPolicy
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.trees.building import whole_tree

# What `solve` and `evaluate` spend on a team's figure.
QUICK_SECONDS = 3
# `team_value` keeps some hundreds of plans, each with a number for every joint sequence.
MOST_TERMINALS = 1_000_000


def team_exploitability(game: GameLike, policy: AnyPolicy, seconds: float = 60) -> Estimate:
    """What a team gains by its best joint response to a policy, on average over the teams.

    Partners agree on a plan before the deal, and never see each other's cards.

    Args:
        game: A team game whose tree fits in memory, or its game string.
        policy: An OpenSpiel `Policy`, from Python or C++, that the other team follows.
        seconds: The time for the search, after the tree is walked. Ctrl-C ends it early.

    Returns:
        Proven bounds, as `.low` and `.high`, which are equal if the search finished. `.mean` is
        the lower: what the best responses that it found do gain.
    """
    require_positive("seconds", seconds)
    game = _team_game(game, "exploitability")
    teams = teams_of(game)
    with LongCall("team_exploitability", len({*teams}), "teams", seconds, True) as call:
        tree, strategy = best_response.on_tree(as_policy(game, policy))
        call.start_clock()
        return team.exploitability(tree, strategy, teams, game.max_utility(), call)
    raise KeyboardInterrupt  # before any response was found


def team_value(game: GameLike, seconds: float = 60) -> Estimate:
    """Team 0's return when each of two teams correlates its plans as well as it can.

    This is the team-maxmin value with a correlation device (TMECor). Ctrl-C ends the search, and
    goes on to the proofs.

    Args:
        game: A game between two teams, with up to a million terminals in sequence form.
        seconds: The time for the search and its proofs, after the tree is walked.

    Returns:
        Proven bounds, as `.low` and `.high`, which are equal if it finished. `.mean` is halfway.
    """
    require_positive("seconds", seconds)
    teams = teams_of(game := _team_game(game, "solve(game).value"))
    if len({*teams}) != 2:
        raise ValueError(f"team_value needs two teams, and {short_name(game)} has {len({*teams})}")
    with LongCall("team_value", unit="iterations", seconds=seconds) as call:
        tree = whole_tree(game, "team_value", "match, for the value of two policies")
        if (terminals := tree.terminals.shape[1]) > MOST_TERMINALS:
            raise ValueError(
                f"team_value takes {MOST_TERMINALS:,} terminals, and {short_name(game)} has "
                f"{terminals:,}. Use smaller parameters, or team_exploitability for a policy."
            )
        call.start_clock()
        low, high = value_bounds(tree, teams, game.min_utility(), game.max_utility(), call)
        return Estimate((low + high) / 2, low, high)
    raise KeyboardInterrupt


def in_words(proven: Estimate) -> str:
    is_exact = proven.low == proven.high
    how = "exact" if is_exact else "proven; team_exploitability can search for longer"
    return f"{'at least ' * (not is_exact)}{proven.low:.6g} for a whole team ({how})"


def _team_game(given: GameLike, instead: str) -> pyspiel.Game:
    require_solvable(game := as_game(given))
    if not has_teams(game):
        cause = "has no teams" if is_ours(game) else "declares no teams, as only our games can"
        raise ValueError(f"{short_name(game)} {cause}: use {instead}")
    return game
