"""The CFR family's iterations on a GPU, a level at a time. Nothing is atomic, so runs repeat."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.solvers.regret_matching import (
    Learning,
    Rule,
    discounts,
    share_of,
    updated,
    weight_of,
)
from skull_spiel.algorithms.trees.arrays import Tree, normalised
from skull_spiel.algorithms.trees.levels import Levels, in_levels
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.system.interrupts import interrupt_deferred

if TYPE_CHECKING:
    from skull_spiel.algorithms.gpu.device import Device, Work

# Sequences and payoffs to visit between looks at the clock, and the most iterations.
SLICE, MOST_AT_ONCE = 3_000_000_000, 2_000
# What an iteration keeps of a positive regret and of a negative one, and its weight in the average.
POSITIVE, NEGATIVE, WEIGHT = FACTORS = range(3)
# The bytes for a sequence: five numbers of `Learning`, two to measure with, and its offsets.
BYTES_A_SEQUENCE = 9 * 8


class DevicePasses:
    """It has the methods of `Passes`."""

    def __init__(self, device: "Device", tree: Tree, rule: Rule, alternating: bool) -> None:
        levels, self._ranges, self._earliest = in_levels(tree)
        needed = sum(each.nbytes for each in levels) + BYTES_A_SEQUENCE * tree.sequences
        device.require_room(needed, "this tree", "Leave out device.")
        self._device, self._tree, self._levels = device, tree, Levels(*map(device.tensor, levels))
        learning = self._learning = Learning(
            device.zeros(1, "int64"), *(device.zeros(tree.sequences) for _ in Learning._fields[1:])
        )
        # By infostate.
        self._worth, factors = device.zeros(len(tree.keys)), device.zeros(len(FACTORS))
        self._slice = min(1 + SLICE // (tree.sequences + len(levels.payoffs)), MOST_AT_ONCE)
        players = range(tree.players)
        self._spreads = [self._each_level(_spread, each, learning, factors) for each in players]
        steps = [device.bind(_count, None, 1, learning.iterations, factors, rule)]
        for together in [[each] for each in players] if alternating else [[*players]]:
            for each in together:
                learns = self._each_level(
                    _learn, each, learning, self._worth, factors, rule.prediction
                )
                steps += [self._gatherer(each, learning.reach), *reversed(learns)]
            steps += [step for each in together for step in self._spreads[each]]
        self._iterate = device.as_graph(lambda: _take(steps))

    def _each_level(
        self, body: Callable[..., None], player: int, *arguments: object
    ) -> list["Work"]:
        return [
            self._device.bind(body, None, len(level), level.start, self._levels, *arguments)
            for level in self._ranges[player]
        ]

    def _gatherer(self, player: int, reach: Array) -> "Work":
        own, given = self._tree.sequences_by(player), (self._levels, reach, self._learning.values)
        return self._device.bind(_gather, None, own.stop - own.start, own.start, *given)

    def get(self, name: str) -> Array:
        return getattr(self._learning, name).cpu().numpy().copy()

    def set(self, name: str, values: Array) -> None:
        getattr(self._learning, name).copy_(self._device.tensor(values))

    @property
    def iterations(self) -> int:
        """It waits for the device."""
        return int(self._learning.iterations[0])

    def resume(self, iterations: int) -> None:
        self._learning.iterations[:] = iterations
        self._learning.reach[0], self._learning.reach[1:] = 1, 0
        _take(step for steps in self._spreads for step in steps)

    def advance(self, most: int) -> None:
        with interrupt_deferred():
            for _ in range(min(most, self._slice)):
                self._iterate()

    def average(self) -> Array:
        return normalised(self._tree, self.get("average"))

    def measure(self) -> Measurement:
        tree, levels, values = self._tree, self._levels, self._learning.values
        reach, on_policy, gains = self._device.zeros(tree.sequences) + 1, [], 0.0
        for player in range(tree.players):
            _take(self._each_level(_follow, player, self._learning.average, reach))
        for player, earliest in enumerate(self._earliest):
            self._gatherer(player, reach)()
            own, early = tree.sequences_by(player), slice(earliest.start, earliest.stop)
            earned = float(values[own] @ reach[own])
            _take(reversed(self._each_level(_maximise, player, values, self._worth)))
            top = next(iter(self._ranges[player]), range(0))
            gains += float(self._worth[levels.order[top.start : top.stop]].sum()) - earned
            on_policy.append(
                earned + float(levels.payoffs[early] @ reach[levels.others[:, early]].prod(0))
            )
        return Measurement(tuple(on_policy), max(0.0, gains / tree.players))


def _take(steps: Iterable["Work"]) -> None:
    for step in steps:
        step()


@compiled
def _count(index: int, iterations: Array, factors: Array, rule: Rule) -> None:
    iterations[0] += 1
    factors[POSITIVE], factors[NEGATIVE] = discounts(rule, float(iterations[0]))
    factors[WEIGHT] = weight_of(rule, float(iterations[0]))


@compiled
def _gather(index: int, first: int, levels: Levels, reach: Array, values: Array) -> None:
    sequence, total = first + index, 0.0
    for place in range(levels.first_payoff[sequence], levels.first_payoff[sequence + 1]):
        value = levels.payoffs[place]
        for other in range(len(levels.others)):
            value *= reach[levels.others[other, place]]
        total += value
    values[sequence] = total


@inlined
def _with_children(levels: Levels, sequence: int, values: Array, worth: Array) -> float:
    value = values[sequence]
    for child in range(levels.first_child[sequence], levels.first_child[sequence + 1]):
        value += worth[levels.children[child]]
    return float(value)


@compiled
def _learn(
    index: int,
    first: int,
    levels: Levels,
    learning: Learning,
    worth: Array,
    factors: Array,
    prediction: float,
) -> None:
    infostate, expected, total = levels.order[first + index], 0.0, 0.0
    regrets, strategy, values = learning.regrets, learning.strategy, learning.values
    start, end = levels.starts[infostate], levels.starts[infostate + 1]
    for sequence in range(start, end):
        values[sequence] = _with_children(levels, sequence, values, worth)
        expected += strategy[sequence] * values[sequence]
    worth[infostate], kept = expected, (factors[POSITIVE], factors[NEGATIVE])
    for sequence in range(start, end):
        regrets[sequence], strategy[sequence] = updated(
            regrets[sequence], values[sequence], expected, kept, prediction
        )
        total += strategy[sequence]
    for sequence in range(start, end):
        strategy[sequence] = share_of(strategy[sequence], total, end - start)


@compiled
def _spread(index: int, first: int, levels: Levels, learning: Learning, factors: Array) -> None:
    infostate, reach = levels.order[first + index], learning.reach
    for sequence in range(levels.starts[infostate], levels.starts[infostate + 1]):
        learning.average[sequence] += factors[WEIGHT] * reach[sequence]
        reach[sequence] = reach[levels.parents[infostate]] * learning.strategy[sequence]


@compiled
def _follow(index: int, first: int, levels: Levels, weights: Array, reach: Array) -> None:
    """The reach of the strategy that is in proportion to the weights."""
    infostate, total = levels.order[first + index], 0.0
    start, end = levels.starts[infostate], levels.starts[infostate + 1]
    for sequence in range(start, end):
        total += weights[sequence]
    for sequence in range(start, end):
        reach[sequence] = reach[levels.parents[infostate]] * share_of(
            weights[sequence], total, end - start
        )


@compiled
def _maximise(index: int, first: int, levels: Levels, values: Array, worth: Array) -> None:
    infostate, best = levels.order[first + index], -np.inf
    for sequence in range(levels.starts[infostate], levels.starts[infostate + 1]):
        best = max(best, _with_children(levels, sequence, values, worth))
    worth[infostate] = best
