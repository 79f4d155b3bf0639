"""The Amê authors' benchmark: whole games in compiled code, with scores and kinds of action.

As in `match`, each deal is played from both seats, and the two games count as one sample.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.bots.basic import RandomAgent
from skull_spiel.algorithms.game_access.compiled_game import engine_of, family_of
from skull_spiel.algorithms.per_game.hanafuda.agents import StrategyAgent
from skull_spiel.algorithms.per_game.hanafuda.strategy import RANDOM_WALK, STRATEGY, choose
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.runtime.playouts import draw_outcome
from skull_spiel.algorithms.statistics.estimates import Estimate, RatioTally, Tally
from skull_spiel.games.cards.flower_cards import NO_CARD
from skull_spiel.games.core.contract import (
    CHANCE,
    GAME_OVER,
    Array,
    Record,
    Tables,
    new_record,
    record_type,
)
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import RANDOM, new_random
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.hanafuda import rules
from skull_spiel.games.hanafuda.matching import TAKEN
from skull_spiel.games.hanafuda.parameters import PLAYERS
from skull_spiel.games.hanafuda.position import POSITION, STOCK_STEP
from skull_spiel.games.hanafuda.scoring import lead_of
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import blank, scratch

# Batches have their own seeds, so the figures do not depend on the workers.
DEALS_A_BATCH = 100
# Only this many batches are in memory at once.
BATCHES_A_ROUND = 64

ACTION_KINDS = ("hand capture", "hand discard", "stock capture", "stock discard")
# One game, for the first bot. The actions are both players', by [is from stock, is a discard].
PLAYED_GAME = record_type(won=np.int64, lost=np.int64, lead=np.int64, actions=(np.int64, (2, 2)))


@dataclass(frozen=True)
class Benchmark:
    """The first bot's figures."""

    games: int
    # Draws are left out.
    win_rate: Estimate
    draw_rate: Estimate
    # The mean difference in score.
    win_margin: Estimate
    loss_margin: Estimate
    # The authors' "difference in losses": the losing margins' sum over the number of wins.
    authors_loss: Estimate
    # In a game, by both players together.
    actions: dict[str, Estimate]


def benchmark(
    game: pyspiel.Game, bots: Sequence[pyspiel.Bot], games: int, seed: int = 0, workers: int = 1
) -> Benchmark:
    """`games` is rounded up to whole deals. Ctrl-C waits for a batch: keep searches shallow."""
    if family_of(game) != "hanafuda":
        raise ValueError(f"the benchmark plays hanafuda, not {game}")
    games = as_count("games", games)
    seed = as_count("seed", seed, least=0)
    workers = as_count("workers", workers)
    strategies = np.array(list(map(_strategy_of, bots)), STRATEGY)
    tables, deals = engine_of(game).definition.tables, math.ceil(games / PLAYERS)

    def play(first_deal: int) -> Array:
        batch = np.zeros((min(DEALS_A_BATCH, deals - first_deal), PLAYERS), PLAYED_GAME)
        shuffles = np.random.SeedSequence([seed, first_deal]).generate_state(len(batch), np.uint64)
        _play_batch(strategies, tables, shuffles, new_random(seed, first_deal), batch)
        return batch

    tallies, firsts = _Tallies(), range(0, deals, DEALS_A_BATCH)
    # Compiling here, and not on a worker, keeps it within reach of Ctrl-C.
    play(deals)
    with (
        ThreadPoolExecutor(workers) as pool,
        Progress(" v ".join(bot.name for bot in bots), deals * PLAYERS, "games") as bar,
    ):
        for start in range(0, len(firsts), BATCHES_A_ROUND):
            try:
                for batch in pool.map(play, firsts[start : start + BATCHES_A_ROUND]):
                    tallies.add(batch)
                    bar.update(batch.size)
            except BaseException:
                pool.shutdown(cancel_futures=True)
                raise
    return tallies.figures()


def _strategy_of(agent: pyspiel.Bot) -> Record:
    if isinstance(agent, RandomAgent):
        return new_record(STRATEGY, kind=RANDOM_WALK)
    if not isinstance(agent, StrategyAgent):
        raise ValueError(
            f"the benchmark plays only the Amê authors' bots; use match for {agent.name}"
        )
    return agent.strategy


class _Tallies:
    def __init__(self) -> None:
        self.win_rate, self.draw_rate = RatioTally(), RatioTally()
        self.win_margin, self.loss_margin = RatioTally(), RatioTally()
        self.authors_loss = RatioTally()
        self.actions = {kind: Tally() for kind in ACTION_KINDS}

    def add(self, batch: Array) -> None:
        wins, losses = batch["won"].sum(axis=1), batch["lost"].sum(axis=1)
        won_by = (batch["won"] * batch["lead"]).sum(axis=1)
        lost_by = -(batch["lost"] * batch["lead"]).sum(axis=1)
        self.win_rate.add_many(wins, wins + losses)
        self.draw_rate.add_many(PLAYERS - wins - losses, np.full(len(batch), PLAYERS))
        self.win_margin.add_many(won_by, wins)
        self.loss_margin.add_many(lost_by, losses)
        self.authors_loss.add_many(lost_by, wins)
        by_kind = batch["actions"].mean(axis=1).reshape(len(batch), -1).T
        for tally, counts in zip(self.actions.values(), by_kind, strict=True):
            tally.add_many(counts)

    def figures(self) -> Benchmark:
        return Benchmark(
            games=round(self.draw_rate.bottoms.total),
            win_rate=self.win_rate.proportion(PLAYERS),
            draw_rate=self.draw_rate.proportion(PLAYERS),
            win_margin=self.win_margin.estimate(),
            loss_margin=self.loss_margin.estimate(),
            authors_loss=self.authors_loss.estimate(),
            actions={kind: tally.estimate_positive() for kind, tally in self.actions.items()},
        )


@compiled
def _play_batch(
    strategies: Array, tables: Tables, shuffles: Array, random: Record, batch: Array
) -> None:
    """The batch has a row a deal, and a column for each seat that the first bot takes."""
    options, news, cards = scratch(OPTIONS), scratch(NEWS), scratch(RANDOM)
    for deal in range(len(batch)):
        for seat in range(PLAYERS):
            position, played = blank(POSITION), batch[deal, seat]
            cards.state = shuffles[deal]
            rules.start(position, tables, news)
            while position.to_act != GAME_OVER:
                options.count = news.count = 0
                if position.to_act == CHANCE:
                    rules.chance_outcomes(position, tables, options)
                    action = options.actions[draw_outcome(options, cards)]
                else:
                    strategy = strategies[int(position.to_act != seat)]
                    action = choose(strategy, position, tables, random)
                    is_from_stock = position.phase == STOCK_STEP
                    played.actions[int(is_from_stock), int(TAKEN[action] == NO_CARD)] += 1
                rules.apply(position, tables, action, news)
            played.won, played.lost = position.winner == seat, position.winner == 1 - seat
            played.lead = lead_of(position, seat)
