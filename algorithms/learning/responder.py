"""A response to a policy or a bot, trained by PPO: an approximate best response."""

import numpy as np
import torch

from skull_spiel.algorithms.bots.batched import BatchedEntrant
from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.learning.networks import threads
from skull_spiel.algorithms.learning.options import Options, require_room
from skull_spiel.algorithms.learning.ppo import Ppo
from skull_spiel.algorithms.learning.rollouts import Playground, log_policy
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.statistics.estimates import Tally
from skull_spiel.games.core.contract import Array
from skull_spiel.system import memory
from skull_spiel.system.interrupts import interrupt_deferred

# Scoring takes this many steps for each of training's, up to a limit.
SCORING_STEPS, MOST_SCORING_STEPS = 0.25, 1_000_000
# Keeps the scoring's deals apart from the training's.
_SCORING = 1


class TrainedResponse:
    """A `Responder`. One network responds in every seat."""

    training_share = 0.9

    def __init__(self, opponent: Entrant, options: Options, seed: int) -> None:
        self._engine, self._seed = engine_of(opponent.game), seed
        require_room(self._engine, options, memory.budget())
        self._opponent = BatchedEntrant(opponent, seed)
        self._ppo = Ppo(Playground(self._engine, options, seed, self._opponent), options, seed)
        self._tallies = [Tally() for _ in range(self._engine.definition.players)]

    @property
    def iterations(self) -> int:
        return self._ppo.iterations

    def iterate(self) -> None:
        with interrupt_deferred():
            self._ppo.iterate()

    def score(self) -> None:
        """The network takes its likeliest action."""
        options, players = self._ppo.options, self._engine.definition.players
        batch = GameBatch(self._engine, max(options.games, players), skips_forced=True)
        batch.seed(self._seed, _SCORING)
        seats = batch.rows % players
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
            with interrupt_deferred(), threads(options.threads):
                batch.start(batch.rows)
                batch.play_out(batch.rows, play)
                for seat, tally in enumerate(self._tallies):
                    tally.add_many(batch.games.returns[seats == seat, seat])
            left -= len(batch.rows)

    def verdict(self) -> list[tuple[str, Tally]]:
        return [("ppo", tally) for tally in self._tallies]

    @torch.no_grad()
    def _best_actions(self, batch: GameBatch, rows: Array) -> Array:
        observation, legal, actions = self._ppo.playground.seen(batch, rows)
        best = log_policy(self._ppo.average, observation, legal).argmax(dim=1)
        return actions[legal.starts[:-1] + best.cpu().numpy()]
