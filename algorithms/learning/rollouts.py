"""Plays a batch of games with the actor, and keeps what the update needs."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from skull_spiel.algorithms.learning.networks import Network, Ones
from skull_spiel.algorithms.learning.options import Options
from skull_spiel.algorithms.runtime.batches import BatchPlayer, GameBatch, view_size
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.games.core.engine import Engine

# Far below any logit, but finite, so that an illegal action adds 0 to an entropy, and not NaN.
ILLEGAL = -1e4
CRITIC_VIEW = "position"
MAX_DEALS = 10_000


class Rollout(NamedTuple):
    """By step and game, flattened. `states` has one more step, to bootstrap from."""

    # The acting player's view, for the actor.
    observations: Ones
    # Every player's view side by side, for the critic. One player's alone would bias the values.
    states: Ones
    legal: Array
    players: Array
    actions: Array
    log_probabilities: Array
    # By player too, and in halves of the payoff range.
    rewards: Array
    terminated: Array


def log_policy(actor: Network, observations: Ones, legal: Array) -> Tensor:
    logits = actor(observations)
    is_legal = torch.as_tensor(legal, device=logits.device)
    return torch.where(is_legal, logits, ILLEGAL).log_softmax(dim=1)


class Playground:
    """The actor takes every seat or, with an opponent, one seat in each game."""

    def __init__(
        self, engine: Engine, options: Options, seed: int, opponent: BatchPlayer | None = None
    ) -> None:
        self.batch = batch = GameBatch(engine, options.games, skips_forced=True)
        self._view, self._opponent, definition = options.view, opponent, engine.definition
        self._players, self._seats = definition.players, batch.rows % definition.players
        self._half_range = (definition.max_return - definition.min_return) / 2 or 1
        self.observation_size = view_size(engine, options.view)
        self.state_size = self._players * view_size(engine, CRITIC_VIEW)
        batch.seed(seed)
        self._deal(batch.rows)

    @torch.no_grad()
    def play(self, actor: Network, steps: int) -> Rollout:
        batch, rows = self.batch, self.batch.rows
        observations, states, arrays = [], [self._states()], []
        for _ in range(steps):
            observations.append(Ones(*batch.ones(rows, self._view)))
            legal, players = batch.games.legal.copy(), batch.to_act.copy()
            logs = log_policy(actor, observations[-1], legal).cpu()
            actions = batch.draw(rows, logs.softmax(dim=1).numpy())
            batch.play(rows, actions)
            arrays.append((legal, players, actions, logs.numpy()[rows, actions], *self._move_on()))
            states.append(self._states())
        joined = map(np.concatenate, zip(*arrays, strict=True))
        return Rollout(Ones.joined(observations), Ones.joined(states), *joined)

    def _move_on(self) -> tuple[Array, Array]:
        """To the actor's next turn in every game. Returns the rewards, and which games ended."""
        batch = self.batch
        self._let_opponent_play(batch.rows)
        terminated = batch.to_act == GAME_OVER
        rewards = (batch.games.returns * terminated[:, None] / self._half_range).astype(np.float32)
        self._deal(batch.rows[terminated])
        return rewards, terminated

    def _deal(self, rows: Array) -> None:
        """A game in which the actor never has a choice is dealt again."""
        for _ in range(MAX_DEALS):
            self.batch.start(rows)
            self._let_opponent_play(rows)
            rows = rows[self.batch.to_act[rows] == GAME_OVER]
            if not len(rows):
                return
        raise ValueError(f"there is nothing to learn: {MAX_DEALS:,} games running gave no choice")

    def _let_opponent_play(self, rows: Array) -> None:
        batch = self.batch
        while self._opponent is not None:
            movers = batch.to_act[rows]
            rows = rows[(movers != GAME_OVER) & (movers != self._seats[rows])]
            if not len(rows):
                return
            batch.play(rows, self._opponent(batch, rows))

    def _states(self) -> Ones:
        batch, players = self.batch, self._players
        seats = np.tile(np.arange(players), len(batch.rows))
        places, starts = batch.ones(np.repeat(batch.rows, players), CRITIC_VIEW, seats)
        offsets = (seats * (self.state_size // players)).astype(np.int32)
        return Ones(places + np.repeat(offsets, np.diff(starts)), starts[::players].copy())
