"""A response to a policy or a bot, trained by PPO: an approximate best response."""

import numpy as np
import pyspiel
import torch

from skull_spiel.algorithms.bots.batched import BatchedEntrant
from skull_spiel.algorithms.learning.options import Options
from skull_spiel.algorithms.learning.ppo import Ppo
from skull_spiel.algorithms.learning.rollouts import Playground, log_policy
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.support.compiled_game import engine_of
from skull_spiel.algorithms.support.estimates import Tally
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.interrupts import interrupt_deferred

# Scoring takes this many steps for each of training's, up to a limit.
SCORING_STEPS, MOST_SCORING_STEPS = 0.25, 1_000_000
# Keeps the scoring's deals apart from the training's.
_SCORING = 1


class TrainedResponse:
    """One network responds in every seat. It has the members of `ResponseTrial`."""

    training_share = 0.9

    def __init__(
        self, game: pyspiel.Game, opponent: BatchedEntrant, options: Options, seed: int
    ) -> None:
        self._engine, self._opponent, self._seed = engine_of(game), opponent, seed
        self._ppo = Ppo(Playground(self._engine, options, seed, opponent), options, seed)
        self.opponent_peeks, self.plays_in_python = opponent.peeks, not opponent.is_quick

    @property
    def iterations(self) -> int:
        return self._ppo.iterations

    def iterate(self) -> None:
        with interrupt_deferred():
            self._ppo.iterate()

    def verdict(self) -> list[tuple[str, Tally]]:
        """Each seat's returns on fresh deals, with the network taking its likeliest action."""
        options, players = self._ppo.options, self._engine.definition.players
        batch = GameBatch(self._engine, max(options.games, players), skips_forced=True)
        batch.seed(self._seed, _SCORING)
        seats, tallies = batch.rows % players, [Tally() for _ in range(players)]
        trained = self.iterations * options.games * options.steps
        left = min(SCORING_STEPS * trained, MOST_SCORING_STEPS)

        def play(batch: GameBatch, rows: Array) -> Array:
            nonlocal left
            actions, own = np.empty(len(rows), np.int64), batch.to_act[rows] == seats[rows]
            for player, chosen in (self._best_actions, own), (self._opponent, ~own):
                if chosen.any():
                    actions[chosen] = player(batch, rows[chosen])
            left -= own.sum()
            return actions

        while left > 0:
            batch.start(batch.rows)
            batch.play_out(batch.rows, play)
            for seat, tally in enumerate(tallies):
                tally.add_many(batch.games.returns[seats == seat, seat])
            left -= len(batch.rows)
        return [("ppo", tally) for tally in tallies]

    @torch.no_grad()
    def _best_actions(self, batch: GameBatch, rows: Array) -> Array:
        observation, legal, actions = self._ppo.playground.seen(batch, rows)
        best = log_policy(self._ppo.average, observation, legal).argmax(dim=1)
        return actions[legal.starts[:-1] + best.cpu().numpy()]
