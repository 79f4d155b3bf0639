"""Any entrant as a player of many games at once."""

import random
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.entrants import SEED_BITS, Entrant
from skull_spiel.algorithms.bots.seated import SeatedBots, listens
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.games.core.contract import Array


class _Followed(NamedTuple):
    """One seat of one game of the batch, as its bot knows it."""

    deal: int
    state: pyspiel.State
    seated: SeatedBots


class BatchedEntrant:
    """A policy is asked about all the games together. A bot is asked about each in turn."""

    def __init__(self, entrant: Entrant, seed: int) -> None:
        self._entrant, self._policy, self._rng = entrant, entrant.policy, random.Random(seed)
        self._listens = listens(entrant.trial)
        self._bots: dict[tuple[int, int], pyspiel.Bot] = {}
        self._followed: dict[tuple[GameBatch, int, int], _Followed] = {}
        self._last_row = 0

    def __call__(self, batch: GameBatch, rows: Array) -> Array:
        if self._policy is not None:
            return self._policy.play(batch, rows)
        return np.array([self._step(batch, row) for row in rows.tolist()], np.int64)

    def failing_row(self, batch: GameBatch, rows: Array) -> int:
        """After an error in these games, the one in which it arose."""
        if self._policy is None:
            return self._last_row
        for row in rows:
            try:
                self(batch, row[None])
            except Exception:
                return int(row)
        return int(rows[0])

    def _step(self, batch: GameBatch, row: int) -> int:
        self._last_row = row
        history, (_, state, seated) = batch.history(row).tolist(), self._follow(batch, row)

        def others(state: pyspiel.State) -> int | None:
            return history[move] if (move := state.move_number()) < len(history) else None

        seated.play(state, others)
        return state.history()[len(history)]

    def _follow(self, batch: GameBatch, row: int) -> _Followed:
        seat, deal = int(batch.to_act[row]), int(batch.games.statuses["deals"][row])
        known = self._followed.get((batch, row, seat))
        if known is None or known.deal != deal:
            # A bot that follows the moves needs a game to itself.
            place = row * self._listens, seat
            if place not in self._bots:
                seed = self._rng.getrandbits(SEED_BITS)
                self._bots[place] = self._entrant.bot(seat, seed)
            seated = SeatedBots({seat: self._bots[place]})
            seated.restart()
            known = _Followed(deal, self._entrant.game.new_initial_state(), seated)
            self._followed[batch, row, seat] = known
        return known
