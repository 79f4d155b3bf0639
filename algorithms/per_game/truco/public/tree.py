"""The public states of a game in which two players make calls, and show their cards one by one.

A *move* is a card's strength, or else a call, or the hiding of a card. The players each play a card
before either plays another. Public states from which the game goes on alike share a *node*, so the
tree is small, and what tells them apart is where their part of a *table* starts.

A table has a *slot* for each hand and *option* of each public state with a choice. The options are
to show the hand's weakest card, its next, and so on, and then the other moves. Of equal cards only
the first is an option. Each option's slots are a vector over the hands, in whole sets of lanes, so
the processor takes many hands at once. A state's slots come first, then its children's parts.

Once one player's last card is shown, the *follower* knows who has the better one, and nothing else
matters. So one state stands for every last card shown, and has a vector over those. The follower's
vector is twice as long: for each card shown a losing hand, and then for each a winning one.

A hidden card stays in its player's hand, where the best card then plays the last trick.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from skull_spiel.algorithms.per_game.truco.public.hands import HandIndex, Removal, removal_of
from skull_spiel.games.core.contract import GAME_OVER, Array, record_type
from skull_spiel.games.jit.simd import LANES, padded

PLAYERS = 2
NOBODY = NO_EDGE = -1
# An edge leaves the hands as they are, or shows a card, or shows the game's first last card.
PLAIN, SHOW, SHOW_LAST = range(3)
# An option's entry in a table counts as at least this, so a hand with no positive one is uniform.
LEAST_WEIGHT = np.float32(1e-30)

NODE = record_type(
    player=np.int64,
    follower=np.int64,
    wins_ties=np.int64,
    cards=(np.int64, PLAYERS),
    widths=(np.int64, PLAYERS),
    first_edge=np.int64,
    end_edge=np.int64,
    # How many slots it has in a table, how many with its subtree's, and how many are for `SHOW`.
    stored=np.int64,
    size=np.int64,
    card_slots=np.int64,
    # What a walk needs for its slots, and for the vectors of the children that its cards lead to.
    room=np.int64,
    # Where its slots start in `floors` and `sources`.
    first_slot=np.int64,
    payoffs=(np.float32, 2),
)
# `slot` is its option's first, or a `SHOW`'s start in `places`. `offset` leads to the child's part.
EDGE = record_type(kind=np.int64, move=np.int64, child=np.int64, slot=np.int64, offset=np.int64)


# Its moves, and the number of its child. A last card has one edge for all strengths.
Edge: TypeAlias = tuple[tuple[int, ...], int]


class PublicState(NamedTuple):
    # Or GAME_OVER.
    player: int
    # How many each player has not shown.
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
    # By slot of a node: `LEAST_WEIGHT`, or 0 where the hand lacks the option. And for a card, the
    # place of the hand that it leaves, if the vectors of all strengths' children were joined.
    floors: Array
    sources: Array
    # The other way round: by hand of a child, the slot that leads to it.
    places: Array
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

    @property
    def removal(self) -> Removal:
        return removal_of(tuple(self.deck.tolist()), self.cards)

    def paying(self, worth: Mapping[int, float]) -> "PublicTree":
        """The tree in which each payoff is replaced by what it is worth."""
        nodes = self.nodes.copy()
        is_over = nodes["player"] == GAME_OVER
        nodes["payoffs"][is_over] = np.vectorize(worth.__getitem__, [float])(
            nodes["payoffs"][is_over]
        )
        return self._replace(nodes=nodes)


def assemble(states: Sequence[PublicState], strengths: int, moves: int) -> PublicTree:
    """The states are in the order of the nodes. The tree suits any deck, and has an empty one."""
    hands, cards = HandIndex(strengths, max(states[-1].cards)), max(states[-1].cards)
    widths = [padded(len(each)) for each in hands.cards]
    # By the cards held, or 0 where no card is an option: each has room for any other options.
    layouts = [_layout(hands, size * (size > 1), widths, moves) for size in range(cards + 1)]
    floors, sources, places = zip(*layouts, strict=True)
    first_slots, first_places = (np.cumsum([0, *map(len, each)]) for each in (floors, places))
    nodes, edges = np.zeros(len(states), NODE), list[tuple[int, ...]]()
    edge_of = np.full((len(states), moves), NO_EDGE)
    for number, state in enumerate(states):
        own_widths = [widths[size] for size in state.cards]
        if state.follower != NOBODY:
            own_widths = [LANES * (1 + (player == state.follower)) for player in range(PLAYERS)]
        kinds = [_kind(state, own[0], strengths) for own, _ in state.edges]
        width = own_widths[state.player] if kinds else 0
        held = state.cards[state.player] if SHOW in kinds else 0
        options = held + len(kinds) - kinds.count(SHOW)
        stored = size = width * options * (options > 1)
        slot = card_slots = width * held
        for (own, child), kind in zip(state.edges, kinds, strict=True):
            edge_of[number, own] = len(edges)
            first = first_places[held] + own[0] * widths[held - 1] if kind == SHOW else slot
            edges.append((kind, own[0], child, first, size))
            slot, size = slot + width * (kind != SHOW), size + nodes["size"][child]
        room = stored + (strengths * widths[held - 1] if held else 2 * LANES)
        nodes[number] = (
            *(state.player, state.follower, state.wins_ties, state.cards, own_widths),
            *(len(edges) - len(kinds), len(edges)),
            *(stored, size, card_slots, room, first_slots[held], state.payoffs),
        )
    return PublicTree(
        nodes,
        np.array(edges, EDGE),
        np.concatenate(floors),
        np.concatenate(sources),
        np.concatenate(places),
        edge_of,
        np.zeros(strengths, np.int64),
        hands.with_card,
        hands.first,
    )


def _kind(state: PublicState, move: int, strengths: int) -> int:
    if move >= strengths or state.follower != NOBODY:
        return PLAIN
    return SHOW if state.cards[state.player] > 1 else SHOW_LAST


def _layout(hands: HandIndex, size: int, widths: list[int], moves: int) -> tuple[Array, ...]:
    """The floors, sources and places of a node in which a hand of this size shows a card."""
    strengths, width, below = hands.with_card.shape[1], widths[size], widths[size - 1]
    floors = np.full((size + moves - strengths + 1) * max(widths), LEAST_WEIGHT)
    sources, places = np.zeros(len(floors), np.uint16), np.zeros(strengths * below, np.uint16)
    # Each padding lane keeps its first option, so that no hand has none.
    floors[width : size * width] = 0
    for strength in range(strengths if size else 0):
        larger = hands.with_card[hands.of_size(size - 1), strength] - hands.first[size]
        slots = width * (hands.cards[size][larger] < strength).sum(axis=1) + larger
        left = strength * below + np.arange(len(slots))
        floors[slots], sources[slots], places[left] = LEAST_WEIGHT, left, slots
    return floors, sources, places
