"""Estimates how many histories a game has, where they cannot be counted.

This is Knuth's estimate (1975), with many paths going down level by level and sharing out the
children (Rubinstein, 2013): lone paths seldom find the long games that hold most histories. It is
unbiased, but in a very uneven tree most runs are low.
"""

import math
import random as python_random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import engine_of, is_ours
from skull_spiel.algorithms.game_access.traversal import random_action
from skull_spiel.algorithms.reporting.results import Printable, pickled_by_name
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import GAME_OVER, Array, Record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import new_random, uniform
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import copy_into, scratch

# About how many moves one estimate makes: half a second's worth at most.
COMPILED_MOVES = 2_000_000
PYTHON_MOVES = 30_000
RUNS, BOOTSTRAP_DRAWS = 12, 1000
MAX_PATHS = 20_000
# Runs that differ by more than this factor have missed where most histories are.
MOST_SPREAD = 10
# By Markov's inequality, an unbiased count is this many times too high at most once in as many.
MARKOV_ODDS = 40
# Declared lengths can be far beyond any real game.
_LONG_GAME = 500

# For each level, the paths on it and their children.
Levels = Iterable[tuple[int, int]]


@pickled_by_name
@dataclass(frozen=True, repr=False)
class TreeSize(Printable):
    """A number of histories: counted, or estimated with a 95% interval, which may have no top."""

    mean: int
    low: int
    high: float
    is_exact: bool

    def __str__(self) -> str:
        if self.is_exact:
            return f"{self.mean:,}"
        if self.high == math.inf:
            return f"at least {roughly(self.low)}"
        return f"est. {roughly(self.mean)} [{roughly(self.low)}, {roughly(int(self.high))}]"


def estimate_size(game: pyspiel.Game, seed: int) -> TreeSize:
    rng = python_random.Random(seed)
    runs = [estimate_histories(game, rng.getrandbits(32), effort=0.5) for _ in range(RUNS)]
    mean = sum(runs) // RUNS
    if max(runs) > MOST_SPREAD * min(runs):
        return TreeSize(mean, mean // MARKOV_ODDS, math.inf, is_exact=False)
    means = sorted(sum(rng.choices(runs, k=RUNS)) // RUNS for _ in range(BOOTSTRAP_DRAWS))
    tail = BOOTSTRAP_DRAWS // 40
    return TreeSize(mean, means[tail], means[-1 - tail], is_exact=False)


def estimate_histories(game: pyspiel.Game, seed: int = 0, effort: float = 1.0) -> int:
    if is_ours(game):
        return _total(_compiled_levels(game, _paths(game, effort * COMPILED_MOVES), seed))
    return _total(_levels(game, _paths(game, effort * PYTHON_MOVES), seed, None))


def estimate_external_pass(game: pyspiel.Game, player: int) -> int:
    """The histories in one pass of external sampling, where only this player branches."""
    return _total(_levels(game, _paths(game, PYTHON_MOVES), 0, player))


def roughly(number: int) -> str:
    """A count in words, also one too large for a float."""
    return f"{number:,}" if number < 10**7 else f"{Decimal(number):.1e}".replace("e+", "e")


def _paths(game: pyspiel.Game, moves: float) -> int:
    return min(MAX_PATHS, math.ceil(moves / min(game.max_move_number(), _LONG_GAME)))


def _total(levels: Levels) -> int:
    width = total = Decimal(1)
    for paths, children in levels:
        width = width * children / paths
        total += width
    return round(total)


def _levels(
    game: pyspiel.Game, paths: int, seed: int, player: int | None
) -> Iterator[tuple[int, int]]:
    rng = python_random.Random(seed)

    def branches(state: pyspiel.State) -> list[int]:
        branches_here = player in (None, state.current_player()) or state.is_terminal()
        return state.legal_actions() if branches_here else [random_action(state, rng)]

    level = [game.new_initial_state()]
    while level:
        children = [(state, action) for state in level for action in branches(state)]
        yield len(level), len(children)
        kept = rng.sample(children, min(paths, len(children)))
        level = [state.child(action) for state, action in kept]


def _compiled_levels(game: pyspiel.Game, paths: int, seed: int) -> Iterator[tuple[int, int]]:
    engine, random = engine_of(game), new_random(seed)
    level, below = np.zeros((2, paths, engine.record.position_size), np.int64)
    dispatch.start(engine.record, level[0], np.zeros(1, NEWS)[0])
    count = 1
    while count:
        children = _descend(engine.record, level[:count], below, random)
        yield count, children
        level, below, count = below, level, min(paths, children)


@compiled
def _descend(engine: Record, level: Array, below: Array, random: Record) -> int:
    """Fills `below` with an even sample of the level's children. Returns how many there are."""
    options, news = scratch(OPTIONS), scratch(NEWS)
    children = 0
    for parent in range(len(level)):
        if dispatch.to_act(level[parent]) != GAME_OVER:
            dispatch.list_options(engine, level[parent], options)
            children += options.count
    wanted, left = min(len(below), children), children
    for parent in range(len(level)):
        if dispatch.to_act(level[parent]) != GAME_OVER:
            dispatch.list_options(engine, level[parent], options)
            for index in range(options.count):
                if uniform(random) * left < wanted:
                    wanted -= 1
                    copy_into(below[wanted], level[parent])
                    dispatch.apply(engine, below[wanted], options.actions[index], news)
                left -= 1
    return children
