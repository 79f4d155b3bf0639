"""Plays a batch of games with the actor, and keeps what the update needs."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from skull_spiel.algorithms.learning.networks import Network
from skull_spiel.algorithms.learning.options import Options
from skull_spiel.algorithms.learning.sparse import NO_OUTPUT, Dense, Ones
from skull_spiel.algorithms.policies.seating import Seating
from skull_spiel.algorithms.runtime.batch_kernels import MAX_DEALS
from skull_spiel.algorithms.runtime.batches import BatchPlayer, GameBatch, view_size
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.jit.compiling import compiled

# Far below any logit, but finite, so that an illegal action adds 0 to an entropy, and not NaN.
ILLEGAL = -1e4
CRITIC_VIEW = "position"


class Rollout(NamedTuple):
    """By step and game, flattened. `states` and `seats` have one more step, to bootstrap from.

    Tensors and actions are as the networks have them, with seats counted from the one that acts.
    """

    # The acting player's view, for the actor.
    observations: Ones | Dense
    # Every player's view side by side, for the critic. One player's alone would bias the values.
    states: Ones | Dense
    # The order of those views, and of the critic's values.
    seats: Tensor
    # The actor's outputs for the legal actions, and the index among them of the one taken.
    legal: Ones | Dense
    players: Tensor
    choices: Tensor
    log_probabilities: Tensor
    # By player too, and in halves of the payoff range.
    rewards: Tensor
    terminated: Tensor


def log_policy(actor: Network, observations: Ones | Dense, legal: Ones | Dense) -> Tensor:
    """By game, and by index among its legal actions."""
    outputs = legal.padded()
    logits = actor(observations, outputs)
    is_legal = torch.as_tensor(outputs != NO_OUTPUT, device=logits.device)
    return torch.where(is_legal, logits, ILLEGAL).log_softmax(dim=1)


class Playground:
    """The games take the rows of `sides` in turn. The actor has the seats that are marked there."""

    def __init__(
        self, engine: Engine, options: Options, seed: int, opponent: BatchPlayer, sides: Array
    ) -> None:
        self.batch = batch = GameBatch(engine, options.games, skips_forced=True)
        self._view, self._opponent, definition = options.view, opponent, engine.definition
        self._players, self._is_own = definition.players, sides[batch.rows % len(sides)]
        self._half_range = (definition.max_return - definition.min_return) / 2 or 1
        self.seating, self._actions = Seating.relative(definition), len(definition.action_names)
        self.observation_size = view_size(engine, options.view)
        self.state_size = self._players * view_size(engine, CRITIC_VIEW)
        # What is played. In a subclass it is elsewhere, with tensors for arrays.
        self._games, self.device = batch, options.device
        batch.seed(seed)
        self._deal(batch.rows)

    def play(self, actor: Network, steps: int) -> Rollout:
        device, states, seats, made = actor.biases[0].device, [self._states()], [self._seats()], []
        for _ in range(steps):
            players = torch.as_tensor(self._games.to_act).clone()
            observation, legal, choices, logs = self._act(actor)
            made.append((observation, legal, players, choices, logs, *self._move_on()))
            states.append(self._states())
            seats.append(self._seats())
        observations, legal, *arrays = zip(*made, strict=True)
        order, *tensors = (
            torch.cat([*map(torch.as_tensor, each)]).to(device) for each in (seats, *arrays)
        )
        join = observations[0].joined
        return Rollout(join(observations), join(states), order.long(), join(legal), *tensors)

    def fetch(self) -> None:
        """Brings `batch` up to date."""

    def send(self) -> None:
        """Goes on from `batch`, and from the present `seating`."""

    def _act(self, actor: Network) -> tuple[Ones | Dense, Ones | Dense, Array, Tensor]:
        """The actor moves in every game. Gives what it saw, its choice and that one's log."""
        batch, rows = self.batch, self.batch.rows
        observation, legal, actions = self.seen(batch, rows)
        logs = log_policy(actor, observation, legal).cpu()
        choices = batch.draw(rows, logs.softmax(dim=1).numpy())
        batch.play(rows, actions[legal.starts[:-1] + choices])
        return observation, legal, choices, logs.numpy()[rows, choices]

    def _seats(self) -> Array:
        return self.seating.order[self.batch.to_act]

    def seen(self, batch: GameBatch, rows: Array) -> tuple[Ones, Ones, Array]:
        """The actor's inputs in these games, its legal outputs, and the action of each of those."""
        seats, (places, starts) = batch.to_act[rows], batch.ones(rows, self._view)
        observation = Ones(self.seating.seen_from(seats, places, starts), starts)
        games, actions = np.divmod(np.flatnonzero(batch.legal[rows]), self._actions)
        firsts = np.searchsorted(games, np.arange(len(rows) + 1)).astype(np.int32)
        return observation, Ones(self.seating.outputs[seats[games], actions], firsts), actions

    def _move_on(self) -> tuple[Array, Array]:
        """To the actor's next turn in every game. Returns the rewards, and which games ended."""
        batch = self._games
        self._let_opponent_play(batch.rows)
        terminated = batch.to_act == GAME_OVER
        rewards = batch.returns * terminated[:, None] / self._half_range
        self._deal(batch.rows[terminated])
        return rewards, terminated

    def _deal(self, rows: Array) -> None:
        """A game in which the actor never has a choice is dealt again."""
        for _ in range(MAX_DEALS):
            self._games.start(rows)
            self._let_opponent_play(rows)
            rows = rows[self._games.to_act[rows] == GAME_OVER]
            if not len(rows):
                return
        raise ValueError(f"there is nothing to learn: {MAX_DEALS:,} games running gave no choice")

    def _let_opponent_play(self, rows: Array) -> None:
        batch = self._games
        while len(rows := rows[batch.to_act[rows] != GAME_OVER]):
            if len(rows := rows[~self._is_own[rows, batch.to_act[rows]]]):
                batch.play(rows, self._opponent(batch, rows))

    def _states(self) -> Ones | Dense:
        batch, players = self.batch, self._players
        rows, viewers = np.repeat(batch.rows, players), self.seating.order[batch.to_act].ravel()
        places, starts = batch.ones(rows, CRITIC_VIEW, viewers.astype(np.int64))
        places = self.seating.seen_from(batch.to_act[rows], places, starts)
        views = Ones(places, starts)
        joined = Ones(np.empty_like(places), np.zeros(len(batch.rows) + 1, np.int32))
        counts = np.zeros(self.state_size // players, np.int32)
        _side_by_side(views, players, self.seating.is_relative(), counts, joined)
        return Ones(joined.places[: joined.starts[-1]], joined.starts)


@compiled
def _side_by_side(views: Ones, players: int, shares: bool, counts: Array, joined: Ones) -> None:
    """If they share, what every player sees is kept in the first view alone, which saves time."""
    end = 0
    for game in range(len(joined.starts) - 1):
        starts = views.starts[game * players : (game + 1) * players + 1]
        in_any_view = views.places[starts[0] : starts[-1]]
        for place in in_any_view:
            counts[place] += shares
        for view in range(players):
            for place in views.places[starts[view] : starts[view + 1]]:
                joined.places[end] = view * len(counts) + place
                end += (view == 0) | (counts[place] < players)
        for place in in_any_view:
            counts[place] = 0
        joined.starts[game + 1] = end
