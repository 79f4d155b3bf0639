"""The public states of a game in which two players make calls, and show their cards one by one.

A *move* is a card's strength, or else a call. The players show a card each before either shows
another. Public states from which the game goes on alike share a *node*, so the tree is small, and
what tells them apart is where their part of a *table* starts. A table has a *slot* for each hand
and move of each public state with a choice. A state's slots come first, then its children's parts.

Once one player's last card is shown, the *follower* knows who has the better one, and nothing else
matters. So one state stands for every last card shown, and has a vector over those. The follower's
vector is twice as long: for each card shown a losing hand, and then for each a winning one.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from skull_spiel.algorithms.trees.public.hands import HandIndex
from skull_spiel.games.core.contract import Array, record_type

PLAYERS = 2
NOBODY = NO_EDGE = -1
# An edge leaves the hands as they are, or shows a card, or shows the game's first last card.
PLAIN, SHOW, SHOW_LAST = range(3)

NODE = record_type(
    player=np.int64,
    follower=np.int64,
    wins_ties=np.int64,
    cards=(np.int64, PLAYERS),
    widths=(np.int64, PLAYERS),
    first_edge=np.int64,
    end_edge=np.int64,
    # Its slots' range in `owners`, how many of them a table keeps, and how many with its subtree's.
    first_slot=np.int64,
    end_slot=np.int64,
    stored=np.int64,
    size=np.int64,
    payoffs=(np.float32, 2),
)
# Its slots are the player's hands in the child, in order. `offset` leads to the child's part.
EDGE = record_type(kind=np.int64, move=np.int64, child=np.int64, slot=np.int64, offset=np.int64)


# Its moves, and the number of its child. A last card has one edge for all strengths.
Edge: TypeAlias = tuple[tuple[int, ...], int]


class PublicState(NamedTuple):
    # Or GAME_OVER.
    player: int
    # How many each player still holds.
    cards: tuple[int, ...]
    follower: int = NOBODY
    wins_ties: bool = False
    edges: tuple[Edge, ...] = ()
    # Player 0's, if the follower's card loses and if it wins. Without a follower they are equal.
    payoffs: tuple[float, float] = (0, 0)


class PublicTree(NamedTuple):
    """Children come before their parents, so the root is the last node."""

    nodes: Array
    edges: Array
    # By slot of a node: the place in the player's vector of the hand that it belongs to.
    owners: Array
    # By node and move.
    edge_of: Array
    # By strength: how many cards the deck has.
    deck: Array
    # As in `HandIndex`.
    with_card: Array
    first_hand: Array

    @property
    def size(self) -> int:
        """That of a table."""
        return int(self.nodes["size"][-1])

    @property
    def moves(self) -> int:
        return self.edge_of.shape[1]

    @property
    def cards(self) -> int:
        return int(self.nodes["cards"][-1, 0])


def assemble(states: Sequence[PublicState], deck: Array, moves: int) -> PublicTree:
    """The states are in the order of the nodes."""
    hands = HandIndex(len(deck), max(states[-1].cards))
    nodes, edges = np.zeros(len(states), NODE), list[tuple[int, ...]]()
    edge_of = np.full((len(states), moves), NO_EDGE)
    # Nodes with the same owners share them, which keeps them in the processor's cache.
    first_slots, owners = dict[tuple[int, ...], int](), list[int]()
    for number, state in enumerate(states):
        widths = _widths(state, hands, len(deck))
        ways = [_way_on(state, own[0], hands, widths[state.player]) for own, _ in state.edges]
        slots = tuple(hand for _, each in ways for hand in each)
        if first_slots.setdefault(slots, len(owners)) == len(owners):
            owners += slots
        stored = size = len(slots) if len(ways) > 1 else 0
        slot = 0
        for (own, child), (kind, each) in zip(state.edges, ways, strict=True):
            edge_of[number, own] = len(edges)
            edges.append((kind, own[0], child, slot, size))
            slot, size = slot + len(each), size + nodes["size"][child]
        nodes[number] = (
            *(state.player, state.follower, state.wins_ties, state.cards, widths),
            *(len(edges) - len(ways), len(edges)),
            *(first_slots[slots], first_slots[slots] + len(slots), stored, size, state.payoffs),
        )
    return PublicTree(
        nodes,
        np.array(edges, EDGE),
        np.array(owners, np.uint16),
        edge_of,
        deck,
        hands.with_card,
        hands.first,
    )


def _widths(state: PublicState, hands: HandIndex, strengths: int) -> list[int]:
    if state.follower == NOBODY:
        return [len(hands.cards[size]) for size in state.cards]
    return [strengths * (1 + (player == state.follower)) for player in range(PLAYERS)]


def _way_on(
    state: PublicState, move: int, hands: HandIndex, width: int
) -> tuple[int, Sequence[int]]:
    """An edge's kind, and the hand that owns each of its slots."""
    size = state.cards[state.player]
    if move >= hands.with_card.shape[1] or state.follower != NOBODY:
        return PLAIN, range(width)
    if size == 1:
        return SHOW_LAST, range(width)
    return SHOW, (hands.with_card[hands.of_size(size - 1), move] - hands.first[size]).tolist()
