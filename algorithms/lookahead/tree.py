"""Walks from the roots to the horizon, into a tree in sequence form and a list of its leaves.

Each player's first infostate is a made-up one, whose sequences are their hands. Its strategy is
their range.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.game_access.compiled_game import engine_if_ours
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.lookahead.following import (
    SEAT_STRIDE,
    Choices,
    CompiledFollowing,
    Following,
    Horizon,
    StateFollowing,
    keys_of,
)
from skull_spiel.algorithms.lookahead.roots import Roots
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.runtime.batch_kernels import NO_MOVE
from skull_spiel.algorithms.runtime.keys import seal_all
from skull_spiel.algorithms.runtime.numbering import Numbering
from skull_spiel.algorithms.subgames.listing import PATHS
from skull_spiel.algorithms.trees.arrays import INDEX, Found, arrange
from skull_spiel.algorithms.trees.building import TooLargeError, most_histories
from skull_spiel.algorithms.trees.enumerator import Nodes
from skull_spiel.algorithms.trees.foreign_walk import ImperfectRecallError
from skull_spiel.algorithms.trees.size import roughly
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.system import memory


class Leaves(NamedTuple):
    """A *slot* is a place in an array of players × leaves × most hands, flattened."""

    # By player, the histories that end at a leaf: the others' sequences, the player's infostate,
    # the chance, and where its run ends. A run shares the first of those sequences.
    others: Array
    infostates: Array
    chances: Array
    run_ends: Array
    # By infostate at a leaf, a player's together: its sequence, slot and own chance.
    first_infostate: Array
    own_sequences: Array
    own_slots: Array
    own_chances: Array
    # By player, leaf and place: the number of the hand's name, or `NO_HAND`.
    hands: Array


NO_HAND = -1
# Any large odd number. It keeps a pair of keys apart from another pair.
_MIXER = 0x2545F4914F6CDD1D
# A rough estimate is enough to refuse a tree that is far too large, and the walk finds the rest.
FEWER_PATHS = 20


class _Firsts:
    """Numbers keys as they are first met."""

    def __init__(self) -> None:
        self._numbering = Numbering(0)

    def __call__(self, keys: Array) -> tuple[Array, Array]:
        """Their numbers, and the places of the new ones."""
        known = len(self._numbering)
        # The table takes 0 for an empty slot.
        numbers = self._numbering.numbers_of(
            np.where(keys, keys, 1), np.empty((len(keys), 0), bool)
        )
        return numbers, np.flatnonzero(
            np.diff(np.maximum.accumulate(np.append(known - 1, numbers)))
        )


class Walked:
    def __init__(self, roots: Roots, horizon: Horizon) -> None:
        self.roots, self.horizon, self._players = roots, horizon, range(roots.game.num_players())
        # What is gathered on the way, in parts.
        self._parts = defaultdict[str, list[Array]](list)
        self._numbers = defaultdict[str, _Firsts](_Firsts)
        self.hands, self.root_hands = zip(*map(roots.hands, self._players), strict=True)
        self.names: list[str] = []
        rows = roots.rows.copy()
        rows["facts"]["root"] = np.arange(len(rows))
        rows["facts"]["public"] = rows["facts"]["decisions"] = rows["facts"]["chapters"] = 0
        for player, (names, places) in enumerate(zip(self.hands, self.root_hands, strict=True)):
            keys, alike = keys_of(names), np.zeros(len(names), np.int64)
            own = keys + SEAT_STRIDE * player
            rows["seats"]["knowledge"][:, player] = keys[places]
            rows["seats"]["sequence"][:, player] = own[places]
            self._note_choices(
                Choices(own, alike + player, alike + player, np.full_like(own, own[0]))
            )
        engine = engine_if_ours(roots.game)
        self._walk(
            CompiledFollowing(engine, rows, horizon) if engine else StateFollowing(rows, horizon)
        )
        self._arrange()
        del self._parts, self._numbers

    def _walk(self, following: Following) -> None:
        game, paths = self.roots.game, PATHS[isinstance(following, CompiledFollowing)]
        limit, estimate = most_histories(game, memory.budget()), 0
        following.on_choices = self._note_choices
        with Progress("walking the tree", unit="histories") as bar:
            for met, ends in following.walk():
                bar.update(met)
                if not estimate and bar.done > paths:
                    following.on_choices = None
                    estimate = following.estimate(paths // FEWER_PATHS)[0]
                    following.on_choices = self._note_choices
                if max(estimate, bar.done) > limit:
                    raise TooLargeError(
                        f"this lookahead in {short_name(game)} has an estimated "
                        f"{roughly(max(estimate, bar.done))} histories, and there is room for "
                        f"{roughly(limit)}. Give a smaller depth, or take a later state"
                    )
                if len(ends.chances):
                    self._note_ends(following, ends)

    def _keep(self, **arrays: Array) -> None:
        for name, array in arrays.items():
            self._parts[name].append(array)

    def _joined(self, name: str, *shape: int) -> Array:
        parts = self._parts.pop(name, None)
        return np.concatenate(parts) if parts else np.empty((0, *shape), np.int64)

    def _note_choices(self, choices: Choices) -> None:
        _, new = self._numbers["sequences"](choices.keys)
        if len(self._numbers["with parents"](choices.keys ^ choices.parents * _MIXER)[1]) > len(
            new
        ):
            raise ImperfectRecallError(
                f"{short_name(self.roots.game)} lacks perfect recall: a player forgets a move"
            )
        parents, _ = self._numbers["sequences"](choices.parents[new])
        self._keep(
            infostates=choices.infostates[new], players=choices.players[new], parents=parents
        )

    def _note_ends(self, following: Following, ends: Nodes) -> None:
        returns, rows = following.finish(ends.positions), following.rows(ends.positions)
        chances = ends.chances * self.roots.weights[rows["facts"]["root"]]
        keys = rows["seats"]["sequence"]
        sequences = self._numbers["sequences"](keys.ravel())[0].reshape(keys.shape).astype(INDEX)
        is_over = following.movers(ends.positions) == GAME_OVER
        self._keep(
            terminals=sequences[is_over],
            payoffs=(returns * chances[:, None])[is_over],
            chances=chances[is_over],
        )
        if is_over.all():
            return
        rows, moves, sequences = rows[~is_over], ends.moves[~is_over], sequences[~is_over]
        facts, seats = rows["facts"], rows["seats"]
        leaves, new = self._numbers["leaves"](facts["public"])
        self._keep(leaf_roots=facts["root"][new], leaf_moves=moves[new])
        # A player's knowledge tells the leaf too, but in another library's game it need not.
        keys = (
            seats["knowledge"] + facts["public"][:, None] + SEAT_STRIDE * np.arange(seats.shape[1])
        )
        infostates, new = self._numbers["leaf infostates"](keys.ravel())
        at, players = np.divmod(new, seats.shape[1])
        names, unnamed = self._numbers["hands"](seats["hand"][at, players])
        for row, player in zip(at[unnamed].tolist(), players[unnamed].tolist(), strict=True):
            self.names.append(
                self.roots.hand_name(self.roots.state(facts["root"][row], moves[row]), player)
            )
        self._keep(
            leaf_sequences=sequences,
            leaf_infostates=infostates.reshape(keys.shape).astype(INDEX),
            leaf_chances=chances[~is_over],
            own=np.column_stack([players, leaves[at], names, sequences[at, players]]).astype(INDEX),
            own_chances=seats["own_chance"][at, players],
        )

    def _arrange(self) -> None:
        count = len(self._players)
        keys, players, parents = map(self._joined, ("infostates", "players", "parents"))
        # By sequence as it was met: its number in the tree, and among its player's.
        numbers = 1 + players.argsort(kind="stable").argsort()
        own = numbers - np.append(0, np.bincount(players).cumsum())[players]
        firsts = np.flatnonzero(np.append(True, np.diff(keys) != 0))
        sizes = np.diff(firsts, append=len(keys))
        owners = players[firsts]
        above = own[parents[firsts]]
        above[:count] = 0
        # An empty terminal keeps the arrays from being empty.
        terminals = np.vstack([own[self._joined("terminals", count)], np.zeros(count, np.int64)])
        payoffs = np.vstack([self._joined("payoffs", count), np.zeros(count)])
        chances = np.append(self._joined("chances"), 0.0)
        sealed = seal_all(keys[firsts] - SEAT_STRIDE * owners, sizes)
        self.tree = arrange(
            Found(owners, sealed, above, sizes, terminals.T.copy(), payoffs.T, chances)
        )
        self.leaf_roots, moves = self._joined("leaf_roots"), self._parts.pop("leaf_moves", [])
        self.leaf_moves = np.full(
            (len(self.leaf_roots), max((each.shape[1] for each in moves), default=0)),
            NO_MOVE,
            np.int32,
        )
        for first, each in zip(np.cumsum([0, *map(len, moves)]), moves, strict=False):
            self.leaf_moves[first : first + len(each), : each.shape[1]] = each
        self.leaves = self._leaves(numbers.astype(INDEX))

    def _leaves(self, numbers: Array) -> Leaves:
        count, leaves, named = len(self._players), len(self.leaf_roots), max(len(self.names), 1)
        players, leaf, names, sequences = self._joined("own", 4).T.astype(np.int64)
        # At each leaf, a player's hands are in the order of their names.
        by_name = np.argsort(self.names) if self.names else np.empty(0, np.int64)
        codes, pairs = np.unique(
            (players * leaves + leaf) * named + by_name.argsort()[names], return_inverse=True
        )
        rows, ranks = np.divmod(codes, named)
        places = np.arange(len(rows)) - rows.searchsorted(rows)
        hands = np.full((count, leaves, places.max(initial=-1) + 1), NO_HAND, np.int32)
        hands.flat[slots := rows * hands.shape[2] + places] = by_name[ranks]
        slots, order = slots[pairs].astype(INDEX), players.argsort(kind="stable")
        ends = numbers[self._joined("leaf_sequences", count)].T
        infostates = order.argsort().astype(INDEX)[self._joined("leaf_infostates", count)].T
        others, own, chances, run_ends = _in_runs(ends, infostates, self._joined("leaf_chances"))
        return Leaves(
            others,
            own,
            chances,
            run_ends,
            players[order].searchsorted(range(count + 1)),
            numbers[sequences[order]],
            slots[order],
            self._joined("own_chances").astype(float)[order],
            hands,
        )


def _in_runs(sequences: Array, infostates: Array, chances: Array) -> tuple[Array, ...]:
    """Near an equilibrium most sequences are never played, and their runs can be skipped."""
    (players, count), seats = sequences.shape, np.arange(len(sequences))
    # A lone player's only other is the empty sequence.
    others = np.zeros((players, max(players - 1, 1), count), INDEX)
    own, run_ends = np.empty((2, players, count), INDEX)
    sorted_chances = np.empty((players, count))
    for player in seats:
        order = sequences[player - 1].argsort(kind="stable") if players > 1 else np.arange(count)
        others[player, : players - 1] = sequences[player - seats[1:]][:, order]
        own[player], sorted_chances[player] = infostates[player, order], chances[order]
        run_ends[player] = others[player, 0].searchsorted(others[player, 0], side="right")
    return others, own, sorted_chances, run_ends
