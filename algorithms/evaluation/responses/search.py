"""The response that searches: how many games it plays, and where."""

import contextlib
import functools
from collections.abc import Mapping

import numpy as np

from skull_spiel.algorithms.bots.batched import BatchedEntrant
from skull_spiel.algorithms.bots.entrants import SEED_BITS, Entrant
from skull_spiel.algorithms.evaluation.responses.opponent_model import OpponentModel
from skull_spiel.algorithms.evaluation.responses.searcher import Searcher
from skull_spiel.algorithms.parallel.jobs import Job
from skull_spiel.algorithms.parallel.workers import run_tasks
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.reporting.progress import progress_bar
from skull_spiel.algorithms.runtime.batches import GameBatch
from skull_spiel.algorithms.statistics.estimates import Tally
from skull_spiel.games.core.contract import Array

# For each iteration, the work of the trial and of the scoring, counted in a search's nodes.
TRIAL, SCORING = 25_000, 250_000
# A small game, whose searches are short, has so many times less.
SMALL_GAME_FACTOR = 10
# A policy's answer in Python counts as so many nodes, and so does a bot's move.
PYTHON_NODE, BOT_MOVE = 30, 1000
# Keep the two kinds of games apart.
_TRIAL, _SCORING = range(2)


class SearchResponse:
    """It has nothing to learn of a policy, so its iterations are its trial. It models a bot."""

    name, training_share = "searched", 0.15

    def __init__(self, opponent: Entrant, seed: int, model: OpponentModel) -> None:
        self._games, game = _Games(opponent, seed, model), opponent.game
        # By round and seat: the trial's returns and their luck.
        self._trial: list[list[tuple[float, float]]] = []
        self._factor = SMALL_GAME_FACTOR if model.key.perfect_recall else 1
        self._iterations = self._work = 0
        self._seats, self.limits = (
            range(game.num_players()),
            (game.min_utility(), game.max_utility()),
        )

    def iterate(self) -> None:
        while self._work * self._factor < TRIAL * (self._iterations + 1):
            played = [self._games((_TRIAL, len(self._trial), seat)) for seat in self._seats]
            self._trial.append([(won, luck) for won, luck, _ in played])
            self._work += sum(work for *_, work in played)
        self._iterations += 1

    def _luck_share(self) -> float:
        """The share of the luck whose removal left the least variance in the trial.

        It is small where the response plays very unlike the policy, whose play-outs value the luck.
        """
        won, luck = (np.array(self._trial) - np.mean(self._trial, axis=0)).T
        return float(np.clip((won * luck).sum() / (luck * luck).sum(), 0, 1)) if luck.any() else 0.0

    def trial(self) -> list[Tally]:
        tallies, (won, luck) = [Tally() for _ in self._seats], np.array(self._trial).T
        for tally, scores in zip(tallies, won - self._luck_share() * luck, strict=True):
            tally.add_many(scores)
        return tallies

    def score(self, tallies: Mapping[int, Tally]) -> None:
        """The number of games and the share of luck are fixed before any is played."""
        rounds = SCORING * self._iterations * len(self._trial) // (self._work * self._factor)
        tasks = [(_SCORING, number, seat) for number in range(max(rounds, 1)) for seat in tallies]
        opponent, share = self._games.opponent, self._luck_share()
        # Without its luck, a score may lie outside the range of returns.
        least, most = opponent.game.min_utility(), opponent.game.max_utility()
        self.limits = least - share * (most - least) / 2, most + share * (most - least) / 2
        # A bot may learn, as may its model, and a policy in Python may not travel.
        workers = None if opponent.policy and opponent.policy.is_quick else 1
        job = Job(self._games, [opponent.game], {"the policy": opponent.source})
        with (
            contextlib.closing(run_tasks(job, tasks, workers)) as results,
            progress_bar("searching", len(tasks), " games") as bar,
        ):
            for (*_, seat), (won, luck, _) in zip(tasks, results, strict=True):
                tallies[seat].add(won - share * luck)
                bar.update()


class _Games:
    """What a worker holds. Against a policy, a game depends on its task alone."""

    def __init__(self, opponent: Entrant, seed: int, model: OpponentModel) -> None:
        self.opponent, self._seed, self._model, self._bots_moves = opponent, seed, model, 0

    @functools.cached_property
    def _searcher(self) -> Searcher:
        policy = self.opponent.policy
        return Searcher(policy or KeyedPolicy(self.opponent.game), is_exact=policy is not None)

    @functools.cached_property
    def _player(self) -> BatchedEntrant:
        return BatchedEntrant(self.opponent, self._seed % 2**SEED_BITS)

    def __call__(self, task: tuple[int, int, int]) -> tuple[float, float, int]:
        """A game's return, its luck and its work."""
        searcher, policy = self._searcher, self.opponent.policy
        searcher.nodes = self._bots_moves = 0
        if policy is None:
            searcher.policy = KeyedPolicy(self.opponent.game, self._model.rows(), self._model.key)
        rng = np.random.default_rng([self._seed, *task])
        won, luck = searcher.play(task[-1], self._player if policy else self._watch, rng)
        cost = 1 if searcher.policy.is_quick else PYTHON_NODE
        return won, luck, 1 + cost * searcher.nodes + BOT_MOVE * self._bots_moves

    def _watch(self, batch: GameBatch, rows: Array) -> Array:
        actions, legal = self._player(batch, rows), np.flatnonzero(batch.games.legal[rows[0]])
        self._model.observe(int(batch.keys(rows, self._model.key)[0]), legal.tolist(), actions[0])
        self._bots_moves += 1
        return actions

    def __reduce__(self) -> tuple[object, ...]:
        return _Games, (self.opponent, self._seed, self._model)
