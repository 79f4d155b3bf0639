"""The tabular responder: a learned response and a searched one, and their scores."""

import random
from collections.abc import Callable

import numpy as np
import pyspiel

from skull_spiel.algorithms.bots.entrants import SEED_BITS, Entrant
from skull_spiel.algorithms.bots.seated import SeatedBots
from skull_spiel.algorithms.evaluation.responses import episodes
from skull_spiel.algorithms.evaluation.responses.learned import CHOICE
from skull_spiel.algorithms.evaluation.responses.opponent_model import OpponentModel
from skull_spiel.algorithms.game_access.compiled_game import engine_of, snapshot_of
from skull_spiel.algorithms.game_access.traversal import random_action
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.runtime import hash_table as tables
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.keys import Key
from skull_spiel.algorithms.runtime.position_stack import new_stack
from skull_spiel.algorithms.search.lookahead import LookAhead, as_weights, new_batches
from skull_spiel.algorithms.statistics.estimates import Tally
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.randomness import new_random

# The two responses that are scored, and the practice of the first.
LEARNED, SEARCHED, PRACTICE = range(3)
RESPONSES = {LEARNED: "learned", SEARCHED: "searched"}
# The compiled moves that an iteration gives each seat, by mode.
QUOTAS = {PRACTICE: 20_000, LEARNED: 10_000, SEARCHED: 45_000}
# A move in Python counts as this many. Most go to scoring, as a model serves for practice.
PYTHON_MOVE = {PRACTICE: 400, LEARNED: 80, SEARCHED: 400}
# And so do a search, and each time that it asks the policy.
A_SEARCH, A_NODE = 4_000, 3
PLAYOUTS, LEAST_WORLDS = 200, 12
# Fixed, so that a run repeats on any machine. Past it the learner adds no more states.
TABLE_BYTES = 600_000_000


class ResponseTrial:
    """A `Responder`. It scores as it goes, so all the time is for iterating."""

    training_share = 1.0

    def __init__(self, opponent: Entrant, seed: int, model_key: Key) -> None:
        """A table plays in compiled code. Any other opponent plays in Python, and is modelled."""
        self._game, self._rng, policy = opponent.game, random.Random(seed), opponent.policy
        self._engine, seats = engine_of(self._game), range(self._game.num_players())
        self._bots = [opponent.bot(seat, self._rng.getrandbits(SEED_BITS)) for seat in seats]
        self._model, self._batches = OpponentModel(model_key), new_batches(self._engine)
        known = (
            policy if isinstance(policy, KeyedPolicy) else KeyedPolicy(self._game, key=model_key)
        )
        self._episode = episodes.Episode(
            status=np.zeros(1, episodes.STATUS),
            stack=new_stack(self._engine),
            history=np.empty(self._engine.record.max_moves, np.int64),
            choices=np.zeros(self._engine.definition.max_decisions + 1, CHOICE),
            rows=known.rows,
            key=known.key,
            waits_for_python=known is not policy,
        )
        self._status = self._episode.status[0]
        self._status.random.state = new_random(seed).state
        self._table = tables.new_table()
        self._work = np.zeros((len(seats), len(QUOTAS)), np.int64)
        # For each iteration, the tallies by seat and mode.
        self.scores: list[Array] = []

    @property
    def iterations(self) -> int:
        return len(self.scores)

    def iterate(self) -> None:
        status, is_modelled = self._status, self._episode.waits_for_python
        scores = np.zeros((*self._work.shape, len(status.tally)))
        for seat in range(len(scores)):
            room = QUOTAS[PRACTICE], QUOTAS[PRACTICE] * 8
            self._table = tables.with_room(self._table, *room, TABLE_BYTES) or self._table
            for mode, quota in QUOTAS.items():
                status.seat, status.is_practice = seat, mode == PRACTICE
                status.work, status.tally = self._work[seat, mode], 0
                # A searched game may use up many iterations' work. The others always play.
                goal = max(quota * (len(self.scores) + 1), int(status.work) + (mode != SEARCHED))
                if mode != SEARCHED and not is_modelled:
                    episodes.play_games(self._engine.record, self._episode, self._table, goal)
                while status.work < goal:
                    play = self._play_searched if mode == SEARCHED else self._play_learned
                    moves = play(seat).move_number()
                    status.work += PYTHON_MOVE[mode] * moves
                self._work[seat, mode], scores[seat, mode] = status.work, status.tally
                if is_modelled and mode == PRACTICE:
                    self._practise_on_the_model()
        self.scores.append(scores)

    def score(self) -> None:
        pass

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

    def _practise_on_the_model(self) -> None:
        self._episode = self._episode._replace(rows=self._model.rows())
        episode, goal = self._episode._replace(waits_for_python=False), QUOTAS[PRACTICE]
        self._status.work = 0
        episodes.play_games(self._engine.record, episode, self._table, goal)

    def _play_learned(self, seat: int) -> pyspiel.State:
        """The compiled episode moves for chance and the responder, and the bots' state follows."""
        record, episode = self._engine.record, self._episode
        episodes.start_game(record, episode)
        episodes.play_on(record, episode, self._table, NOT_FOUND)
        return self._play(
            seat,
            lambda state: int(episode.history[state.move_number()]),
            lambda action: episodes.play_on(record, episode, self._table, action),
        )

    def _play_searched(self, seat: int) -> pyspiel.State:
        state = self._play(seat, self._search, lambda action: None)
        self._status.tally += state.player_return(seat) ** np.arange(len(self._status.tally))
        return state

    def _play(
        self, seat: int, own_move: Callable[[pyspiel.State], int], relay: Callable[[int], None]
    ) -> pyspiel.State:
        """`own_move` moves for chance too, and `relay` is told the bots' moves."""
        bots = {player: bot for player, bot in enumerate(self._bots) if player != seat}

        def watch(state: pyspiel.State, action: int) -> None:
            if self._episode.waits_for_python and state.current_player() in bots:
                self._model.observe(bots[state.current_player()], state, action)
                relay(action)

        seated, state = SeatedBots(bots), self._game.new_initial_state()
        seated.restart()
        seated.play(state, own_move, watch)
        return state

    def _search(self, state: pyspiel.State) -> int:
        """A local best response (Lisý and Bowling, 2017): the best action if all then follow on."""
        if state.is_chance_node() or len(actions := state.legal_actions()) == 1:
            return random_action(state, self._rng)
        policy = KeyedPolicy(self._game, self._episode.rows, self._episode.key)
        now, seed = snapshot_of(state, self._engine), self._rng.getrandbits(SEED_BITS)
        ahead = LookAhead(policy, now, seed, batches=self._batches)
        found = ahead.simulate(actions, max(LEAST_WORLDS, PLAYOUTS // len(actions)))
        self._status.work += A_SEARCH + A_NODE * ahead.nodes
        return actions[(as_weights(found.log_weights) @ found.returns).argmax()]


def _cautious_mean(sums: Array) -> float:
    """A response with few games must be clearly better, as its interval will be wide."""
    tally = Tally(*sums.tolist())
    return tally.total / max(tally.count, 1) - tally.standard_error()
