"""The response that learns a table: its practice, and its games against the opponent."""

import random
from collections.abc import Mapping

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.basic import PolicyAgent
from skull_spiel.algorithms.bots.entrants import SEED_BITS, Entrant
from skull_spiel.algorithms.bots.seated import SeatedBots
from skull_spiel.algorithms.evaluation.responses import episodes
from skull_spiel.algorithms.evaluation.responses.learned import CHOICE
from skull_spiel.algorithms.evaluation.responses.opponent_model import OpponentModel
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.runtime import hash_table as tables
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.position_stack import new_stack
from skull_spiel.algorithms.statistics.estimates import Tally
from skull_spiel.games.core.randomness import new_random

# The moves of an iteration's practice, in compiled code: against a table in a large game, or else.
LONG_PRACTICE, PRACTICE = 800_000, 50_000
# For each iteration, the compiled moves of the trial and of the scoring.
TRIAL, SCORING = 5_000, 25_000
# A move against an opponent in Python counts as this many, in practice and when it is scored.
PRACTICE_COST, SCORING_COST = 400, 100
# Fixed, so that a run repeats on any machine. Past it the learner adds no more states.
TABLE_BYTES = 600_000_000


class TabularResponse:
    """A table plays in compiled code. Any other opponent plays in Python, and is modelled."""

    name, training_share = "learned", 0.7

    def __init__(self, opponent: Entrant, seed: int, model: OpponentModel) -> None:
        self._game, rng, policy = opponent.game, random.Random(seed), opponent.policy
        self._engine, self._seats = engine_of(self._game), range(self._game.num_players())
        self._bots = [opponent.bot(seat, rng.getrandbits(SEED_BITS)) for seat in self._seats]
        self.limits = self._game.min_utility(), self._game.max_utility()
        known = (
            policy if isinstance(policy, KeyedPolicy) else KeyedPolicy(self._game, key=model.key)
        )
        self._episode = episodes.Episode(
            status=np.zeros(1, episodes.STATUS),
            stack=new_stack(self._engine),
            history=np.empty(self._engine.record.max_moves, np.int64),
            choices=np.zeros(self._engine.definition.max_decisions + 1, CHOICE),
            rows=known.rows,
            key=known.key,
            waits_for_python=known is not policy,
            memory=model.key,
        )
        self._status, self._model = self._episode.status[0], model
        self._status.random.state = new_random(seed).state
        is_small = model.key.perfect_recall
        self._practice = PRACTICE if is_small or known is not policy else LONG_PRACTICE
        self._table, self._iterations = tables.new_table(), 0

    def iterate(self) -> None:
        moves = self._practice // len(self._seats)
        for seat in self._seats:
            room = tables.with_room(self._table, PRACTICE, 8 * PRACTICE, TABLE_BYTES)
            self._table = room or self._table
            if self._episode.waits_for_python:
                self._play(seat, moves // PRACTICE_COST, is_practice=True)
                self._episode = self._episode._replace(rows=self._model.rows())
            self._status.seat, self._status.is_practice, self._status.work = seat, True, 0
            on_the_model = self._episode._replace(waits_for_python=False)
            episodes.play_games(self._engine.record, on_the_model, self._table, moves)
        self._iterations += 1

    def trial(self) -> list[Tally]:
        tallies = {seat: Tally() for seat in self._seats}
        self._add_games(tallies, TRIAL)
        return list(tallies.values())

    def score(self, tallies: Mapping[int, Tally]) -> None:
        self._add_games(tallies, SCORING)

    def _add_games(self, tallies: Mapping[int, Tally], moves: int) -> None:
        moves //= len(self._seats) * (SCORING_COST if self._episode.waits_for_python else 1)
        for _ in range(self._iterations):
            for seat, tally in tallies.items():
                self._play(seat, moves, is_practice=False)
                tally.add_sums(*self._status.tally.tolist())

    def _play(self, seat: int, moves: int, is_practice: bool) -> None:
        """Whole games against the opponent itself, of at least so many moves in all."""
        status, record, episode = self._status, self._engine.record, self._episode
        status.seat, status.is_practice, status.work, status.tally = seat, is_practice, 0, 0
        if not episode.waits_for_python:
            episodes.play_games(record, episode, self._table, moves)
        bots = {player: bot for player, bot in enumerate(self._bots) if player != seat}

        def watch(state: pyspiel.State, action: int) -> None:
            if bot := bots.get(state.current_player()):
                policy = bot.policy if isinstance(bot, PolicyAgent) else None
                answer = (lambda: policy.at_state(state.clone())) if policy else None
                self._model.observe(
                    self._model.key.of(state), state.legal_actions(), action, answer
                )
                episodes.play_on(record, episode, self._table, action)

        # The compiled episode moves for chance and the response, and the bots' state follows.
        while status.work < max(moves, 1):
            episodes.start_game(record, episode)
            episodes.play_on(record, episode, self._table, NOT_FOUND)
            seated, state = SeatedBots(bots), self._game.new_initial_state()
            seated.restart()
            seated.play(state, lambda state: int(episode.history[state.move_number()]), watch)
