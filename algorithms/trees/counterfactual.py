"""Reach and counterfactual values for a strategy that comes from outside, and so is checked."""

from skull_spiel.algorithms.trees.arrays import (
    ONE,
    Tree,
    gather_payoffs,
    infostates_of,
    sequences_of,
)
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled

# How far an infostate's probabilities may be from summing to 1. float32 is within this.
TOLERANCE = 1e-6


@compiled
def spread_if_sound(tree: Tree, player: int, strategy: Array, reach: Array) -> bool:
    """Like `spread_reach`. False if some infostate's numbers are not probabilities."""
    is_sound, reach[0] = True, 1
    for infostate in infostates_of(tree, player):
        above, total = reach[tree.parents[infostate]], 0.0
        # An exit inside the loop keeps the compiler from unrolling it, which is slow for so few.
        for sequence in sequences_of(tree, infostate):
            if not strategy[sequence] >= 0:
                return False
            reach[sequence] = above * strategy[sequence]
            total += strategy[sequence]
        is_sound &= abs(total - 1) <= TOLERANCE
    return is_sound


@compiled
def find_values(
    tree: Tree, player: int, strategy: Array, reach: Array, values: Array, as_regrets: bool
) -> bool:
    """Adds the player's counterfactual values, or regrets. False if a strategy is unsound."""
    for each in range(len(tree.terminals)):
        if not spread_if_sound(tree, each, strategy, reach):
            return False
    gather_payoffs(tree, player, reach, values)
    infostate = tree.first_infostate[player + 1]
    while infostate > tree.first_infostate[player]:
        infostate -= ONE
        expected = 0.0
        for sequence in sequences_of(tree, infostate):
            expected += strategy[sequence] * values[sequence]
        values[tree.parents[infostate]] += expected
        if as_regrets:
            for sequence in sequences_of(tree, infostate):
                values[sequence] -= expected
    return True
