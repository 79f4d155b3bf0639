"""Runs the responses against a policy or a bot, and keeps their scores."""

import random as python_random
from typing import Any

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots import entrants
from skull_spiel.algorithms.evaluation.responses import episodes
from skull_spiel.algorithms.evaluation.responses.episodes import LEARNED, PRACTICE, SEARCHED
from skull_spiel.algorithms.evaluation.responses.learned import CHOICE
from skull_spiel.algorithms.policies.tabular import NO_ROWS, KeyedPolicy
from skull_spiel.algorithms.runtime import hash_table as tables
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.position_stack import new_stack
from skull_spiel.algorithms.support.compiled_game import engine_of
from skull_spiel.algorithms.support.estimates import Tally
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.randomness import new_random

# The moves that an iteration gives each seat, by mode.
QUOTAS = {PRACTICE: 20_000, LEARNED: 10_000, SEARCHED: 45_000}
# A move in Python counts as this many.
PYTHON_MOVE = 400
# Fixed, so that a run repeats on any machine. Past it the learner adds no more states.
TABLE_BYTES = 600_000_000
RESPONSES = {LEARNED: "learned", SEARCHED: "searched"}


class ResponseTrial:
    def __init__(self, game: pyspiel.Game, opponent: Any, seed: int) -> None:
        """A `KeyedPolicy` plays in compiled code, and any other entrant in Python."""
        self._game, self._engine = game, engine_of(game)
        engine, seats, rng = self._engine, range(game.num_players()), python_random.Random(seed)
        is_compiled = type(opponent) is KeyedPolicy
        self._bots = [
            entrants.seat(opponent, game, seat, rng.getrandbits(31))
            for seat in seats
            if not is_compiled
        ]
        self.opponent_peeks = any(getattr(bot, "peeks", False) for bot in self._bots)
        stack = new_stack(engine)
        self._episode = episodes.Episode(
            status=np.zeros(1, episodes.STATUS),
            stack=stack,
            history=np.empty(engine.record.max_moves, np.int64),
            choices=np.zeros(engine.definition.max_decisions + 1, CHOICE),
            rows=opponent.rows if is_compiled else NO_ROWS,
            perfect_recall=opponent.perfect_recall if is_compiled else True,
            waits_for_python=not is_compiled,
            sampled=new_stack(engine, 2),
            sampled_history=np.empty(engine.record.max_moves, np.int64),
            words=np.empty_like(stack.log),
        )
        self._status = self._episode.status[0]
        self._status.random.state = new_random(seed).state
        self._table = tables.new_table()
        self._work = np.zeros((len(seats), len(QUOTAS)), np.int64)
        # For each iteration, the tallies by seat and mode.
        self.scores: list[Array] = []
        episodes.play_games(engine.record, self._episode, self._table, 0)  # compiles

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
        self.scores.append(scores)

    def _play_with_bots(self, seat: int) -> None:
        record, episode, state = self._engine.record, self._episode, self._game.new_initial_state()
        bots = {player: bot for player, bot in enumerate(self._bots) if player != seat}
        for bot in bots.values():
            bot.restart()
        episodes.start_game(record, episode)
        action = NOT_FOUND
        while True:
            episodes.play_on(record, episode, self._table, action)
            for move in episode.history[state.move_number() : self._status["length"]].tolist():
                mover = state.current_player()
                for player, bot in bots.items():
                    if player != mover and entrants.listens(bot):
                        bot.inform_action(state.clone(), mover, move)
                state.apply_action(move)
            if state.is_terminal():
                self._status.work += PYTHON_MOVE * state.move_number()
                return
            action = entrants.legal_step(bots[state.current_player()], state)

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
