"""A policy, improved at one decision by looking ahead.

Each action's sampled value, over a temperature, is added to the logarithm of its probability, as in
the Stratego player Ataraxos. The temperature rises with the noise in the values, so where few
samples carry the weight the policy stays as it was.
"""

from collections.abc import Sequence

import numpy as np

from skull_spiel.algorithms.search.lookahead import LookAhead, as_weights
from skull_spiel.games.core.contract import Array

# Values are in halves of the range of returns, so no two are further apart than this.
WIDEST_GAP = 2.0
# The temperature gains this multiple of the values' variance.
CAUTION = 3.0
# An action is dropped if, even with so many standard errors in its favour, the logarithm of its
# probability would be so far behind the leader's.
STANDARD_ERRORS, HOPELESS = 2.5, 5.0
# The search ends early once every action's value is known this well, beside the leader's.
PRECISION = 0.004
FIRST_BATCH, GROWTH = 16, 2
# A network's probability may round to 0.
LEAST_PRIOR = 1e-12


def improve(
    simulator: LookAhead,
    actions: Sequence[int],
    prior: Array,
    half_range: float,
    temperature: float,
    *,
    simulations: int,
    nodes: int,
    first_batch: int = FIRST_BATCH,
) -> Array:
    """The new probabilities, after at most so many simulations of each action, or so many nodes."""
    candidates, log_prior = np.arange(len(actions)), np.log(np.maximum(prior, LEAST_PRIOR))
    log_weights, returns, wanted = np.empty(0), np.empty((0, len(actions))), first_batch
    while True:
        before = simulator.nodes
        batch = simulator.simulate(np.take(actions, candidates).tolist(), min(wanted, simulations))
        log_weights = np.concatenate([log_weights, batch.log_weights])
        returns = np.concatenate([returns, batch.returns / half_range])
        cost = (simulator.nodes - before) / len(batch.returns)
        simulations -= len(batch.returns)

        gains, variances = _gains(log_weights, returns, returns @ _softmax(log_prior))
        scores = log_prior + gains / (temperature + CAUTION * variances.mean())
        leader = scores.argmax()
        gains, variances = _gains(log_weights, returns, returns[:, leader])
        hopes = log_prior + (gains + STANDARD_ERRORS * variances**0.5) / temperature
        kept = hopes > log_prior[leader] - HOPELESS
        kept[leader] = True
        candidates, log_prior, returns = candidates[kept], log_prior[kept], returns[:, kept]

        wanted = int(min(GROWTH * len(returns), (nodes - simulator.nodes) / cost))
        is_settled = len(candidates) == 1 or variances[kept].max() < PRECISION**2
        if is_settled or not simulations or wanted < first_batch:
            chances = np.zeros(len(actions))
            chances[candidates] = _softmax(scores[kept])
            return chances


def _gains(log_weights: Array, returns: Array, baseline: Array) -> tuple[Array, Array]:
    """Each action's mean gain over the baseline, and that mean's variance.

    The variance allows for one more sample, as far off as can be: those so far may all agree.
    """
    weights, differences = as_weights(log_weights), returns - baseline[:, None]
    weights /= weights.sum()
    gains = weights @ differences
    return gains, weights**2 @ (differences - gains) ** 2 + (WIDEST_GAP * weights @ weights) ** 2


def _softmax(scores: Array) -> Array:
    odds = as_weights(scores)
    return odds / odds.sum()
