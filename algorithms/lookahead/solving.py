"""CFR's own steps on a lookahead's tree, with the ranges above it and the user's values below."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from skull_spiel.algorithms.arguments.checks import as_floats
from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.lookahead.leaves import NO_HAND, Leaves, add_leaves, find_ranges
from skull_spiel.algorithms.lookahead.tree import Walked
from skull_spiel.algorithms.reporting.progress import LongCall
from skull_spiel.algorithms.solvers.passes import as_steps, stages_of
from skull_spiel.algorithms.solvers.regret_matching import SPREAD, Learning, Rule, take_steps
from skull_spiel.algorithms.trees.arrays import gather_payoffs, normalised
from skull_spiel.algorithms.trees.blocks import Blocks, lay_out
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled

LeafValues: TypeAlias = Callable[[Array], ArrayLike]


class Turn(NamedTuple):
    """The players who update together, and their steps before and after the ranges are put back."""

    players: Array
    learning: Array
    spreading: Array


class Solved(NamedTuple):
    strategy: Array
    values: list[Array]
    value: tuple[float, ...]
    leaf_ranges: Array


class Ready:
    """All the set-up. A solve keeps nothing here, so several can go on at once."""

    def __init__(self, walked: Walked) -> None:
        self._walked, tree, leaves = walked, walked.tree, walked.leaves
        self._blocks, self._places, parts = lay_out(tree)
        self._leaves = leaves._replace(
            sequences=self._places[leaves.sequences],
            own_sequences=self._places[leaves.own_sequences],
        )
        self._spans = [
            slice(first := tree.sequences_by(player).start, first + len(hands))
            for player, hands in enumerate(walked.hands)
        ]
        self._hands = np.concatenate([self._places[span] for span in self._spans])
        self._uniform = np.empty(tree.sequences)
        self._uniform[self._places] = normalised(tree, np.zeros(tree.sequences))
        self._turns = {each: _turns(parts, each) for each in (False, True)}
        # By sequence, the hand that it follows from.
        self._hand_of = np.arange(tree.sequences)
        parents = np.append(0, tree.parents.repeat(np.diff(tree.starts)))
        while (above := parents[self._hand_of]).any():
            self._hand_of = np.where(above, above, self._hand_of)

    def solve(
        self,
        ranges: list[Array],
        leaf_values: LeafValues,
        rule: Rule,
        alternating: bool,
        call: LongCall,
    ) -> Solved:
        scales = np.array([each.max() for each in ranges])
        held = np.concatenate([each / scale for each, scale in zip(ranges, scales, strict=True)])
        learning = Learning(np.zeros(1, np.int64), *np.zeros((5, len(self._uniform))))
        learning.strategy[:] = self._uniform
        learning.strategy[self._hands] = held
        learning.reach[0] = 1
        leaves, values = self._leaves, np.zeros(self._leaves.hands.shape)
        at_leaves = np.zeros(values.shape)
        take_steps(self._blocks, learning, rule, self._turns[False][0].spreading, 1)
        find_ranges(leaves, learning.reach, np.arange(len(ranges)), scales, at_leaves)
        given = self._blocks, leaves, self._hands, learning, rule, held, scales, at_leaves
        with call.step():
            while call.done != call.total:
                for turn in self._turns[alternating]:
                    values = self._asked(leaf_values, at_leaves) if values.size else values
                    _take_turn(*given, turn, values)
                call.done += 1
        return self._appraise(learning.average[self._places], held, scales, leaf_values, at_leaves)

    def _asked(self, leaf_values: LeafValues, ranges: Array) -> Array:
        answer = leaf_values(ranges.copy())
        try:
            values = as_floats(answer)
        except (TypeError, ValueError, RuntimeError):
            values = np.empty(())
        if values.shape != ranges.shape:
            given = f"the shape {values.shape}" if values.ndim else f"this {type(answer).__name__}"
            raise ValueError(
                f"leaf_values must give {len(ranges)} arrays of numbers, each of the shape "
                f"{ranges.shape[1:]} (leaves, most hands); not {given}"
            )
        if not np.isfinite(values).all():
            is_wrong = ~np.isfinite(values) & (self._leaves.hands != NO_HAND)
            for player, leaf, hand in np.argwhere(is_wrong):
                raise ValueError(
                    f"leaf_values gave {values[player, leaf, hand]} at leaf {leaf}, "
                    f"for player {player}'s hand {hand}"
                )
        return values

    def _appraise(
        self, average: Array, held: Array, scales: Array, leaf_values: LeafValues, at_leaves: Array
    ) -> Solved:
        """A hand that is never held has no average, so it plays a best response."""
        tree, hands = self._walked.tree, np.r_[*self._spans]
        strategy = normalised(tree, average)
        strategy[hands] = held
        reach = best_response.reach_of(tree, strategy)
        in_blocks, earned = np.zeros((2, len(average)))
        in_blocks[self._places] = reach
        find_ranges(self._leaves, in_blocks, np.arange(tree.players), scales, at_leaves)
        paid = self._asked(leaf_values, at_leaves) if at_leaves.size else at_leaves
        for player in range(tree.players):
            add_leaves(self._leaves, player, in_blocks, paid, earned)
        earned, is_unheld = earned[self._places], strategy[self._hand_of] == 0
        for player in range(tree.players):
            gather_payoffs(tree, player, reach, earned)
        strategy = np.where(is_unheld, best_response.best_strategy(tree, earned), strategy)
        strategy[hands] = 1
        totals = np.bincount(self._hand_of, earned * best_response.reach_of(tree, strategy))
        return Solved(strategy, *self._expected(totals, reach), at_leaves)

    def _expected(self, totals: Array, reach: Array) -> tuple[list[Array], tuple[float, ...]]:
        """From counterfactual values: the expected return of each hand, and of each player."""
        own = list(zip(self._spans, self._walked.root_hands, strict=True))
        # By player and root.
        ranges = np.array([reach[span][hands] for span, hands in own])
        weights = self._walked.roots.weights
        values, whole = [], weights @ ranges.prod(axis=0) or np.nan
        for player, (span, hands) in enumerate(own):
            others = np.bincount(hands, weights * np.delete(ranges, player, axis=0).prod(axis=0))
            values.append(
                np.divide(totals[span], others, out=np.zeros(len(others)), where=others > 0)
            )
        return values, tuple(float(totals[span] @ reach[span] / whole) for span in self._spans)


def _turns(parts: list[range], alternating: bool) -> list[Turn]:
    steps = as_steps([step for stage in stages_of(parts, alternating) for step in stage])
    is_spread = steps[:, 0] == SPREAD
    pieces = np.split(steps, 1 + np.flatnonzero(np.diff(is_spread)))
    groups = np.arange(len(parts)).reshape(len(pieces) // 2, -1)
    return list(map(Turn, groups, pieces[::2], pieces[1::2]))


@compiled
def _take_turn(
    blocks: Blocks,
    leaves: Leaves,
    hands: Array,
    learning: Learning,
    rule: Rule,
    ranges: Array,
    scales: Array,
    at_leaves: Array,
    turn: Turn,
    values: Array,
) -> None:
    for player in turn.players:
        add_leaves(leaves, player, learning.reach, values, learning.values)
    take_steps(blocks, learning, rule, turn.learning, 1)
    for hand in range(len(hands)):
        learning.strategy[hands[hand]] = ranges[hand]
    take_steps(blocks, learning, rule, turn.spreading, 1)
    find_ranges(leaves, learning.reach, turn.players, scales, at_leaves)
