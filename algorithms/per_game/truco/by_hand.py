"""What a strategy does with each hand, exactly, when it plays itself.

It follows every pair of hands through every order of play, as far as the first call.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from skull_spiel.algorithms.per_game.truco.public.hands import HandIndex
from skull_spiel.algorithms.per_game.truco.public.infostates import Infostates, Weigher
from skull_spiel.algorithms.per_game.truco.public.tree import PLAYERS, PublicTree
from skull_spiel.algorithms.per_game.truco.variants import GAUDERIO
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.games.truco.parameters import MAX_CARDS
from skull_spiel.games.truco.position import ACCEPT, REFUSE, RETRUCO, TRUCO

ANSWERS = {"accepts": ACCEPT, "raises": RETRUCO, "refuses": REFUSE}
LEADS = ("leads_worst", "leads_middle", "leads_best")
COLUMNS = (
    *(f"{deed}_{trick + 1}" for deed in ("calls", "bluffs") for trick in range(MAX_CARDS)),
    *ANSWERS,
    *LEADS,
)
# A player whose chances of winning and of losing are this close is not behind.
ROUNDING = 1e-6


class _Lines(NamedTuple):
    """A row for each deal and order of play so far. Hands are numbered as in `HandIndex`."""

    nodes: Array
    chances: Array
    histories: Array
    # By player.
    dealt: Array
    held: Array

    def take(self, rows: Array) -> "_Lines":
        return _Lines(*(each[rows] for each in self))


def by_hand(tree: PublicTree, weigh: Weigher, names: list[str]) -> pd.DataFrame:
    """`names` are those of the strengths. `SolvedPolicy.by_hand` describes the columns."""
    tally, deals = _Tally(tree, weigh), tree.removal.deal_chances()
    whole, cards = tally.hands.of_size(MAX_CARDS), tally.hands.cards[MAX_CARDS]
    pairs = (whole.start + np.argwhere(deals)).astype(np.int16)
    roots = np.full(len(pairs), len(tree.nodes) - 1, np.int32)
    tally.follow(_Lines(roots, deals[deals > 0], np.empty((len(pairs), 0), np.int8), pairs, pairs))

    shares, rows = deals.sum(axis=1), []
    for player in range(PLAYERS):
        for hand in sorted(np.flatnonzero(shares), key=lambda hand: [*-cards[hand, ::-1]]):
            count = math.prod(map(math.comb, tree.deck, tally.hands.counts[whole][hand]))
            deeds = [tally.sums[name][player, whole][hand] / shares[hand] for name in COLUMNS]
            rows.append((player, *(names[card] for card in cards[hand, ::-1]), count, *deeds))
    return pd.DataFrame(rows, columns=["player", "best", "middle", "worst", "hands", *COLUMNS])


class _Tally:
    def __init__(self, tree: PublicTree, weigh: Weigher) -> None:
        self._tree, self._weigh, self.hands = tree, weigh, HandIndex(len(tree.deck), MAX_CARDS)
        self._counts = self.hands.counts.astype(np.int8)
        self._children = tree.edges["child"][tree.edge_of].astype(np.int32)
        self._without_card = np.zeros(self._counts.shape, np.int16)
        for hand, larger in enumerate(self.hands.with_card):
            self._without_card[larger, range(len(larger))] = hand
        # By column, player and hand dealt.
        self.sums = {name: np.zeros((PLAYERS, len(self._counts))) for name in COLUMNS}

    def follow(self, lines: _Lines) -> Array:
        """Returns 1 for each line that player 0 would win with the cards face up, or else -1."""
        nodes, winners = self._tree.nodes, np.zeros(len(lines.nodes), np.int8)
        players = nodes["player"][lines.nodes]
        if (is_over := players == GAME_OVER).any():
            ends, (shown, last) = lines.nodes[is_over], lines.histories[is_over, -2:].T
            follower_wins = last + nodes["wins_ties"][ends] > shown
            winners[is_over] = np.sign(nodes["payoffs"][ends, follower_wins.astype(int)])
        for player in range(PLAYERS):
            if (acts := players == player).any():
                winners[acts] = self._take_turn(player, lines.take(acts))
        return winners

    def _take_turn(self, player: int, lines: _Lines) -> Array:
        states, chances = self._ask(player, lines)
        rows, cards = np.nonzero(self._counts[lines.held[:, player]])
        after = self._after(lines.take(rows), cards, chances[states[rows], cards])
        after.held[:, player] = self._without_card[after.held[:, player], cards]
        if not lines.histories.shape[1]:
            places = after.dealt[:, player] - self.hands.first[MAX_CARDS]
            equals = self._counts[after.dealt[:, player], cards]
            for name, placed in zip(LEADS, self.hands.cards[MAX_CARDS][places].T, strict=True):
                self._add(name, player, after, (placed == cards) / equals)
        sign, wins = 1 if player == 0 else -1, np.zeros(len(states), bool)
        wins[rows[self.follow(after) == sign]] = True
        outcomes = np.where(wins, 1, -1)

        trick = 1 + lines.histories.shape[1] // PLAYERS
        called = self._after(lines, self._move(TRUCO), chances[states, self._move(TRUCO)])
        is_behind = np.bincount(states, lines.chances * (outcomes + ROUNDING)) < 0
        self._add(f"calls_{trick}", player, called, 1)
        self._add(f"bluffs_{trick}", player, called, is_behind[states])
        states, chances = self._ask(1 - player, called)
        for name, action in ANSWERS.items():
            self._add(name, 1 - player, called, chances[states, self._move(action)])
        return sign * outcomes

    def _ask(self, player: int, lines: _Lines) -> tuple[Array, Array]:
        """Each line's information state, and each of those's probabilities by move."""
        places = self._tree.moves ** np.arange(lines.histories.shape[1])
        keys = lines.histories @ places * len(self._counts) + lines.held[:, player]
        _, firsts, states = np.unique(keys, return_index=True, return_inverse=True)
        held = self._counts[lines.held[firsts, player]]
        weights = self._weigh(Infostates(held, lines.histories[firsts]))
        return states, weights / weights.sum(axis=1, keepdims=True, dtype=np.float32)

    def _after(self, lines: _Lines, moves: Array | int, chances: Array) -> _Lines:
        column = np.full(len(chances), moves, np.int8)
        return lines._replace(
            nodes=self._children[lines.nodes, moves],
            chances=lines.chances * chances,
            histories=np.column_stack((lines.histories, column)),
        )

    def _move(self, call: int) -> int:
        return len(self._tree.deck) + GAUDERIO.calls.index(call)

    def _add(self, name: str, player: int, lines: _Lines, shares: Array | int) -> None:
        np.add.at(self.sums[name][player], lines.dealt[:, player], lines.chances * shares)
