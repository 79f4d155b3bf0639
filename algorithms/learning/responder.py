"""A response to a policy or a bot, trained by PPO: an approximate best response."""

from collections.abc import Mapping

import numpy as np
import torch

from skull_spiel.algorithms.bots.batched import BatchedEntrant
from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.learning.networks import threads
from skull_spiel.algorithms.learning.options import Options, require_room
from skull_spiel.algorithms.learning.ppo import Ppo
from skull_spiel.algorithms.learning.rollouts import Playground, log_policy
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.runtime.batches import GameBatch, in_seats
from skull_spiel.algorithms.statistics.estimates import Tally
from skull_spiel.games.core.contract import Array
from skull_spiel.system import memory
from skull_spiel.system.interrupts import interrupt_deferred

# The trial and the scoring take this many steps for each of training's, up to a limit.
TRIAL_STEPS, SCORING_STEPS, MOST_STEPS = 0.05, 0.4, 1_000_000
# Keeps their deals apart from each other's and the training's.
_TRIAL, _SCORING = 2, 1


class TrainedResponse:
    """One network responds in every seat."""

    name, training_share = "ppo", 0.85

    def __init__(
        self, opponent: Entrant, options: Options, seed: int, start: BatchedPolicy | None
    ) -> None:
        self._engine, self._seed = engine_of(opponent.game), seed
        require_room(self._engine, options, memory.budget())
        self.limits = opponent.game.min_utility(), opponent.game.max_utility()
        self._opponent = BatchedEntrant(opponent, seed)
        self._ppo = Ppo(
            Playground(self._engine, options, seed, self._opponent), options, seed, start
        )

    def iterate(self) -> None:
        with interrupt_deferred():
            self._ppo.iterate()

    def trial(self) -> list[Tally]:
        tallies = {seat: Tally() for seat in range(self._engine.definition.players)}
        self._add_games(tallies, TRIAL_STEPS, _TRIAL)
        return list(tallies.values())

    def score(self, tallies: Mapping[int, Tally]) -> None:
        self._add_games(tallies, SCORING_STEPS, _SCORING)

    def _add_games(self, tallies: Mapping[int, Tally], share: float, stream: int) -> None:
        """The network takes its likeliest action."""
        options = self._ppo.options
        batch = GameBatch(self._engine, max(options.games, len(tallies)), skips_forced=True)
        batch.seed(self._seed, stream)
        seats = np.resize(list(tallies), len(batch.rows))
        left = min(share * self._ppo.iterations * options.games * options.steps, MOST_STEPS)

        def respond(batch: GameBatch, rows: Array) -> Array:
            nonlocal left
            left -= len(rows)
            return self._best_actions(batch, rows)

        while left > 0:
            with interrupt_deferred(), threads(options.threads):
                batch.start(batch.rows)
                batch.play_out(batch.rows, in_seats(seats, respond, self._opponent))
                for seat, tally in tallies.items():
                    tally.add_many(batch.games.returns[seats == seat, seat])
            left -= len(batch.rows)

    @torch.no_grad()
    def _best_actions(self, batch: GameBatch, rows: Array) -> Array:
        observation, legal, actions = self._ppo.playground.seen(batch, rows)
        best = log_policy(self._ppo.average, observation, legal).argmax(dim=1)
        return actions[legal.starts[:-1] + best.cpu().numpy()]
