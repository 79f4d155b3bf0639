"""Runs the responses against a policy or a bot, and keeps their scores."""

import random as python_random
from typing import Any

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots import entrants
from skull_spiel.algorithms.bots.seated import SeatedBots
from skull_spiel.algorithms.evaluation.responses import episodes
from skull_spiel.algorithms.evaluation.responses.episodes import LEARNED, PRACTICE, SEARCHED
from skull_spiel.algorithms.evaluation.responses.learned import CHOICE
from skull_spiel.algorithms.evaluation.responses.opponent_model import OpponentModel
from skull_spiel.algorithms.policies.tabular import NO_ROWS, KeyedPolicy
from skull_spiel.algorithms.runtime import hash_table as tables
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.position_stack import new_stack
from skull_spiel.algorithms.support.compiled_game import engine_of
from skull_spiel.algorithms.support.estimates import Tally
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.draws import UNREPORTED
from skull_spiel.games.core.randomness import new_random

# The moves that an iteration gives each seat, by mode.
QUOTAS = {PRACTICE: 20_000, LEARNED: 10_000, SEARCHED: 45_000}
# A move in Python counts as this many. Most go to scoring, as a model serves for practice.
PYTHON_MOVE = {PRACTICE: 400, LEARNED: 80, SEARCHED: 400}
# Fixed, so that a run repeats on any machine. Past it the learner adds no more states.
TABLE_BYTES = 600_000_000
RESPONSES = {LEARNED: "learned", SEARCHED: "searched"}


class ResponseTrial:
    # It scores as it goes, so all the time is for iterating.
    training_share = 1.0

    def __init__(self, game: pyspiel.Game, opponent: Any, seed: int, is_small: bool) -> None:
        """A `KeyedPolicy` plays in compiled code, and any other entrant in Python.

        Only in a game that `is_small` do its information states come up often enough to model.
        """
        self._game, self._engine = game, engine_of(game)
        engine, seats, rng = self._engine, range(game.num_players()), python_random.Random(seed)
        is_compiled = type(opponent) is KeyedPolicy
        self._bots = [
            entrants.seat(opponent, game, seat, rng.getrandbits(31))
            for seat in seats
            if not is_compiled
        ]
        self.opponent_peeks = any(getattr(bot, "peeks", False) for bot in self._bots)
        self.plays_in_python, self._model = not is_compiled, OpponentModel(is_small)
        stack = new_stack(engine)
        self._episode = episodes.Episode(
            status=np.zeros(1, episodes.STATUS),
            stack=stack,
            history=np.empty(engine.record.max_moves, np.int64),
            choices=np.zeros(engine.definition.max_decisions + 1, CHOICE),
            rows=opponent.rows if is_compiled else NO_ROWS,
            perfect_recall=opponent.perfect_recall if is_compiled else is_small,
            waits_for_python=not is_compiled,
            sampled=new_stack(engine, 2),
            sampled_history=np.empty(engine.record.max_moves, np.int64),
            draws=np.full(engine.record.max_moves, UNREPORTED),
            words=np.empty_like(stack.log),
        )
        self._status = self._episode.status[0]
        self._status.random.state = new_random(seed).state
        self._table = tables.new_table()
        self._work = np.zeros((len(seats), len(QUOTAS)), np.int64)
        # For each iteration, the tallies by seat and mode.
        self.scores: list[Array] = []
        episodes.play_games(engine.record, self._episode, self._table, 0)  # compiles

    @property
    def iterations(self) -> int:
        return len(self.scores)

    def iterate(self) -> None:
        scores = np.zeros((*self._work.shape, len(self._status.tally)))
        for seat in range(len(scores)):
            room = QUOTAS[PRACTICE], QUOTAS[PRACTICE] * 8
            self._table = tables.with_room(self._table, *room, TABLE_BYTES) or self._table
            for mode, quota in QUOTAS.items():
                status = self._status
                status.seat, status.mode, status.work, status.tally = (
                    seat,
                    mode,
                    self._work[seat, mode],
                    0,
                )
                # A searched game may use up many iterations' work. The others always play.
                goal = max(quota * (len(self.scores) + 1), int(status.work) + (mode != SEARCHED))
                if not self._bots:
                    episodes.play_games(self._engine.record, self._episode, self._table, goal)
                while status.work < goal:
                    self._play_with_bots(seat)
                self._work[seat, mode], scores[seat, mode] = status.work, status.tally
                if self._bots and mode == PRACTICE:
                    self._practise_on_the_model()
        self.scores.append(scores)

    def _practise_on_the_model(self) -> None:
        self._episode = self._episode._replace(rows=self._model.rows())
        episode, goal = self._episode._replace(waits_for_python=False), QUOTAS[PRACTICE]
        self._status.work = 0
        episodes.play_games(self._engine.record, episode, self._table, goal)

    def _play_with_bots(self, seat: int) -> None:
        """The compiled episode moves for chance and the responder, and the bots' state follows."""
        record, episode, state = self._engine.record, self._episode, self._game.new_initial_state()
        bots = {player: bot for player, bot in enumerate(self._bots) if player != seat}

        def relay(state: pyspiel.State, action: int) -> None:
            if (bot := bots.get(state.current_player())) is not None:
                self._model.observe(bot, state, action)
                episodes.play_on(record, episode, self._table, action)

        seated = SeatedBots(bots)
        seated.restart()
        episodes.start_game(record, episode)
        episodes.play_on(record, episode, self._table, NOT_FOUND)
        seated.play(state, lambda state: int(episode.history[state.move_number()]), relay)
        self._status.work += PYTHON_MOVE[self._status.mode] * state.move_number()

    def verdict(self) -> list[tuple[str, Tally]]:
        """Each seat's better response, picked on the first half and scored on the second."""
        scores, half = np.array(self.scores), len(self.scores) // 2
        # The learner's earliest games say little about it.
        scores[: half // 2, :, LEARNED] = 0
        verdict = []
        for trial, final in zip(scores[:half].sum(0), scores[half:].sum(0), strict=True):
            is_better = _cautious_mean(trial[SEARCHED]) > _cautious_mean(trial[LEARNED])
            mode = SEARCHED if is_better and Tally(*final[SEARCHED]).count > 1 else LEARNED
            verdict.append((RESPONSES[mode], Tally(*final[mode].tolist())))
        return verdict


def _cautious_mean(sums: Array) -> float:
    """A response with few games must be clearly better, as its interval will be wide."""
    tally = Tally(*sums.tolist())
    return tally.total / max(tally.count, 1) - tally.standard_error()
