"""The steps of a walk that count the ways to deal the cards: at the end, and at a last card.

Vectors are given by where they start in `work`.
"""

import numpy as np

from skull_spiel.algorithms.per_game.truco.public.hands import Removal
from skull_spiel.algorithms.per_game.truco.public.tree import NOBODY
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.jit.compiling import inlined
from skull_spiel.games.jit.simd import (
    LANES,
    Lanes,
    if_above,
    load,
    spread,
    store,
    sums_after,
    sums_before,
    total,
)

# Added to a card's strength, it wins a tie and changes nothing else.
EDGE_ON_TIES = np.float32(0.5)


@inlined
def add(array: Array, index: int, lanes: Lanes) -> None:
    store(array, index, load(array, index) + lanes)


@inlined
def pay(
    removal: Removal, node: Record, shown: int, player: int, work: Array, reach: int, values: int
) -> None:
    """Adds the counterfactual value of each of the player's hands, where the game is over."""
    payoff, if_follower_wins = _payoffs(node, player)
    first = load(work, reach)
    if node.follower == player:
        add(work, values, payoff * first)
        add(work, values + LANES, if_follower_wins * first)
    elif node.follower != NOBODY:
        add(work, values, payoff * first + if_follower_wins * load(work, reach + LANES))
    elif node.cards[0] == node.cards[1] == 1:
        left = load(removal.left, shown * LANES)
        add(work, values, payoff * left * (total(left * first) - first))
    else:
        opposing, width = node.cards[1 - player], node.widths[player]
        start = removal.matrix_starts[shown, int(node.cards[player] > opposing)]
        weights = work[reach : reach + removal.hands[opposing]]
        for hand in range(0, width, LANES):
            sums = spread(0)
            for row in range(len(weights)):
                sums += weights[row] * load(removal.ways, start + row * width + hand)
            add(work, values + hand, payoff * sums)


@inlined
def merge_reach(
    removal: Removal, node: Record, shown: int, work: Array, reach: int, merged: int
) -> None:
    """From the follower's reach by hand, to that of losing and of winning against each card."""
    held = node.cards[node.follower]
    if held == 1:
        losing, winning = _against_each_card(removal, node, shown, load(work, reach))
    else:
        losing = winning = spread(0)
        start, cards = removal.matrix_starts[shown, 0], load(removal.best, removal.starts[1])
        best, edge = removal.best[removal.starts[held] :], EDGE_ON_TIES * np.float32(node.wins_ties)
        weights = work[reach : reach + removal.hands[held]]
        for hand in range(len(weights)):
            ways = weights[hand] * load(removal.ways, start + hand * LANES)
            wins = if_above(best[hand] + edge, cards, ways, 0)
            losing, winning = losing + (ways - wins), winning + wins
    store(work, merged, losing)
    store(work, merged + LANES, winning)


@inlined
def _against_each_card(
    removal: Removal, node: Record, shown: int, reach: Lanes
) -> tuple[Lanes, Lanes]:
    left = load(removal.left, shown * LANES)
    weaker, stronger = sums_before(left * reach), sums_after(left * reach)
    equal = (left - 1) * reach
    if node.wins_ties:
        return left * weaker, left * (stronger + equal)
    return left * (weaker + equal), left * stronger


@inlined
def add_unmerged(
    removal: Removal, node: Record, shown: int, work: Array, merged: int, values: int
) -> None:
    """The way back: adds the follower's values of losing and of winning to those of their hands."""
    held = node.cards[node.follower]
    if held == 1:
        left = load(removal.left, shown * LANES)
        losing, winning = load(work, merged), load(work, merged + LANES)
        tying = (left - 1) * (winning if node.wins_ties else losing)
        add(work, values, left * (sums_before(left * winning) + tying + sums_after(left * losing)))
        return
    start, width = removal.matrix_starts[shown, 1], removal.starts[held + 1] - removal.starts[held]
    if_losing, if_winning = work[merged : merged + removal.hands[1]], work[merged + LANES :]
    for hand in range(0, width, LANES):
        best = load(removal.best, removal.starts[held] + hand) + EDGE_ON_TIES * node.wins_ties
        sums = spread(0)
        for card in range(len(if_losing)):
            value = if_above(best, card, if_winning[card], if_losing[card])
            sums += value * load(removal.ways, start + card * width + hand)
        add(work, values + hand, sums)


@inlined
def show_down(removal: Removal, end: Record, player: int, state: Record, work: Array) -> None:
    """A short cut for a last trick in which nobody has a choice."""
    merged, (if_loses, if_wins) = state.by_slot, _payoffs(end, player)
    if player == end.follower:
        reach = load(work, state.reach)
        store(work, merged, if_loses * reach)
        store(work, merged + LANES, if_wins * reach)
        add_unmerged(removal, end, state.shown, work, merged, state.values)
    else:
        merge_reach(removal, end, state.shown, work, state.reach, merged)
        pay(removal, end, state.shown, player, work, merged, state.values)


@inlined
def _payoffs(node: Record, player: int) -> tuple[np.float32, np.float32]:
    sign = np.float32(1 - 2 * player)
    return sign * node.payoffs[0], sign * node.payoffs[1]
