"""Walks from the roots to the horizon, into a tree in sequence form and a list of its leaves.

Each player's first infostate is a made-up one, whose sequences are their hands. Its strategy is
their range.
"""

from collections import defaultdict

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
from skull_spiel.algorithms.lookahead.leaves import Knowledge, arrange_leaves
from skull_spiel.algorithms.lookahead.roots import Roots
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.runtime.keys import seal_all
from skull_spiel.algorithms.runtime.numbering import Numbering
from skull_spiel.algorithms.subgames.listing import PATHS
from skull_spiel.algorithms.trees.arrays import INDEX, Found, Tree, arrange
from skull_spiel.algorithms.trees.building import TooLargeError, most_histories
from skull_spiel.algorithms.trees.enumerator import Nodes, joined_moves
from skull_spiel.algorithms.trees.foreign_walk import ImperfectRecallError
from skull_spiel.algorithms.trees.size import roughly
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.system import memory

# Any large odd number. It keeps a pair of keys apart from another pair.
_MIXER = 0x2545F4914F6CDD1D
# A rough estimate is enough to refuse a tree that is far too large, and the walk finds the rest.
FEWER_PATHS = 20


class Walked:
    def __init__(self, roots: Roots, horizon: Horizon) -> None:
        self.roots, self.horizon, self._players = roots, horizon, roots.game.num_players()
        self.hands, self.root_hands = zip(*map(roots.hands, range(self._players)), strict=True)
        # Of the hands at the leaves.
        self.names: list[str] = []
        # What is gathered on the way: arrays in parts, and keys by number.
        self._parts = defaultdict[str, list[Array]](list)
        self._numberings = defaultdict[str, Numbering](lambda: Numbering(0))
        rows, engine = self._rows_at_roots(), engine_if_ours(roots.game)
        self._walk(
            CompiledFollowing(engine, rows, horizon) if engine else StateFollowing(rows, horizon)
        )
        self.tree, places = self._tree()
        self._find_leaves(places)
        del self._parts, self._numberings

    def _rows_at_roots(self) -> Array:
        """As if each player had just chosen their hand."""
        rows = self.roots.rows.copy()
        facts, seats = rows["facts"], rows["seats"]
        facts["root"] = np.arange(len(rows))
        facts["public"] = facts["decisions"] = facts["chapters"] = 0
        for player, (names, hands) in enumerate(zip(self.hands, self.root_hands, strict=True)):
            keys, chooser = keys_of(names), np.full(len(names), player)
            sequences = keys + SEAT_STRIDE * player
            seats["knowledge"][:, player] = keys[hands]
            seats["sequence"][:, player] = sequences[hands]
            parents = np.full_like(sequences, sequences[0])
            self._note_choices(Choices(sequences, chooser, chooser, parents))
        return rows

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

    def _number(self, kind: str, keys: Array) -> tuple[Array, Array]:
        """Numbers the keys as they are first met. Also gives the places of the new ones."""
        numbering, known = self._numberings[kind], len(self._numberings[kind])
        # The table takes 0 for an empty slot.
        flat = np.where(keys, keys, 1).ravel()
        numbers = numbering.numbers_of(flat, np.empty((len(flat), 0), bool))
        highest = np.maximum.accumulate(np.append(known - 1, numbers))
        return numbers.reshape(keys.shape).astype(INDEX), np.flatnonzero(np.diff(highest))

    def _keep(self, **arrays: Array) -> None:
        for name, array in arrays.items():
            self._parts[name].append(array)

    def _joined(self, name: str, *shape: int) -> Array:
        parts = self._parts.pop(name, None)
        return np.concatenate(parts) if parts else np.empty((0, *shape), np.int64)

    def _note_choices(self, choices: Choices) -> None:
        _, new = self._number("sequences", choices.keys)
        _, new_pairs = self._number("with parents", choices.keys ^ choices.parents * _MIXER)
        if len(new_pairs) > len(new):
            raise ImperfectRecallError(
                f"{short_name(self.roots.game)} lacks perfect recall: a player forgets a move"
            )
        parents, _ = self._number("sequences", choices.parents[new])
        self._keep(infostate=choices.infostates[new], owner=choices.players[new], parent=parents)

    def _note_ends(self, following: Following, ends: Nodes) -> None:
        returns, rows = following.finish(ends.positions), following.rows(ends.positions)
        chances = ends.chances * self.roots.weights[rows["facts"]["root"]]
        sequences, _ = self._number("sequences", rows["seats"]["sequence"])
        is_over = following.movers(ends.positions) == GAME_OVER
        payoffs = returns * chances[:, None]
        self._keep(terminal=sequences[is_over], payoff=payoffs[is_over], chance=chances[is_over])
        if not is_over.all():
            self._note_leaves(*(each[~is_over] for each in (rows, ends.moves, sequences, chances)))

    def _note_leaves(self, rows: Array, moves: Array, sequences: Array, chances: Array) -> None:
        facts, seats = rows["facts"], rows["seats"]
        leaves, new = self._number("leaves", facts["public"])
        self._keep(leaf_root=facts["root"][new], leaf_moves=moves[new])
        # A player's knowledge tells the leaf too, but in another library's game it need not.
        keys = seats["knowledge"] + facts["public"][:, None] + SEAT_STRIDE * np.r_[: self._players]
        infostates, new = self._number("leaf infostates", keys)
        self._keep(leaf_sequences=sequences, leaf_infostates=infostates, leaf_chance=chances)

        at, players = np.divmod(new, self._players)
        names, unnamed = self._number("hands", seats["hand"][at, players])
        for row, player in zip(at[unnamed].tolist(), players[unnamed].tolist(), strict=True):
            state = self.roots.state(facts["root"][row], moves[row])
            self.names.append(self.roots.hand_name(state, player))
        own = sequences[at, players], seats["own_chance"][at, players]
        self._keep(**Knowledge(players.astype(np.int8), leaves[at], names, *own)._asdict())

    def _tree(self) -> tuple[Tree, Array]:
        """Also, by sequence as it was met, its number in the tree."""
        keys, players, parents = map(self._joined, ("infostate", "owner", "parent"))
        places = 1 + players.argsort(kind="stable").argsort()
        among_own = places - np.append(0, np.bincount(players).cumsum())[players]
        firsts = np.flatnonzero(np.append(True, np.diff(keys) != 0))
        owners, sizes = players[firsts], np.diff(firsts, append=len(keys))
        above = among_own[parents[firsts]]
        above[: self._players] = 0
        # An empty terminal keeps the arrays from being empty.
        empty = np.zeros(self._players, np.int64)
        found = Found(
            owners,
            seal_all(keys[firsts] - SEAT_STRIDE * owners, sizes),
            above,
            sizes,
            np.vstack([among_own[self._joined("terminal", self._players)], empty]).T.copy(),
            np.vstack([self._joined("payoff", self._players), empty]).T,
            np.append(self._joined("chance"), 0.0),
        )
        return arrange(found), places.astype(INDEX)

    def _find_leaves(self, places: Array) -> None:
        # One history of each leaf.
        self.leaf_roots = self._joined("leaf_root")
        self.leaf_moves = joined_moves(self._parts["leaf_moves"] or [self.roots.moves[:0]])
        known = Knowledge(*map(self._joined, Knowledge._fields))
        self.leaves = arrange_leaves(
            known._replace(sequences=places[known.sequences]),
            self.names,
            places[self._joined("leaf_sequences", self._players)].T,
            self._joined("leaf_infostates", self._players).T,
            self._joined("leaf_chance"),
        )
