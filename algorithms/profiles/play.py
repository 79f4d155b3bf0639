"""Games in which everyone follows one policy, and their length, branching and returns."""

import itertools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.runtime.batch_kernels import NO_MOVE
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.algorithms.runtime.playouts import play_out
from skull_spiel.algorithms.runtime.state_batch import new_batch
from skull_spiel.algorithms.statistics.estimates import Estimate, RatioTally, Tally
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch
from skull_spiel.system.cores import all_cores
from skull_spiel.system.interrupts import interrupt_deferred

GAMES_A_BATCH = 2000
# The columns of a batch's counts, which have a row a game. Each player's return follows them.
DECISIONS, CHOICES, CHANCE_NODES, RETURNS = range(4)


class Play:
    def __init__(self, policy: BatchedPolicy, seed: int) -> None:
        self.game, self.policy, self._seed = policy.game, policy, seed
        self._starts = new_batch(self.game)
        self._batch = new_batch(self.game)
        self._uses = itertools.count()

    def games(self, count: int) -> list[pyspiel.State]:
        """Finished ones."""
        batch, states = self._batch, list[pyspiel.State]()
        while len(rows := batch.rows[: count - len(states)]):
            batch.begin(rows)
            batch.follow(self._shuffled(rows), self.policy.in_batch)
            states += [batch.state(self.game, row) for row in rows]
        return states

    def returns_after(self, histories: Sequence[Sequence[int]], copies: int) -> Array:
        """Player 0's return in so many independent continuations of each history."""
        batch, returns, size = self._batch, [np.empty(0)], len(self._batch.rows) // copies
        for first in range(0, len(histories), size):
            for row, history in enumerate(part := histories[first : first + size]):
                self._starts.replay(row, history)
            rows = batch.copy_from(self._starts, np.arange(len(part)).repeat(copies))
            if self.policy.is_uniform:
                batch.seed(self._seed, next(self._uses))
                self._finish_at_random(rows)
            else:
                batch.follow(self._shuffled(rows), self.policy.in_batch)
            returns.append(batch.returns[rows, 0])
        return np.concatenate(returns).reshape(-1, copies)

    def _finish_at_random(self, rows: Array) -> None:
        """Each game has its own random numbers, so any number of threads gives the same."""
        if not self.policy.is_compiled:
            self._batch.finish_at_random(rows)
            return
        with interrupt_deferred(), ThreadPoolExecutor(threads := all_cores()) as pool:
            list(pool.map(self._batch.finish_at_random, np.array_split(rows, threads)))

    def _shuffled(self, rows: Array) -> Array:
        """Gives the games new random numbers, and plays on to their first choices."""
        self._batch.seed(self._seed, next(self._uses))
        return self._batch.advance(rows, np.full(len(rows), NO_MOVE))


@compiled
def _count_uniform_games(engine: Record, position: Array, random: Record, counts: Array) -> None:
    news = scratch(NEWS)
    for game in range(len(counts)):
        row = counts[game]
        dispatch.start(engine, position, news)
        row[DECISIONS], row[CHOICES], row[CHANCE_NODES] = play_out(engine, position, random)
        dispatch.returns(engine, position, row[RETURNS:])


def _count_games(policy: BatchedPolicy, seeds: tuple[int, int], counts: Array) -> None:
    def play(batch: AnyBatch, rows: Array) -> Array:
        counts[rows, DECISIONS] += 1
        counts[rows, CHOICES] += batch.legal[rows].sum(axis=1)
        return policy.play(batch, rows)

    batch = new_batch(policy.game, len(counts))
    batch.seed(*seeds)
    batch.start(batch.rows)
    batch.play_out(batch.rows, play)
    counts[:, CHANCE_NODES] = [len(batch.history(row)) for row in batch.rows] - counts[:, DECISIONS]
    counts[:, RETURNS:] = batch.returns


@dataclass(frozen=True)
class RandomPlay:
    games: int
    moves: int
    # Players' decisions in a game.
    length: Estimate
    length_deviation: float
    # Legal actions at a decision, pooled over games.
    branching: Estimate
    chance_share: Estimate
    returns: tuple[Estimate, ...]
    # Player 0's return less the mean of everyone's.
    first_player_edge: Estimate


def random_play(
    game: pyspiel.Game, games: int, seed: int = 0, policy: BatchedPolicy | None = None
) -> RandomPlay:
    """By default the players are uniform."""
    policy = policy or KeyedPolicy(game)
    games, seed = as_count("games", games), as_count("seed", seed, least=0)
    branching, chance, edge = RatioTally(), RatioTally(), Tally()
    returns = [Tally() for _ in range(game.num_players())]
    random = new_random(seed)
    with Progress("random play", games, "games") as bar:
        for first in range(0, games, GAMES_A_BATCH):
            batch = np.zeros((min(GAMES_A_BATCH, games - first), RETURNS + len(returns)))
            if policy.is_uniform and policy.is_compiled:
                engine = engine_of(game)
                _count_uniform_games(engine.record, engine.new_position(), random, batch)
            else:
                _count_games(policy, (seed, first), batch)
            decisions, choices, chance_nodes, *payoffs = batch.T
            branching.add_many(choices, decisions)
            chance.add_many(chance_nodes, chance_nodes + decisions)
            edge.add_many(payoffs[0] - np.mean(payoffs, axis=0))
            for tally, column in zip(returns, payoffs, strict=True):
                tally.add_many(column)
            bar.update(len(batch))
    length, least, most = branching.bottoms, game.min_utility(), game.max_utility()
    widest_edge = (most - least) * (1 - 1 / len(returns))
    return RandomPlay(
        games=games,
        moves=round(chance.bottoms.total),
        length=length.estimate_positive(game.max_game_length()),
        length_deviation=length.standard_error() * games**0.5,
        branching=branching.estimate(),
        chance_share=chance.proportion(),
        returns=tuple(tally.estimate_within(least, most) for tally in returns),
        first_player_edge=edge.estimate_within(-widest_edge, widest_edge),
    )
