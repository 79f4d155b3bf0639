"""Uniform random play: compiled for our games, and through OpenSpiel for others."""

import random as python_random
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.game_access.compiled_game import engine_of, is_ours
from skull_spiel.algorithms.game_access.traversal import random_action
from skull_spiel.algorithms.reporting.progress import progress_bar
from skull_spiel.algorithms.statistics.estimates import Estimate, RatioTally, Tally
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import below, new_random, uniform
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch

BATCH = 2000
# The columns of a batch, which has a row a game. Each player's return follows them.
DECISIONS, CHOICES, CHANCE_NODES, RETURNS = range(4)


@compiled
def draw_outcome(options: Record, random: Record) -> int:
    """The index of one chance outcome, by its probability."""
    left, index = uniform(random) - options.chances[0], 0
    while left >= 0 and index + 1 < options.count:
        index += 1
        left -= options.chances[index]
    return index


@compiled
def play_out(engine: Record, position: Array, random: Record) -> tuple[int, int, int]:
    """Plays to the end, in place. Returns the decisions, their options and the chance nodes."""
    options, news = scratch(OPTIONS), scratch(NEWS)
    decisions = choices = chance_nodes = 0
    while dispatch.to_act(position) != GAME_OVER:
        if dispatch.to_act(position) == CHANCE:
            if not dispatch.draw_outcomes(engine, position, random, options):
                dispatch.list_options(engine, position, options)
                _keep_only(options, draw_outcome(options, random))
            chance_nodes += options.count
        else:
            legal = dispatch.draw_action(engine, position, random, options)
            if not legal:
                dispatch.list_options(engine, position, options)
                legal = options.count
                _keep_only(options, below(random, legal))
            decisions += 1
            choices += legal
        for index in range(options.count):
            dispatch.apply(engine, position, options.actions[index], news)
    return decisions, choices, chance_nodes


@compiled
def _keep_only(options: Record, index: int) -> None:
    options.count, options.actions[0] = 1, options.actions[index]


@compiled
def _play_batch(engine: Record, position: Array, random: Record, batch: Array) -> None:
    news = scratch(NEWS)
    for game in range(len(batch)):
        row = batch[game]
        dispatch.start(engine, position, news)
        row[DECISIONS], row[CHOICES], row[CHANCE_NODES] = play_out(engine, position, random)
        dispatch.returns(engine, position, row[RETURNS:])


def _random_games(game: pyspiel.Game, rng: python_random.Random, count: int) -> list[pyspiel.State]:
    states = [game.new_initial_state() for _ in range(count)]
    for state in states:
        while not state.is_terminal():
            state.apply_action(random_action(state, rng))
    return states


def _read_batch(states: list[pyspiel.State], batch: Array) -> None:
    for row, finished in zip(batch, states, strict=True):
        state, decisions, choices = finished.get_game().new_initial_state(), 0, 0
        for action in finished.history():
            if not state.is_chance_node():
                decisions, choices = decisions + 1, choices + len(state.legal_actions())
            state.apply_action(action)
        row[:] = decisions, choices, len(state.history()) - decisions, *state.returns()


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
    game: pyspiel.Game,
    games: int,
    seed: int = 0,
    play: Callable[[int], list[pyspiel.State]] | None = None,
) -> RandomPlay:
    """`play` gives so many finished games, in place of uniform play."""
    games, seed = as_count("games", games), as_count("seed", seed, least=0)
    branching, chance, edge = RatioTally(), RatioTally(), Tally()
    returns = [Tally() for _ in range(game.num_players())]
    random, rng = new_random(seed), python_random.Random(seed)
    with progress_bar("random play", games, " games") as bar:
        for first in range(0, games, BATCH):
            batch = np.zeros((min(BATCH, games - first), RETURNS + len(returns)))
            if is_ours(game) and not play:
                engine = engine_of(game)
                _play_batch(engine.record, engine.new_position(), random, batch)
            else:
                _read_batch(
                    play(len(batch)) if play else _random_games(game, rng, len(batch)), batch
                )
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
