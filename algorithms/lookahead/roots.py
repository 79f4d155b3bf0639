"""A public state's roots, each with its weight and its players' hands.

They are listed a chapter at a time. Histories with one position and the same hands are then one
root, so a late round of Skull & Roses has no more than an early one.
"""

import itertools
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import engine_if_ours
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.algorithms.game_access.traversal import after
from skull_spiel.algorithms.lookahead.following import CompiledFollowing, Horizon, keys_of, row_type
from skull_spiel.algorithms.runtime.batch_kernels import NO_MOVE
from skull_spiel.algorithms.subgames.listing import evidence_of, line_to, list_roots, listed
from skull_spiel.algorithms.trees.enumerator import every_branch
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.words import CHAPTER_MARK


class Roots(NamedTuple):
    game: pyspiel.Game
    prefix: list[int]
    # By root. Its moves after the prefix have `NO_MOVE` between them.
    rows: Array
    moves: Array
    weights: Array

    def state(self, root: int, later: Array | None = None) -> pyspiel.State:
        moves = self.moves[root] if later is None else np.append(self.moves[root], later)
        return after(self.game, self.prefix + moves[moves != NO_MOVE].tolist())

    def hand_name(self, state: pyspiel.State, player: int) -> str:
        if engine_if_ours(self.game):
            return str(state.observation_string(player))
        return str(state.information_state_string(player))

    def hands(self, player: int) -> tuple[list[str], Array]:
        """The names in order, and each root's place among them."""
        _, firsts, numbers = np.unique(self.rows["seats"]["hand"][:, player], True, True)
        names = [self.hand_name(self.state(root), player) for root in firsts]
        return sorted(names), np.argsort(np.argsort(names))[numbers]


def roots_at(state: pyspiel.State) -> Roots:
    game = state.get_game()
    if engine := engine_if_ours(game):
        return _by_chapters(state, engine)
    (prefix, nodes), seats = list_roots(state, every_branch), range(game.num_players())
    rows = np.zeros(len(nodes.chances), row_type(object, len(seats)))
    rows["position"], rows["seats"]["own_chance"] = nodes.positions, 1
    rows["seats"]["hand"] = [
        keys_of([*map(each.information_state_string, seats)]) for each in nodes.positions
    ]
    return Roots(game, prefix, rows, nodes.moves, nodes.chances / nodes.chances.max())


def _by_chapters(state: pyspiel.State, engine: Engine) -> Roots:
    line, game = line_to(state, engine), state.get_game()
    rows = np.zeros(1, row_type((np.int64, (engine.record.position_size,)), game.num_players()))
    rows["position"], rows["seats"]["own_chance"] = line[0].position, 1
    roots = Roots(game, line[0].history.tolist(), rows, np.empty((1, 0), np.int32), np.ones(1))
    starts = [
        step
        for step in range(1, len(line) - 1)
        if CHAPTER_MARK in line[step].log[len(line[step - 1].log) :]
    ]
    for first, last in itertools.pairwise([0, *starts, len(line) - 1]):
        roots.rows["facts"]["root"] = np.arange(len(roots.rows))
        following = CompiledFollowing(engine, roots.rows, Horizon(), evidence_of(line, first, last))
        nodes = listed(game, following)
        following.finish(nodes.positions)
        rows = following.rows(nodes.positions)
        origins, own = rows["facts"]["root"], rows["seats"]["own_chance"].prod(axis=1)
        moves = np.hstack([roots.moves[origins], nodes.moves])
        weights = roots.weights[origins] * nodes.chances / own
        roots = _merged(roots._replace(rows=rows, moves=moves, weights=weights))
    return roots


def _merged(roots: Roots) -> Roots:
    """A hand's range is the sum over its pasts, if any of them goes with any of another's."""
    seats, count = roots.rows["seats"], len(roots.rows)
    firsts, groups = _distinct(np.hstack([roots.rows["position"], seats["hand"]]))
    found = np.bincount(groups[_distinct(np.column_stack([groups, seats["knowledge"]]))[0]])
    expected = np.ones(count, np.int64)
    for hands, knowledge in zip(seats["hand"].T, seats["knowledge"].T, strict=True):
        numbers = np.unique(hands, return_inverse=True)[1]
        expected *= np.bincount(numbers[_distinct(np.column_stack([hands, knowledge]))[0]])[numbers]
    if (found != expected[firsts]).any():
        raise ValueError(
            f"in {short_name(roots.game)} an observation forgets something that tells of the "
            "others' secrets, so it cannot name a hand. Use subgame"
        )
    rows, weights = roots.rows[firsts], np.bincount(groups, roots.weights) / found
    rows["seats"]["knowledge"], rows["seats"]["own_chance"] = rows["seats"]["hand"], 1
    return roots._replace(rows=rows, moves=roots.moves[firsts], weights=weights / weights.max())


def _distinct(table: Array) -> tuple[Array, Array]:
    """The first of each distinct row, and each row's number."""
    rows = np.ascontiguousarray(table).view((np.void, table.itemsize * table.shape[1]))[:, 0]
    return np.unique(rows, return_index=True, return_inverse=True)[1:]
