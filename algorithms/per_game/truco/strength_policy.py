"""Policies over the real cards that go by their strengths alone.

A strength's probability is split evenly among the cards of that strength in hand. Any other split
would let the suit of a card tell the opponent what else its player holds.
"""

import functools
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyspiel
from scipy.sparse import csr_array

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.per_game.truco.by_hand import by_hand
from skull_spiel.algorithms.per_game.truco.public.infostates import (
    NO_MOVE,
    NO_SLOT,
    Infostates,
    slots_of,
    tabulate,
)
from skull_spiel.algorithms.per_game.truco.public.packing import ROUNDED, packed_size, unpack
from skull_spiel.algorithms.per_game.truco.public.passes import Passes
from skull_spiel.algorithms.per_game.truco.public.tree import PLAYERS, PublicTree
from skull_spiel.algorithms.per_game.truco.public_states import public_tree, solved_tree
from skull_spiel.algorithms.per_game.truco.variants import GAUDERIO, Rankings, unmet_hand_needs
from skull_spiel.algorithms.policies.tensor import TensorPolicy
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array
from skull_spiel.games.truco.deck import DECK_SIZE
from skull_spiel.games.truco.parameters import MAX_CARDS
from skull_spiel.games.truco.position import ACTION_NAMES, FOLD, NO_CARD
from skull_spiel.games.truco.words import DEEDS, OWN_CARD
from skull_spiel.system.atomic import PathLike
from skull_spiel.system.cores import all_cores


class StrengthPolicy(TensorPolicy, ABC):
    """Of the information state it reads the cards still held, and the moves so far."""

    def __init__(self, game: pyspiel.Game, tree: PublicTree) -> None:
        super().__init__(game, self._read_tensors, "information_state", sparse=True)
        self.tree, self._engine = tree, compiled_game.engine_of(game)
        self._moves = Rankings(self._engine.parameters).moves[NO_CARD]
        # By action and move: whether it makes that one. The last move stands for none.
        self._makes = np.equal.outer(self._moves, range(tree.moves + 1)).astype(np.float32)
        sizes = {name: math.prod(shape) for name, shape in self._engine.pieces(True).items()}
        self._piece_starts = dict(
            zip(sizes, itertools.accumulate([0, *sizes.values()]), strict=False)
        )
        told = sorted(self._engine.definition.told_words)
        self._moves_by_column = np.array(
            [self._moves[word % DEEDS] if word < OWN_CARD else NO_MOVE for word in told], np.int8
        )

    @abstractmethod
    def weigh(self, states: Infostates) -> Array:
        """By state and move: weights, in proportion to which it plays the legal moves."""

    def weights(self) -> Array:
        """Its table for `tree`."""
        return tabulate(self.tree, self.weigh)

    def at_states(self, states: Sequence[pyspiel.State]) -> Array:
        # Quicker than by their tensors.
        cards, legal = np.zeros((2, len(states), len(ACTION_NAMES)), bool)
        histories = self._no_histories(len(states))
        for row, state in enumerate(states):
            history, first = state.history(), MAX_CARDS * state.current_player()
            dealt, actions = history[first : first + MAX_CARDS], history[PLAYERS * MAX_CARDS :]
            cards[row, [card for card in dealt if card not in actions]] = True
            legal[row, state.legal_actions()] = True
            histories[row, : len(actions)] = self._moves[actions]
        return self._spread(cards[:, :DECK_SIZE], histories, legal)

    def _read_tensors(self, tensors: csr_array, legal: Array) -> Array:
        hand, history = self._piece_starts["hand"], self._piece_starts["history"]
        words, histories = tensors[:, history:].tocoo(), self._no_histories(len(legal))
        places, columns = np.divmod(words.col, len(self._moves_by_column))
        histories[words.row, places] = self._moves_by_column[columns]
        return self._spread(tensors[:, hand : hand + DECK_SIZE].toarray(), histories, legal)

    def _no_histories(self, count: int) -> Array:
        return np.full((count, self._engine.definition.max_words), NO_MOVE, np.int8)

    def _spread(self, cards: Array, histories: Array, legal: Array) -> Array:
        """By state and action."""
        held = (cards @ self._makes[:DECK_SIZE, : len(self.tree.deck)]).astype(np.int8)
        weights = self.weigh(Infostates(held, histories)).take(self._moves, axis=1, mode="clip")
        equals = (legal @ self._makes)[:, self._moves]
        chances = np.divide(weights, equals, out=np.zeros(legal.shape), where=legal, dtype=float)
        return chances / chances.sum(axis=1, keepdims=True)


class UniformPolicy(StrengthPolicy):
    """Each legal action is as likely as any other, so a strength counts once for each card."""

    def __init__(self, game: pyspiel.Game) -> None:
        super().__init__(game, public_tree(compiled_game.parameters_of(game)))

    def weigh(self, states: Infostates) -> Array:
        return np.pad(states.held, ((0, 0), (0, len(GAUDERIO.calls))), constant_values=1)


@pickled_by_name
class SolvedPolicy(StrengthPolicy):
    """A packed table from `public_cfr`. It never folds.

    After a move of its own that it never makes, an average strategy makes a best response.
    """

    FORMAT, VERSION = "strategy by strength", 1

    def __init__(self, game: pyspiel.Game, strategy: Array, is_average: bool = True) -> None:
        super().__init__(game, solved_tree(compiled_game.parameters_of(game)))
        self._strategy, self._is_average = strategy, is_average

    @functools.cached_property
    def _table(self) -> Array:
        table = unpack(self.tree, self._strategy)
        if self._is_average:
            passes = Passes(self.tree, all_cores())
            passes.complete(table, passes.reach(table))
        return table

    def weigh(self, states: Infostates) -> Array:
        slots = slots_of(self.tree, states)
        weights = self._table[slots] * (slots != NO_SLOT)
        weights[~weights.any(axis=1)] = 1
        weights[:, self._moves[FOLD]] = 0
        return weights

    def weights(self) -> Array:
        return self._table

    def by_hand(self) -> pd.DataFrame:
        """Sums up, exactly, what the policy does with each hand when it plays itself.

        Returns:
            A row for each `player` and hand: its `best`, `middle` and `worst` card, each named by
            the deck's first of that strength, and how many real `hands` that is. The rest are
            chances, given the hand: that the player `calls_1` truco in the first trick (and so on),
            that they do so as `bluffs_1`, that they are called and answer with `accepts`, `raises`
            or `refuses`, and that the hand's first move is `leads_best`, `leads_middle` or
            `leads_worst`. A bluff is a call by a player who, for all they know, is more likely to
            lose than to win if the remaining cards are played face up.
        """
        if self._engine.parameters.top_value == 1:
            raise ValueError("by_hand is about calls, and top_value=1 allows none")
        firsts = self._makes.argmax(axis=0)[: len(self.tree.deck)]
        return by_hand(self.tree, self.weigh, [ACTION_NAMES[card] for card in firsts])

    def write(self, path: PathLike) -> None:
        arrays = {"strategy": self._strategy}
        files.save(path, self.FORMAT, self.VERSION, self.game, arrays, compress=True)

    @staticmethod
    def read(saved: files.Saved) -> "SolvedPolicy":
        saved.require(
            not unmet_hand_needs(saved.game), "its game is not one that public_cfr solves"
        )
        size = packed_size(solved_tree(compiled_game.parameters_of(saved.game)))
        return SolvedPolicy(saved.game, saved.array("strategy", ROUNDED, (size,)))

    def __reduce__(self) -> tuple[object, ...]:
        return SolvedPolicy, (self.game, self._strategy, self._is_average)

    def __repr__(self) -> str:
        game = short_name(self.game)
        return f"<strategy by strength for {game}: {len(self._strategy):,} probabilities>"
