"""`exploitability_lower_bound`."""

import math
import textwrap
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pyspiel

from skull_spiel.algorithms.bots import entrants
from skull_spiel.algorithms.bots.batched import BatchedEntrant
from skull_spiel.algorithms.evaluation.responses.trial import ResponseTrial
from skull_spiel.algorithms.learning.options import has_torch, responder_defaults
from skull_spiel.algorithms.policies.batched import in_our_arrays
from skull_spiel.algorithms.policies.tensor import is_batched
from skull_spiel.algorithms.support import compiled_game
from skull_spiel.algorithms.support.estimates import Estimate
from skull_spiel.algorithms.support.game_strings import GameLike, as_game
from skull_spiel.algorithms.support.progress import progress_bar
from skull_spiel.algorithms.support.results import as_count, require_positive
from skull_spiel.algorithms.support.specs import read_name, read_options
from skull_spiel.algorithms.support.stopping import INTERRUPT, until_interrupted, warn_stopped
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.bots import make_bot
from skull_spiel.api.evaluation.exact import as_keyed

DEFAULT_SECONDS = 10
# Another library's policy is copied into our arrays, where it plays faster, if that is quick.
MAX_COPIED_HISTORIES = 500_000
TABULAR, PPO = RESPONSES = "tabular", "ppo"
_WIDTH = 96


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
    policy_or_bot: entrants.Entrant,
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
    trial = _trial(game, policy_or_bot, response, seed)
    deadline = time.perf_counter() + (seconds or math.inf) * trial.training_share
    with (
        until_interrupted() as stop,
        progress_bar("responding", iterations, seconds=seconds) as bar,
    ):
        while not trial.iterations or (
            trial.iterations != iterations and time.perf_counter() < deadline
        ):
            trial.iterate()
            bar.update()
    if not trial.iterations:
        raise KeyboardInterrupt
    if stop.was_interrupted:
        warn_stopped("exploitability_lower_bound", INTERRUPT, f"{trial.iterations} iterations")
    return _bound(game, trial, INTERRUPT if stop.was_interrupted else None)


def _trial(game: pyspiel.Game, entrant: Any, response: str | None, seed: int) -> Any:
    """The opponent plays from our arrays, if it is a policy that can be put there."""
    name = response if response is None else read_name(response, "response", RESPONSES)
    policy = entrants.policy_of(entrant, make_bot(entrant, game, 0))
    keyed = None if policy is None else as_keyed(game, policy)
    is_small = keyed is None and bool(histories_within(game, MAX_COPIED_HISTORIES))
    if is_small and policy is not None:
        keyed = in_our_arrays(game, policy)
    if name is None and keyed is None and is_batched(policy) and has_torch():
        name = response = PPO
    if name != PPO:
        read_options(response or "", {})
        return ResponseTrial(game, keyed or entrant, seed, is_small)
    opponent = BatchedEntrant(game, keyed or entrant, seed)
    options = responder_defaults(game, opponent.is_quick)
    # Its opponent is given, so it plays no earlier version of itself.
    defaults = {name: value for name, value in options._asdict().items() if name != "earlier"}
    checked = options._replace(**read_options(response or "", defaults)).checked()
    from skull_spiel.algorithms.learning.responder import TrainedResponse

    return TrainedResponse(game, opponent, checked, seed)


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


def _bound(game: pyspiel.Game, trial: Any, stopped_by: str | None) -> LowerBound:
    names, tallies = zip(*trial.verdict(), strict=True)
    games = sum(int(tally.count) for tally in tallies)
    returns = [tally.estimate_within(game.min_utility(), game.max_utility()) for tally in tallies]
    gain, deviator = mean_gain(returns), "one seat deviates at a time"
    if len(set(compiled_game.teams_of(game))) < len(returns):
        deviator += ", and its partner keeps to the policy (a whole team could gain more)"
    if trial.opponent_peeks:
        deviator += "; the bot sees hidden cards"
    return LowerBound(
        **vars(gain),
        iterations=trial.iterations,
        games=games,
        responses=names,
        returns=tuple(returns),
        deviator=deviator,
        advice="" if gain.low > 0 else _advice(trial),
        stopped_by=stopped_by,
    )


def _advice(trial: Any) -> str:
    cause = (
        "The policy may be near an equilibrium, or the responses too weak or their games too few."
    )
    remedy = (
        "Give more `seconds` or another `response`; `exploitability` and `certificate` are exact."
    )
    if trial.plays_in_python:
        cause += " This opponent plays in Python, so the responses saw little of it."
        remedy += " A policy from `solve` or `load_policy`, given as it is, plays far more games."
    return f"No response clearly gained, which does not show that none can. {cause} {remedy}"
