"""How many histories a game has: counted up to a limit, or else estimated."""

import functools
import math
import random
from dataclasses import dataclass
from decimal import Decimal

import pyspiel

from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.compiled_game import ByName, engine_if_ours
from skull_spiel.algorithms.game_access.parts import is_compiled_part
from skull_spiel.algorithms.game_access.traversal import walk
from skull_spiel.algorithms.reporting.results import Printable, pickled_by_name
from skull_spiel.algorithms.trees.enumerator import (
    Branches,
    CompiledEnumerator,
    StateEnumerator,
    enumerator_of,
)
from skull_spiel.algorithms.trees.merged_count import count_by_merging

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
# The estimate errs low, so one this many times past a limit is believed.
HOPELESS = 5
# Merging gets so few moves that it adds little to a count where it gives up.
HISTORIES_A_MERGED_MOVE = 50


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
    rng = random.Random(seed)
    runs = [estimate_histories(game, rng.getrandbits(32), effort=0.5) for _ in range(RUNS)]
    mean = sum(runs) // RUNS
    if max(runs) > MOST_SPREAD * min(runs):
        return TreeSize(mean, mean // MARKOV_ODDS, math.inf, is_exact=False)
    means = sorted(sum(rng.choices(runs, k=RUNS)) // RUNS for _ in range(BOOTSTRAP_DRAWS))
    tail = BOOTSTRAP_DRAWS // 40
    return TreeSize(mean, means[tail], means[-1 - tail], is_exact=False)


def estimate_histories(game: pyspiel.Game, seed: int = 0, effort: float = 1.0) -> int:
    enumerator = enumerator_of(game)
    moves = COMPILED_MOVES if isinstance(enumerator, CompiledEnumerator) else PYTHON_MOVES
    return enumerator.estimate(_paths(game, effort * moves), seed)[0]


def estimate_part(game: pyspiel.Game, branches: Branches) -> int:
    """The histories that these branches lead to."""
    enumerator = StateEnumerator(game.new_initial_state(), branches)
    return enumerator.estimate(_paths(game, PYTHON_MOVES))[0]


def _paths(game: pyspiel.Game, moves: float) -> int:
    return min(MAX_PATHS, math.ceil(moves / min(game.max_move_number(), _LONG_GAME)))


def roughly(number: int) -> str:
    """A count in words, also one too large for a float."""
    return f"{number:,}" if number < 10**7 else f"{Decimal(number):.1e}".replace("e+", "e")


def count_information_states(game: pyspiel.Game) -> int:
    """At all players' decisions, forced ones too."""
    decisions = (state for state in walk(game.new_initial_state()) if state.is_player_node())
    return len({(state.current_player(), state.information_state_string()) for state in decisions})


def count_histories(game: pyspiel.Game, limit: int) -> int | None:
    """The exact number of histories, or None if there are more than `limit`."""
    if is_compiled_part(game):
        return game.count_histories(limit)
    return enumerator_of(game).count(limit)


def histories_within(game: pyspiel.Game, limit: int) -> int | None:
    """Like `count_histories`, but it remembers, and gives up at once on a far larger tree."""
    size = _size_of(ByName(game))
    if size.exact is None and size.more_than < limit and size.estimate <= HOPELESS * limit:
        if size.estimate > limits.KEPT and (engine := engine_if_ours(game)):
            size.exact = count_by_merging(engine, size.estimate // HISTORIES_A_MERGED_MOVE)
        size.exact, size.more_than = size.exact or count_histories(game, limit), limit
    return size.exact if size.exact is not None and size.exact <= limit else None


@dataclass
class _Size:
    exact: int | None
    more_than: int
    estimate: int


@functools.lru_cache(maxsize=32)
def _size_of(named: ByName) -> _Size:
    # A tree this small is counted sooner than estimated.
    exact = count_histories(named.game, limits.INSTANT)
    return _Size(exact, limits.INSTANT, exact or estimate_histories(named.game, effort=0.2))
