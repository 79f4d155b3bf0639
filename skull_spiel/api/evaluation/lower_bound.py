"""`exploitability_lower_bound`."""

import math
import time
import warnings
from dataclasses import dataclass
from typing import Any

import pyspiel

from skull_spiel.algorithms.bots import entrants
from skull_spiel.algorithms.bots.any_game import PolicyAgent
from skull_spiel.algorithms.evaluation.responses.trial import ResponseTrial
from skull_spiel.algorithms.policies.tabular import tabulate
from skull_spiel.algorithms.support import compiled_game
from skull_spiel.algorithms.support.estimates import Estimate
from skull_spiel.algorithms.support.progress import progress_bar
from skull_spiel.algorithms.support.results import as_count, require_positive
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.bots import make_bot
from skull_spiel.api.evaluation.exact import as_keyed
from skull_spiel.api.loading import GameLike, as_game

DEFAULT_SECONDS = 10
# Another library's policy is copied into our arrays, where it plays faster, if that is quick.
MAX_COPIED_HISTORIES = 500_000
_NOTHING_FOUND = "No response clearly gained, which does not show that none can."


@dataclass(frozen=True, repr=False)
class LowerBound(Estimate):
    """What one deviating seat gained, on average over the seats. The truth is at least this."""

    # This many repeat the run.
    iterations: int
    # The fresh games on which the responses were scored.
    games: int
    # By seat: "learned" or "searched", and its mean return.
    responses: tuple[str, ...]
    returns: tuple[Estimate, ...]
    deviator: str

    def __str__(self) -> str:
        figure = Estimate(self.mean, self.low, self.high)
        seats = zip(self.responses, self.returns, strict=True)
        return "\n".join(
            [
                f"Lower bound on exploitability: {figure} (95% interval)",
                f"  {self.games:,} fresh games, {self.iterations} iterations; {self.deviator}",
                *(f"  seat {seat} wins {won} ({how})" for seat, (how, won) in enumerate(seats)),
                *([] if self.low > 0 else [f"  {_NOTHING_FOUND}"]),
            ]
        )


def exploitability_lower_bound(
    game: GameLike,
    policy_or_bot: entrants.Entrant,
    *,
    iterations: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
) -> LowerBound:
    """Finds a strong response for each seat without peeking, and scores it on fresh deals.

    It takes whatever `match` does, and runs for ten seconds unless told otherwise. It always ends
    an iteration, which against a slow bot takes longer.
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
    trial = ResponseTrial(game, _opponent(game, policy_or_bot), seed)
    deadline = time.perf_counter() + (seconds or math.inf)
    try:
        with progress_bar("responding", iterations) as bar:
            while not trial.scores or (
                len(trial.scores) != iterations and time.perf_counter() < deadline
            ):
                trial.iterate()
                bar.update()
    except KeyboardInterrupt:
        if not trial.scores:
            raise
        warnings.warn("the search for a response was interrupted", RuntimeWarning, stacklevel=2)
    return _bound(game, trial)


def _opponent(game: pyspiel.Game, entrant: Any) -> Any:
    """In our arrays, if it is a policy that can be put there."""
    bot = make_bot(entrant, game, 0)
    # A function may give each seat another policy.
    is_one_policy = isinstance(entrant, str) or entrants.is_policy(entrant)
    if not (is_one_policy and isinstance(bot, PolicyAgent)):
        return entrant
    keyed = as_keyed(game, bot.policy)
    if keyed is None and histories_within(game, MAX_COPIED_HISTORIES):
        keyed = tabulate(game, bot.policy)
    return keyed or entrant


def _bound(game: pyspiel.Game, trial: ResponseTrial) -> LowerBound:
    """In a zero-sum game the policy's own returns cancel, so only the responders' remain."""
    names, tallies = zip(*trial.verdict(), strict=True)
    seats, counts = len(tallies), [int(tally.count) for tally in tallies]
    returns = [tally.estimate_within(game.min_utility(), game.max_utility()) for tally in tallies]
    mean = sum(estimate.mean for estimate in returns) / seats
    # The seats' games are independent, so their margins add in squares.
    below = math.hypot(*(estimate.mean - estimate.low for estimate in returns)) / seats
    above = math.hypot(*(estimate.high - estimate.mean for estimate in returns)) / seats
    deviator = "one seat deviates at a time"
    if len(set(compiled_game.teams_of(game))) < seats:
        deviator += ", and its partner keeps to the policy (a whole team could gain more)"
    if trial.opponent_peeks:
        deviator += "; the bot sees hidden cards"
    # No policy's exploitability is below 0, so a weak response still shows that much.
    mean, low, high = (max(0.0, figure) for figure in (mean, mean - below, mean + above))
    return LowerBound(
        mean, low, high, len(trial.scores), sum(counts), names, tuple(returns), deviator
    )
