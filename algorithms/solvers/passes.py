"""The CFR family's iterations on the CPU, over a tree in blocks."""

import functools
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias

import numpy as np

from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.solvers.regret_matching import (
    COUNT,
    LEARN,
    SPREAD,
    Learning,
    Rule,
    take_steps,
)
from skull_spiel.algorithms.trees.arrays import Tree, normalise
from skull_spiel.algorithms.trees.blocks import lay_out
from skull_spiel.games.core.contract import Array
from skull_spiel.system.interrupts import interrupt_deferred

# Sequences and payoffs to visit between looks at the clock.
SLICE = 30_000_000
# With fewer of them in an iteration, handing work to threads costs more than it saves.
WORTH_THREADS = 1_000_000
# A thread that finishes early takes another share.
SHARES_A_THREAD = 8

# Steps that can be taken in any order, or at once.
Stage: TypeAlias = list[tuple[int, int]]


def stages_of(parts: list[range], alternating: bool) -> Iterator[Stage]:
    """One iteration. Players see each other only through their reach, which is spread last."""
    yield [(COUNT, 0)]
    for together in [[own] for own in parts] if alternating else [parts]:
        below = [part for own in together for part in own[:-1]]
        trunks = [own[-1] for own in together]
        for kind, chosen in (LEARN, below), (LEARN, trunks), (SPREAD, trunks), (SPREAD, below):
            yield [(kind, part) for part in chosen]


def as_steps(stage: Stage) -> Array:
    return np.array(stage, np.int64).reshape(-1, 2)


class Passes:
    """`get` and `set` name a field of `Learning`, and keep to the tree's own order."""

    def __init__(self, tree: Tree, rule: Rule, alternating: bool, threads: int) -> None:
        blocks, self._places, parts = lay_out(tree)
        self._tree = tree
        self._learning = Learning(np.zeros(1, np.int64), *np.zeros((5, tree.sequences)))
        self._take_steps = functools.partial(take_steps, blocks, self._learning, rule)
        self._stages = list(map(as_steps, stages_of(parts, alternating)))
        self._steps = np.concatenate(self._stages)
        work = tree.sequences + len(blocks.payoffs)
        self._threads, self._slice = threads if work >= WORTH_THREADS else 1, 1 + SLICE // work

    def get(self, name: str) -> Array:
        return getattr(self._learning, name)[self._places]

    def set(self, name: str, values: Array) -> None:
        getattr(self._learning, name)[self._places] = values

    @property
    def iterations(self) -> int:
        return int(self._learning.iterations[0])

    def resume(self, iterations: int) -> None:
        """Spreads the strategy from no reach at all, which adds nothing to the average."""
        self._learning.iterations[:] = iterations
        self._learning.reach[0], self._learning.reach[1:] = 1, 0
        self._take_steps(self._steps[self._steps[:, 0] == SPREAD], 1)

    def advance(self, most: int) -> None:
        times = min(most, self._slice)
        if self._threads == 1:
            self._take_steps(self._steps, times)
            return
        with interrupt_deferred(), ThreadPoolExecutor(self._threads) as pool:
            for stage in filter(len, self._stages * times):
                shares = np.array_split(stage, min(len(stage), SHARES_A_THREAD * self._threads))
                list((pool.map if shares[1:] else map)(self._take_steps, shares, [1] * len(shares)))

    def average(self, each_player: best_response.Mapper = map) -> Array:
        tree, strategy = self._tree, np.empty(self._tree.sequences)
        strategy[0] = 1

        def fill(player: int) -> None:
            own = tree.sequences_by(player)
            strategy[own] = self._learning.average[self._places[own]]
            normalise(tree, player, strategy)

        list(each_player(fill, range(tree.players)))
        return strategy

    def measure(self) -> Measurement:
        if self._threads == 1:
            return best_response.measure(self._tree, self.average())
        with ThreadPoolExecutor(self._threads) as pool:
            return best_response.measure(self._tree, self.average(pool.map), pool.map)
