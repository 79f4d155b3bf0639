"""Any entrant as a player of many games at once."""

import random
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.entrants import SEED_BITS, Entrant
from skull_spiel.algorithms.bots.seated import SeatedBots, listens
from skull_spiel.algorithms.runtime.batches import AnyBatch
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
        self._followed: dict[tuple[AnyBatch, int, int], _Followed] = {}

    def __call__(self, batch: AnyBatch, rows: Array) -> Array:
        if self._policy is not None:
            return self._policy.play(batch, rows)
        actions = np.empty(len(rows), np.int64)
        for place, row in enumerate(rows.tolist()):
            _, state, seated = self._follow(batch, row)
            actions[place] = seated.follow(state, batch.history(row).tolist())[0]
        return actions

    def _follow(self, batch: AnyBatch, row: int) -> _Followed:
        seat, deal = int(batch.to_act[row]), int(batch.statuses["deals"][row])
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
