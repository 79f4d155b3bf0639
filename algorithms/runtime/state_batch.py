"""A batch of anyone's game, as `pyspiel` states; and the door at which a batch's form is chosen."""

import itertools
import random
from collections.abc import Sequence
from typing import Self, SupportsInt

import numpy as np
import pyspiel
from scipy.sparse import csr_array

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.game_access.traversal import (
    after,
    finish_at_random,
    line_of,
    random_action,
)
from skull_spiel.algorithms.runtime.batch_kernels import NO_MOVE, STATUS
from skull_spiel.algorithms.runtime.batches import MAX_GAMES, AnyBatch, GameBatch, games_a_batch
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, Key
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array

_STREAM_BITS = 64


def new_batch(game: pyspiel.Game, size: int | None = None, skips_forced: bool = False) -> AnyBatch:
    """By default, of the size that suits a search."""
    if engine := compiled_game.engine_if_ours(game):
        return GameBatch(engine, size or games_a_batch(engine), skips_forced)
    return StateBatch(game, size or max(MAX_GAMES, game.num_distinct_actions()), skips_forced)


class StateBatch(AnyBatch):
    """Other games do not say where a chapter begins, so each is one chapter."""

    def __init__(self, game: pyspiel.Game, size: int, skips_forced: bool = False) -> None:
        self._game = game
        self._skips_forced = skips_forced
        self._states = dict[int, pyspiel.State]()
        self.rows, self.statuses = np.arange(size), np.zeros(size, STATUS)
        self.to_act, self.returns = np.zeros(size, np.int64), np.zeros((size, game.num_players()))
        self.legal = np.zeros((size, game.num_distinct_actions()), bool)

    def put(self, row: int, state: pyspiel.State) -> None:
        """The batch takes the state for its own."""
        self._states[row], self.to_act[row] = state, (mover := state.current_player())
        if mover == GAME_OVER:
            self.returns[row] = state.returns()
        elif mover != CHANCE:
            self.legal[row] = False
            self.legal[row].put(state.legal_actions(), True)

    def begin(self, rows: Array) -> None:
        self.statuses["deals"][rows] += 1
        for row in rows.tolist():
            self.put(row, self._game.new_initial_state())

    def play(self, rows: Array, actions: Array) -> None:
        self._play(rows, actions, self._skips_forced)

    def advance(self, rows: Array, actions: Array, one_chapter: bool = False) -> Array:
        self._play(rows, actions, skips_forced=True)
        return rows[self.to_act[rows] != GAME_OVER]

    def _play(self, rows: Array, actions: Array, skips_forced: bool) -> None:
        for row, action in zip(rows.tolist(), actions.tolist(), strict=True):
            state, chance = self._states[row], None
            if action != NO_MOVE:
                state.apply_action(action)
            while state.is_chance_node() or (skips_forced and len(state.legal_actions()) == 1):
                chance = chance or self._random(row)
                state.apply_action(random_action(state, chance))
            self.put(row, state)

    def _random(self, row: int) -> random.Random:
        """It moves the game's stream of chance on."""
        streams = self.statuses["chance"]["state"]
        rng = random.Random(int(streams[row]))
        streams[row] = rng.getrandbits(_STREAM_BITS)
        return rng

    def finish_at_random(self, rows: Array) -> int:
        moves = 0
        for row in rows.tolist():
            state, rng = self._states[row], self._random(row)
            moves -= state.move_number()
            self.returns[row] = finish_at_random(state, rng)
            moves += state.move_number()
        return moves

    def copy_from(self, source: Self, originals: Array) -> Array:
        self.statuses[: len(originals)] = source.statuses[originals]
        for row, original in enumerate(originals):
            self.put(row, source.state(self._game, original))
        return self.rows[: len(originals)]

    def replay(self, row: int, history: Sequence[int] | Array) -> None:
        self.put(row, after(self._game, history))

    def spread_decisions(self, history: Sequence[int]) -> Array:
        line = itertools.islice(line_of(self._game, history), len(history))
        decisions = [state for state in line if state.is_player_node()]
        for row, state in enumerate(decisions):
            self.put(row, state)
        return self.rows[: len(decisions)]

    def state(self, game: pyspiel.Game, row: SupportsInt) -> pyspiel.State:
        return self._states[int(row)].clone()

    def history(self, row: SupportsInt) -> Array:
        return np.array(self._states[int(row)].history(), np.int64)

    def text(self, row: int, view: str) -> str:
        has_string = getattr(self._game.get_type(), f"provides_{view}_string")
        return getattr(self._states[row], f"{view}_string" if has_string else "history_str")()

    def observe(self, rows: Array, view: str) -> csr_array:
        tensors = [getattr(self._states[row], f"{view}_tensor")() for row in rows.tolist()]
        size = getattr(self._game, f"{view}_tensor_size")()
        return csr_array(np.array(tensors, np.float32).reshape(len(rows), size))

    def keys(self, rows: Array, key: Key = BY_INFORMATION_STATE) -> Array:
        return np.array([key.of(self._states[row]) for row in rows.tolist()], np.int64)


def batch_of(game: pyspiel.Game, states: Sequence[pyspiel.State]) -> AnyBatch:
    """With a row for each of these states, at which players are to act."""
    batch = new_batch(game, len(states))
    if isinstance(batch, StateBatch):  # a state may have begun from a position
        for row, state in enumerate(states):
            batch.put(row, state.clone())
    else:
        batch.restore([state.history() for state in states])
    return batch
