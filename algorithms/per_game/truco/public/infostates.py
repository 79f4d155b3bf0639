"""Information states in a public tree: where their slots are, and a table for any policy."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from skull_spiel.algorithms.per_game.truco.public.hands import HandIndex
from skull_spiel.algorithms.per_game.truco.public.tree import (
    NO_EDGE,
    NOBODY,
    PLAYERS,
    SHOW,
    SHOW_LAST,
    PublicTree,
)
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.simd import LANES

NO_MOVE = NO_SLOT = -1


class Infostates(NamedTuple):
    """A row a state, of int8."""

    # By strength: how many cards the acting player has not shown.
    held: Array
    # The moves so far, which must be in the tree. `NO_MOVE` may stand anywhere among them.
    histories: Array

    def take(self, rows: Array | slice) -> "Infostates":
        return Infostates(self.held[rows], self.histories[rows])


# Gives weights by state and move. Each state's legal moves are played in proportion to them.
Weigher: TypeAlias = Callable[[Infostates], Array]


def slots_of(tree: PublicTree, states: Infostates) -> Array:
    """By state and move. It is `NO_SLOT` if the move is illegal, or the tree has no choice."""
    slots = np.empty((len(states.held), tree.moves), np.int64)
    _find_slots(tree, *states, slots)
    return slots


def tabulate(tree: PublicTree, weigh: Weigher) -> Array:
    """A table that plays as the policy does. It asks only where the player's own moves lead.

    A slot gets the weight with which chance and its player lead there. So where a follower's hands
    share a slot, the opponent meets the very mixture of them that the policy plays.
    """
    table, hands = np.zeros(tree.size, np.float32), HandIndex(len(tree.deck), tree.cards)
    dealt = [hand for hand in hands.counts[hands.of_size(tree.cards)] if (hand <= tree.deck).all()]
    with Progress("asking the policy", PLAYERS * len(dealt), " hands") as bar:
        for player in range(PLAYERS):
            for hand in dealt:
                _add_hand(tree, weigh, player, hand, table)
                bar.update()
    return table


def _add_hand(tree: PublicTree, weigh: Weigher, player: int, hand: Array, table: Array) -> None:
    """Follows one hand through the tree, a move at a time, in all its states at once."""
    strengths, children = len(hand), tree.edges["child"][tree.edge_of]
    is_open, acts = tree.edge_of != NO_EDGE, tree.nodes["player"] == player
    is_worth_going = is_open & (tree.nodes["size"][children] > 0)
    nodes, histories = np.array([len(tree.nodes) - 1]), np.empty((1, 0), np.int8)
    reach = np.array([math.prod(map(math.comb, tree.deck, hand))], np.float32)
    # By state, side (the opponent's, the player's) and move: the cards that could make it, or 1.
    ways = np.ones((1, 2, tree.moves), np.int8)
    ways[0, :, :strengths] = tree.deck - hand, hand
    while len(nodes):
        rows, sides = np.arange(len(nodes)), acts[nodes].astype(int)
        available = ways[rows, sides] * is_open[nodes]
        chances = np.where(acts[nodes, None], available > 0, available).astype(np.float32)
        own = np.flatnonzero(sides & (tree.nodes["stored"][nodes] > 0))
        states = Infostates(ways[own, 1, :strengths].copy(), histories[own])
        choices = np.flatnonzero(np.count_nonzero(available[own], axis=1) > 1)
        if len(choices):
            weights = weigh(states.take(choices)) * chances[own[choices]]
            chances[own[choices]] = weights / weights.sum(axis=1, keepdims=True)
        chances *= reach[:, None]
        slots = slots_of(tree, states)
        np.add.at(table, slots[slots != NO_SLOT], chances[own][slots != NO_SLOT])

        rows, moves = np.nonzero((chances > 0) & is_worth_going[nodes])
        nodes, reach, ways = children[nodes[rows], moves], chances[rows, moves], ways[rows]
        ways[np.arange(len(rows)), sides[rows], moves] -= moves < strengths
        histories = np.column_stack((histories[rows], moves.astype(np.int8)))


@compiled
def _find_slots(tree: PublicTree, held: Array, histories: Array, slots: Array) -> None:
    strengths = len(tree.deck)
    for row in range(len(held)):
        number, start, last_card = len(tree.nodes) - 1, 0, 0
        for move in histories[row]:
            if move != NO_MOVE:
                edge = tree.edges[tree.edge_of[number, move]]
                number, start = edge.child, start + edge.offset
                last_card = move if edge.kind == SHOW_LAST else last_card
        node = tree.nodes[number]
        place = _place_of(tree, held[row], NO_MOVE)
        if node.follower == node.player:
            best = strengths - 1
            while not held[row, best]:
                best -= 1
            place = last_card + LANES * (best + node.wins_ties > last_card)
        elif node.follower != NOBODY:
            place = last_card
        for move in range(slots.shape[1]):
            index, is_card = tree.edge_of[number, move], move < strengths
            if index == NO_EDGE or not node.stored or (is_card and not held[row, move]):
                slots[row, move] = NO_SLOT
            elif tree.edges[index].kind == SHOW:
                left = tree.edges[index].slot + _place_of(tree, held[row], move)
                slots[row, move] = start + tree.places[left]
            else:
                slots[row, move] = start + tree.edges[index].slot + place


@inlined
def _place_of(tree: PublicTree, held: Array, without: int) -> int:
    """A hand's place among those of its size, once a card of this strength has left it."""
    hand = size = 0
    for strength in range(len(held)):
        for _ in range(held[strength] - (strength == without)):
            hand, size = tree.with_card[hand, strength], size + 1
    return hand - tree.first_hand[size]
