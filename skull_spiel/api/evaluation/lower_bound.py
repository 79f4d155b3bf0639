"""`exploitability_lower_bound`."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from skull_spiel.algorithms.arguments.checks import as_count, require_positive
from skull_spiel.algorithms.arguments.specs import read_name, read_options
from skull_spiel.algorithms.bots.entrants import Entrant, EntrantLike
from skull_spiel.algorithms.evaluation.responses.responder import Responder
from skull_spiel.algorithms.evaluation.responses.trial import ResponseTrial
from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.game_access.game_strings import GameLike, as_game
from skull_spiel.algorithms.learning.factories import trained_responder
from skull_spiel.algorithms.learning.options import has_torch
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.reporting.progress import progress_bar
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, BY_OBSERVATION
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.bots import enter
from skull_spiel.api.shipped import certifier_for
from skull_spiel.games.jit.compiling import work_clock
from skull_spiel.system.stopping import INTERRUPT, until_interrupted, warn_stopped

DEFAULT_SECONDS = 10
TABULAR, PPO = RESPONSES = "tabular", "ppo"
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
        iterations: Stop after this many, which makes the run repeatable.
        seconds: Stop after this long; 10 if neither limit is given. It always ends an iteration,
            which against a slow bot takes longer.
        seed: The same seed and iterations give the same result.
        response: `"tabular"`, which learns a table and looks ahead; or `"ppo"`, which trains a
            network, needs the extra `learn`, and takes that solver's options. The default is
            `"tabular"`, but `"ppo"` for a `TensorPolicy` in a large game if PyTorch is installed.

    Returns:
        The bound, with a 95% interval. After Ctrl-C it is that of the iterations so far, and
        `stopped_by` says so.
    """
    game = as_game(game)
    compiled_game.parameters_of(game)
    seed = as_count("seed", seed, least=0)
    if iterations is not None:
        iterations = as_count("iterations", iterations)
    elif seconds is None:
        seconds = DEFAULT_SECONDS
    if seconds is not None:
        require_positive("seconds", seconds)
    opponent = enter(game, policy_or_bot)
    # A table plays fastest, and only in a small game do information states come up often.
    is_small = histories_within(game, limits.SMALL) is not None
    if is_small and (policy := opponent.policy):
        opponent = enter(game, KeyedPolicy(game, policy.tabulate(), policy.key))
    responder = _responder(opponent, response, seed, is_small)
    deadline = work_clock() + (seconds or math.inf) * responder.training_share
    with (
        until_interrupted() as training,
        progress_bar("responding", iterations, seconds=seconds) as bar,
    ):
        while not responder.iterations or (
            responder.iterations != iterations and work_clock() < deadline
        ):
            responder.iterate()
            bar.update()
    if not responder.iterations:
        raise KeyboardInterrupt
    with until_interrupted() as scoring:
        responder.score()
    stopped_by = INTERRUPT if training.was_interrupted or scoring.was_interrupted else None
    if stopped_by:
        warn_stopped("exploitability_lower_bound", INTERRUPT, f"{responder.iterations} iterations")
    return _bound(opponent, responder, stopped_by)


def _responder(opponent: Entrant, response: str | None, seed: int, is_small: bool) -> Responder:
    if response is None:
        is_network = opponent.policy is not None and opponent.policy.gains_from_batches
        response = PPO if is_network and has_torch() else TABULAR
    if read_name(response, "response", RESPONSES) == PPO:
        return trained_responder(opponent, response, seed)
    read_options(response, {})
    return ResponseTrial(opponent, seed, BY_INFORMATION_STATE if is_small else BY_OBSERVATION)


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


def _bound(opponent: Entrant, responder: Responder, stopped_by: str | None) -> LowerBound:
    game, (names, tallies) = opponent.game, zip(*responder.verdict(), strict=True)
    if not (games := sum(int(tally.count) for tally in tallies)):
        raise KeyboardInterrupt
    returns = [tally.estimate_within(game.min_utility(), game.max_utility()) for tally in tallies]
    gain, deviator = mean_gain(returns), "one seat deviates at a time"
    if len(set(compiled_game.teams_of(game))) < len(returns):
        deviator += ", and its partner keeps to the policy (a whole team could gain more)"
    if getattr(opponent.trial, "peeks", False):
        deviator += "; the bot sees hidden cards"
    return LowerBound(
        **vars(gain),
        iterations=responder.iterations,
        games=games,
        responses=names,
        returns=tuple(returns),
        deviator=deviator,
        advice="" if gain.low > 0 else _advice(opponent),
        stopped_by=stopped_by,
    )


def _advice(opponent: Entrant) -> str:
    game = opponent.game
    cause = "The responses may have been too weak, or their games too few."
    remedy = "Give more `seconds` or another `response`."
    if histories_within(game, limits.LISTED):
        remedy += " In a game of this size, `exploitability` gives a policy's exact figure."
    elif certifier := certifier_for(game):
        remedy += f" `certificate` proves the figure of a policy {certifier.policies}."
    if not (opponent.policy and opponent.policy.is_quick):
        cause += " This opponent plays in Python, so the responses saw little of it."
        remedy += " A policy from `solve` or `load_policy`, given as it is, plays far more games."
    return f"No response clearly gained, which does not show that none can. {cause} {remedy}"
