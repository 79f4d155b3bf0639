"""`exploitability_lower_bound`."""

import textwrap
from dataclasses import dataclass

import numpy as np

from skull_spiel.algorithms.arguments.checks import as_count, require_positive
from skull_spiel.algorithms.bots.entrants import EntrantLike, peeks
from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.evaluation.best_response import can_measure
from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.responses.harness import mean_gain, respond
from skull_spiel.algorithms.responses.opponent import Opponent
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.bots import enter
from skull_spiel.api.evaluation.exact import certifier_in_use
from skull_spiel.api.evaluation.teams import team_exploitability
from skull_spiel.api.shipped import certifier_for
from skull_spiel.system.stopping import keyboard_interrupts

# The default budget. An opponent that plays in Python has less, as its speed is not known.
ITERATIONS, PYTHON_ITERATIONS = 150, 50
COMPILED_HISTORIES_A_SECOND = 1_000_000
TEAM_SECONDS = 60
EXACT, CERTIFICATE = "exact", "certificate"
_WIDTH = 96


@pickled_by_name
@dataclass(frozen=True, repr=False)
class LowerBound(Estimate):
    """What a deviating seat or team gained, on average. The truth is at least this.

    Attributes:
        mean: The responses' gain, or 0 if they lost.
        low: The low end of its 95% interval. If it is 0, nothing was found.
        high: The high end. It limits these responses' gain, and not the exploitability.
        iterations: This many repeat the run.
        games: The fresh games on which the responses were scored.
        responses: By seat or team, `"learned"`, `"searched"` or `"ppo"`. Where nothing was
            sampled it is `"exact"` or `"certificate"`, and both ends are proven bounds.
        returns: By seat or team, that response's mean return.
        deviator: Who deviates, in words.
        advice: If nothing was found, why, and what would do better.
        stopped_by: `"interrupt"` if Ctrl-C cut the search short, and otherwise None.
        teams: Whether it bounds `team_exploitability`, and not `exploitability`.
    """

    iterations: int
    games: int
    responses: tuple[str, ...]
    returns: tuple[Estimate, ...]
    deviator: str
    advice: str = ""
    stopped_by: str | None = None
    teams: bool = False

    def __str__(self) -> str:
        title = "Lower bound on " + "team " * self.teams + "exploitability:"
        side = "team" if self.teams else "seat"
        if not self.games:
            how = "exact" if self.low == self.high else f"proven, and it is at most {self.high:.6g}"
            return f"{title} {self.low:.6g} ({how})\n  {self.deviator}"
        figure = f"{Estimate(self.mean, self.low, self.high)} (95% interval)"
        seats = zip(self.responses, self.returns, strict=True)
        stopped = f", stopped by {self.stopped_by}" if self.stopped_by else ""
        lines = [
            f"{self.games:,} fresh games, {self.iterations} iterations{stopped}; {self.deviator}",
            *(f"{side} {seat} wins {won} ({how})" for seat, (how, won) in enumerate(seats)),
            *textwrap.wrap(self.advice, _WIDTH),
        ]
        return "\n  ".join([f"{title} {figure if self.mean else 'nothing was found'}", *lines])


def exploitability_lower_bound(
    game: GameLike,
    policy_or_bot: EntrantLike,
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    response: str | None = None,
    teams: bool = True,
) -> LowerBound:
    """Finds a strong response for each seat or team without peeking, and scores it on fresh deals.

    Where `exploitability` can measure the policy, the default is that exact figure, or the low end
    of its certificate or of `team_exploitability`.

    Args:
        game: One of skull_spiel's games, or its game string.
        policy_or_bot: A spec, a `Policy`, or a function `(game, player, seed)` that makes a bot.
        iterations: The budget, as a count, so that a run repeats. With no limit it is 150, about
            two minutes in a large game; or 50 against an opponent that plays in Python.
        seconds: A budget of about this long. It always ends an iteration, which against a slow bot
            takes longer.
        seed: The same seed and iterations give the same result.
        response: `"tabular"`, which learns a table; `"search"`, which looks ahead; or `"ppo"`,
            which trains a network, needs the extra `learn`, and takes that solver's options. By
            default it tries those that apply, and scores each side's best.
        teams: In a team game, whether a whole team responds. If not, one seat does at a time.

    Returns:
        The bound, with a 95% interval. After Ctrl-C it is that of the iterations so far, and
        `stopped_by` says so.
    """
    game = as_game(game)
    compiled_game.parameters_of(game)
    seed = as_count("seed", seed, least=0)
    if iterations is not None:
        iterations = as_count("iterations", iterations)
    if seconds is not None:
        require_positive("seconds", seconds)
    entrant, deviator = enter(game, policy_or_bot), "one seat deviates at a time"
    teams = teams and compiled_game.has_teams(game)
    side_of = compiled_game.teams_of(game) if teams else range(game.num_players())
    sides = np.equal.outer(sorted({*side_of}), side_of)
    if teams:
        deviator = "a whole team deviates, and partners do not see each other's cards"
    elif compiled_game.has_teams(game):
        deviator += ", and its partner keeps to the policy (a whole team could gain more)"
    if response is None and entrant.policy and (proven := _proven(entrant.policy, seconds, teams)):
        method = EXACT if proven.low == proven.high else CERTIFICATE
        responses = (method,) * len(sides)
        return LowerBound(
            proven.low, proven.low, proven.high, 0, 0, responses, (), deviator, teams=teams
        )
    opponent = Opponent(entrant, seed)
    if iterations is None and seconds is None:
        iterations = ITERATIONS if opponent.is_quick else PYTHON_ITERATIONS
    with LongCall("exploitability_lower_bound", iterations, "iterations", seconds) as call:
        found = respond(opponent, sides, response, seed, call)
    deviator += "; the bot sees hidden cards" * peeks(opponent.entrant.trial, game)
    gain = mean_gain(found.returns, sides)
    return LowerBound(
        **vars(gain),
        **found._asdict(),
        iterations=call.done,
        deviator=deviator,
        advice="" if gain.low > 0 else _advice(opponent, gain),
        stopped_by=call.stopped_by,
        teams=teams,
    )


@keyboard_interrupts()
def _proven(policy: BatchedPolicy, seconds: float | None, teams: bool) -> Estimate | None:
    """As `exploitability` would have it, unless that would take far longer than `seconds`."""
    if certifier := certifier_in_use(policy):
        return certifier.bounds(policy)
    pace = COMPILED_HISTORIES_A_SECOND if policy.is_quick else limits.QUICK
    if can_measure(policy) and (
        not seconds or histories_within(policy.game, max(limits.SMALL, int(pace * seconds)))
    ):
        if teams:
            return team_exploitability(policy.game, policy, seconds or TEAM_SECONDS)
        exact = best_response.measure(*best_response.on_tree(policy)).exploitability
        return Estimate(exact, exact, exact)
    return None


def _advice(opponent: Opponent, gain: Estimate) -> str:
    game, policy = opponent.game, opponent.policy
    cause = "The responses were too weak to gain"
    if gain.mean:
        cause = "The responses were too weak, or their games too few, to gain clearly"
    remedy = "Give more `iterations` or `seconds`, or another `response`."
    if policy and histories_within(game, limits.LISTED):
        remedy += " In a game of this size, the default `response` gives a proven figure."
    elif policy and (certifier := certifier_for(game)) and certifier.takes(policy):
        remedy += " `certificate` proves this policy's figure."
    if not opponent.is_quick:
        remedy += " This opponent plays in Python, so the responses saw little of it."
        remedy += " A table or a `TensorPolicy` plays far more games."
    return f"{cause}, which does not show that none can. {remedy}"
