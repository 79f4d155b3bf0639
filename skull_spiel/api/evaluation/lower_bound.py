"""`exploitability_lower_bound`."""

import math
import statistics
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from skull_spiel.algorithms.arguments.checks import as_count, require_positive
from skull_spiel.algorithms.arguments.specs import read_name, read_options
from skull_spiel.algorithms.bots.entrants import Entrant, EntrantLike
from skull_spiel.algorithms.evaluation.responses.opponent_model import OpponentModel
from skull_spiel.algorithms.evaluation.responses.response import Response, best_by_seat
from skull_spiel.algorithms.evaluation.responses.search import SearchResponse
from skull_spiel.algorithms.evaluation.responses.tabular import TabularResponse
from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.learning.options import has_torch
from skull_spiel.algorithms.learning.response_options import trained_response
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.reporting.progress import progress_bar
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, BY_OBSERVATION
from skull_spiel.algorithms.statistics.estimates import Estimate, Tally
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.bots import enter
from skull_spiel.api.shipped import certifier_for
from skull_spiel.games.jit.compiling import work_clock
from skull_spiel.system.stopping import INTERRUPT, until_interrupted, warn_stopped

# The default budget. An opponent that plays in Python has less, as its speed is not known.
ITERATIONS, PYTHON_ITERATIONS = 150, 50
TABULAR, SEARCH, PPO = RESPONSES = "tabular", "search", "ppo"
_WIDTH = 96


@pickled_by_name
@dataclass(frozen=True, repr=False)
class LowerBound(Estimate):
    """What one deviating seat gained, on average over the seats. The truth is at least this.

    Attributes:
        mean: The responses' gain, or 0 if they lost.
        low: The low end of its 95% interval. If it is 0, nothing was found.
        high: The high end. It limits these responses' gain, and not the exploitability.
        iterations: This many repeat the run.
        games: The fresh games on which the responses were scored.
        responses: By seat, `"learned"`, `"searched"` or `"ppo"`.
        returns: By seat, that response's mean return.
        deviator: Who deviates, in words.
        advice: If nothing was found, why, and what would do better.
        stopped_by: `"interrupt"` if Ctrl-C cut the search short, and otherwise None.
    """

    iterations: int
    games: int
    responses: tuple[str, ...]
    returns: tuple[Estimate, ...]
    deviator: str
    advice: str = ""
    stopped_by: str | None = None

    def __str__(self) -> str:
        figure = f"{Estimate(self.mean, self.low, self.high)} (95% interval)"
        seats = zip(self.responses, self.returns, strict=True)
        stopped = f", stopped by {self.stopped_by}" if self.stopped_by else ""
        lines = [
            f"{self.games:,} fresh games, {self.iterations} iterations{stopped}; {self.deviator}",
            *(f"seat {seat} wins {won} ({how})" for seat, (how, won) in enumerate(seats)),
            *textwrap.wrap(self.advice, _WIDTH),
        ]
        title = f"Lower bound on exploitability: {figure if self.mean else 'nothing was found'}"
        return "\n  ".join([title, *lines])


def exploitability_lower_bound(
    game: GameLike,
    policy_or_bot: EntrantLike,
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    response: str | None = None,
) -> LowerBound:
    """Finds a strong response for each seat without peeking, and scores it on fresh deals.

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
            default it tries those that apply, and scores each seat's best.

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
    opponent = enter(game, policy_or_bot)
    # A table plays fastest, and only in a small game do information states come up often.
    is_small, policy = histories_within(game, limits.SMALL) is not None, opponent.policy
    if is_small and policy:
        opponent = enter(game, KeyedPolicy(game, policy.tabulate(), policy.key))
    start = policy if policy and policy.is_quick else opponent.policy
    if iterations is None and seconds is None:
        iterations = ITERATIONS if _is_quick(opponent) else PYTHON_ITERATIONS
    model, responses = OpponentModel(BY_INFORMATION_STATE if is_small else BY_OBSERVATION), []
    for spec in _applying(opponent, is_small) if response is None else [response]:
        responses.append(_make(spec, opponent, seed, model, start))

    share = statistics.fmean(each.training_share for each in responses)
    deadline, done = work_clock() + (seconds or math.inf) * share, 0
    with (
        until_interrupted() as training,
        progress_bar("responding", iterations, seconds=seconds) as bar,
    ):
        while not done or (done != iterations and work_clock() < deadline):
            for each in responses:
                each.iterate()
            done += 1
            bar.update()
    if not done:
        raise KeyboardInterrupt
    best, tallies = responses[:1] * game.num_players(), [Tally() for _ in range(game.num_players())]
    with until_interrupted() as scoring:
        if responses[1:]:
            span = game.max_utility() - game.min_utility()
            best = [responses[n] for n in best_by_seat([each.trial() for each in responses], span)]
        for each in dict.fromkeys(best):
            each.score({seat: tally for seat, tally in enumerate(tallies) if best[seat] is each})
    if not all(tally.count for tally in tallies):
        raise KeyboardInterrupt
    stopped_by = INTERRUPT if training.was_interrupted or scoring.was_interrupted else None
    if stopped_by:
        warn_stopped("exploitability_lower_bound", INTERRUPT, f"{done} iterations")
    return _bound(opponent, best, tallies, done, stopped_by)


def _is_quick(opponent: Entrant) -> bool:
    return opponent.policy is not None and opponent.policy.is_quick


def _applying(opponent: Entrant, is_small: bool) -> list[str]:
    """A table learns all of a small game. It cannot practise against a large game's network in
    compiled code, and PPO needs many games.
    """
    if is_small:
        return [TABULAR]
    is_network = opponent.policy is not None and opponent.policy.gains_from_batches
    trains = has_torch() and _is_quick(opponent)
    return [TABULAR] * (not is_network) + [PPO] * trains + [SEARCH]


def _make(
    spec: str, opponent: Entrant, seed: int, model: OpponentModel, start: BatchedPolicy | None
) -> Response:
    name = read_name(spec, "response", RESPONSES)
    if name == PPO:
        return trained_response(opponent, spec, seed, start)
    read_options(spec, {})
    return (TabularResponse if name == TABULAR else SearchResponse)(opponent, seed, model)


def mean_gain(returns: Sequence[Estimate]) -> Estimate:
    """In a zero-sum game the policy's own returns cancel, so only the responders' remain."""
    seats = len(returns)
    mean = sum(estimate.mean for estimate in returns) / seats
    # The seats' games are independent, so their margins add in squares.
    below = math.hypot(*(estimate.mean - estimate.low for estimate in returns)) / seats
    above = math.hypot(*(estimate.high - estimate.mean for estimate in returns)) / seats
    # Keeping to the policy gains 0, so responses that lose show that much, and no more surely.
    mean = max(0.0, mean)
    return Estimate(mean, max(0.0, mean - below), mean + above)


def _bound(
    opponent: Entrant,
    responses: Sequence[Response],
    tallies: Sequence[Tally],
    iterations: int,
    stopped_by: str | None,
) -> LowerBound:
    seats = zip(responses, tallies, strict=True)
    returns = [tally.estimate_within(*response.limits) for response, tally in seats]
    gain, deviator = mean_gain(returns), "one seat deviates at a time"
    if len(set(compiled_game.teams_of(opponent.game))) < len(returns):
        deviator += ", and its partner keeps to the policy (a whole team could gain more)"
    if getattr(opponent.trial, "peeks", False):
        deviator += "; the bot sees hidden cards"
    return LowerBound(
        **vars(gain),
        iterations=iterations,
        games=sum(int(tally.count) for tally in tallies),
        responses=tuple(each.name for each in responses),
        returns=tuple(returns),
        deviator=deviator,
        advice="" if gain.low > 0 else _advice(opponent, gain),
        stopped_by=stopped_by,
    )


def _advice(opponent: Entrant, gain: Estimate) -> str:
    game, policy = opponent.game, opponent.policy
    cause = "The responses were too weak to gain"
    if gain.mean:
        cause = "The responses were too weak, or their games too few, to gain clearly"
    remedy = "Give more `iterations` or `seconds`, or another `response`."
    if policy and histories_within(game, limits.LISTED):
        remedy += " In a game of this size, `exploitability` gives a policy's exact figure."
    elif policy and (certifier := certifier_for(game)) and certifier.takes(policy):
        remedy += " `certificate` proves this policy's figure."
    if not _is_quick(opponent):
        remedy += " This opponent plays in Python, so the responses saw little of it."
        remedy += " A table or a `TensorPolicy` plays far more games."
    return f"{cause}, which does not show that none can. {remedy}"
