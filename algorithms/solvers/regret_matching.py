"""The compiled steps of an iteration of CFR, on a tree in blocks."""

import math
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.trees.arrays import ONE, ROUNDING
from skull_spiel.algorithms.trees.blocks import MAX_WIDTH, Blocks
from skull_spiel.games.core.contract import Array, record_type
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import scratch

# A step begins an iteration, or updates a part's strategy, or spreads it into the part's reach.
COUNT, LEARN, SPREAD = range(3)
BY_INFOSTATE = record_type(of=(np.float64, MAX_WIDTH))


class Rule(NamedTuple):
    """The family of discounted CFR (Brown and Sandholm, 2019), with a prediction added.

    After iteration t, a positive regret is multiplied by t^alpha / (t^alpha + 1), and a negative
    one by the same with beta. The iteration has the weight t^gamma in the average strategy.
    """

    alpha: float
    beta: float
    gamma: float
    # How much of this iteration's regret is predicted to come again in the next.
    prediction: float = 0.0
    # Each exponent moves by so much, evenly over the first `horizon` iterations.
    alpha_change: float = 0.0
    beta_change: float = 0.0
    gamma_change: float = 0.0
    horizon: float = 1000


class Learning(NamedTuple):
    """By sequence, but for the count. The first four are the solver's whole state."""

    iterations: Array
    regrets: Array
    average: Array
    strategy: Array
    reach: Array
    # Zero between iterations, but for the empty sequence's, which is never read.
    values: Array


@compiled
def take_steps(blocks: Blocks, learning: Learning, rule: Rule, steps: Array, times: int) -> None:
    """Each row of `steps` is a kind of step, and a part."""
    for number in range(times * len(steps)):
        kind, part = steps[number % len(steps), 0], steps[number % len(steps), 1]
        iteration = float(learning.iterations[0])
        if kind == COUNT:
            learning.iterations[0] += 1
        elif kind == LEARN:
            _gather(blocks, part, learning.reach, learning.values)
            _learn(blocks, part, learning, discounts(rule, iteration), rule.prediction)
        else:
            _spread(blocks, part, learning, weight_of(rule, iteration))


@compiled
def discounts(rule: Rule, iteration: float) -> tuple[float, float]:
    """What is kept of a positive regret, and of a negative one."""
    share = min(iteration / rule.horizon, 1.0)
    alpha, beta = rule.alpha + share * rule.alpha_change, rule.beta + share * rule.beta_change
    return _discount(iteration, alpha), _discount(iteration, beta)


@compiled
def weight_of(rule: Rule, iteration: float) -> float:
    """As if the average were multiplied by (t / (t + 1))^gamma after each iteration t."""
    if not (rule.gamma_change and iteration):
        return float(iteration**rule.gamma)
    moved = min(iteration, rule.horizon)
    # The sum of min(t / horizon, 1) * log((t + 1) / t) over the earlier iterations.
    logs = ((moved - 1) * math.log(moved) - math.lgamma(moved)) / rule.horizon
    logs += math.log(iteration / moved)
    return float(iteration**rule.gamma * math.exp(rule.gamma_change * logs))


@compiled
def _discount(iteration: float, exponent: float) -> float:
    """An exponent of infinity keeps all of a regret, and minus infinity none, from the start."""
    power = math.inf if math.isinf(exponent) else iteration**exponent
    if math.isinf(power):
        return 1.0 if exponent > 0 else 0.0
    return power / (power + 1)


@compiled
def _gather(blocks: Blocks, part: int, reach: Array, values: Array) -> None:
    """Adds to each sequence what it earns at once, against the others' reach."""
    sequences, payoffs = blocks.sequences, blocks.payoffs
    for run in range(blocks.first_run[part], blocks.first_run[part + 1]):
        if reach[blocks.gates[run]] == 0:
            continue
        first, last = blocks.first_payoff[run], blocks.first_payoff[run + ONE]
        if len(sequences) == 2:
            for index in range(first, last):
                values[sequences[0, index]] += payoffs[index] * reach[sequences[1, index]]
            continue
        for index in range(first, last):
            value = payoffs[index]
            for other in range(1, len(sequences)):
                value *= reach[sequences[other, index]]
            values[sequences[0, index]] += value


@compiled
def _learn(
    blocks: Blocks, part: int, learning: Learning, kept: tuple[float, float], prediction: float
) -> None:
    """Regret matching at each infostate, children first."""
    regrets, strategy, values = learning.regrets, learning.strategy, learning.values
    expected, totals = scratch(BY_INFOSTATE).of, scratch(BY_INFOSTATE).of
    for block in range(blocks.first_block[part], blocks.first_block[part + 1]):
        shape = blocks.shapes[block]
        start, first, width, actions = shape.start, shape.first, shape.width, shape.actions
        for infostate in range(width):
            expected[infostate] = totals[infostate] = 0.0
        for action in range(actions):
            for infostate in range(width):
                sequence = start + action * width + infostate
                expected[infostate] += strategy[sequence] * values[sequence]
        for infostate in range(width):
            values[blocks.parents[first + infostate]] += expected[infostate]
        for action in range(actions):
            for infostate in range(width):
                sequence = start + action * width + infostate
                regret, weight = updated(
                    regrets[sequence], values[sequence], expected[infostate], kept, prediction
                )
                regrets[sequence], strategy[sequence], values[sequence] = regret, weight, 0.0
                totals[infostate] += weight
        for action in range(actions):
            for infostate in range(width):
                sequence = start + action * width + infostate
                strategy[sequence] = share_of(strategy[sequence], totals[infostate], actions)


@compiled
def _spread(blocks: Blocks, part: int, learning: Learning, weight: float) -> None:
    """Adds the reach that was played to the average, and finds the new one, parents first."""
    reach, above = learning.reach, scratch(BY_INFOSTATE).of
    block = blocks.first_block[part + 1]
    while block > blocks.first_block[part]:
        block -= ONE
        shape = blocks.shapes[block]
        start, first, width, actions = shape.start, shape.first, shape.width, shape.actions
        for infostate in range(width):
            above[infostate] = reach[blocks.parents[first + infostate]]
        for action in range(actions):
            for infostate in range(width):
                sequence = start + action * width + infostate
                learning.average[sequence] += weight * reach[sequence]
                reach[sequence] = above[infostate] * learning.strategy[sequence]


@inlined
def updated(
    regret: float, value: float, expected: float, kept: tuple[float, float], prediction: float
) -> tuple[float, float]:
    """The rule: an action's new regret, and its weight in the next strategy."""
    immediate = _sum(value, -expected)
    regret = _sum(regret, immediate)
    regret *= kept[0] if regret > 0 else kept[1]
    return regret, max(regret + prediction * immediate, 0.0)


@inlined
def share_of(weight: float, total: float, actions: int) -> float:
    """An action's probability, which is uniform where no action has any weight."""
    even = 0.0 if total > 0 else 1.0
    return (weight + even) / (total + even * actions)


@inlined
def _sum(first: float, second: float) -> float:
    """Zero if they cancel but for rounding. Regret matching would follow such noise outright."""
    total = first + second
    return total if abs(total) > ROUNDING * abs(second) else 0.0
