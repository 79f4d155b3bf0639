"""The steps of a walk that count the ways to deal the cards: at the end, and at a last card."""

import numpy as np

from skull_spiel.algorithms.trees.public.hands import Removal
from skull_spiel.algorithms.trees.public.tree import NOBODY
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.jit.compiling import inlined

ZERO, ONE = np.float32(0), np.float32(1)


@inlined
def pay(
    removal: Removal, node: Record, shown: int, player: int, reach: Array, values: Array
) -> None:
    """The counterfactual value of each of the player's hands, where the game is over."""
    sign = ONE if player == 0 else -ONE
    payoff, if_follower_wins = sign * node.payoffs[0], sign * node.payoffs[1]
    width, left = node.widths[player], removal.left[shown]
    if node.follower == player:
        winning = values[len(left) :]
        for card in range(len(left)):
            values[card], winning[card] = payoff * reach[card], if_follower_wins * reach[card]
    elif node.follower != NOBODY:
        winning = reach[len(left) :]
        for card in range(len(left)):
            values[card] = payoff * reach[card] + if_follower_wins * winning[card]
    elif node.cards[0] == node.cards[1] == 1:
        total = ZERO
        for card in range(len(left)):
            total += left[card] * reach[card]
        for card in range(len(left)):
            values[card] = payoff * left[card] * (total - reach[card])
    else:
        start = removal.matrix_starts[shown, int(node.cards[player] > node.cards[1 - player])]
        for hand in range(width):
            values[hand] = ZERO
        for opposing in range(node.widths[1 - player]):
            if reach[opposing]:
                stake, ways = payoff * reach[opposing], removal.ways[start + opposing * width :]
                for hand in range(width):
                    values[hand] += stake * ways[hand]


@inlined
def merge_reach(left: Array, wins_ties: int, reach: Array, merged: Array) -> None:
    """From the follower's reach by card, to that of losing and of winning against each card."""
    strengths, weaker, stronger = len(left), ZERO, ZERO
    for low in range(strengths):
        high = strengths - 1 - low
        merged[low], merged[strengths + high] = left[low] * weaker, left[high] * stronger
        weaker += left[low] * reach[low]
        stronger += left[high] * reach[high]
    tying = merged[wins_ties * strengths :]
    for card in range(strengths):
        tying[card] += left[card] * (left[card] - ONE) * reach[card]


@inlined
def add_unmerged(left: Array, wins_ties: int, merged: Array, values: Array) -> None:
    """The way back: adds the follower's values of losing and of winning to those of their cards."""
    strengths, beaten, unbeaten = len(left), ZERO, ZERO
    tying = merged[wins_ties * strengths :]
    for low in range(strengths):
        high = strengths - 1 - low
        values[low] += left[low] * (beaten + (left[low] - ONE) * tying[low])
        values[high] += left[high] * unbeaten
        beaten += left[low] * merged[strengths + low]
        unbeaten += left[high] * merged[high]
