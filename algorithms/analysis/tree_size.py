"""How many histories a game has: counted up to a limit, or estimated."""

import math
import random
from collections.abc import Iterator

import numpy as np
import pyspiel

from skull_spiel.algorithms.compiled_game import engine_of, is_ours
from skull_spiel.games import engine as rules
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import GAME_OVER, Array, Record
from skull_spiel.games.machine import copy_into, scratch
from skull_spiel.games.options import OPTIONS
from skull_spiel.games.words import NEWS

# No tree that can be walked is this deep, and the walk keeps its options for every level.
MAX_DEPTH = 2048


def walk(state: pyspiel.State) -> Iterator[pyspiel.State]:
    """Every history from this one on, parents first."""
    waiting = [iter([state])]
    while waiting:
        if (node := next(waiting[-1], None)) is None:
            waiting.pop()
        else:
            yield node
            waiting.append(map(node.child, node.legal_actions()))


def count_histories(game: pyspiel.Game, limit: int) -> int | None:
    """The exact number of histories, or None if there are more than `limit`."""
    if is_ours(game):
        engine = engine_of(game)
        depth = min(engine.record.max_moves + 1, MAX_DEPTH)
        positions = np.zeros((depth, engine.record.position_size), np.int64)
        count = _count(engine.record, positions, np.empty(depth, OPTIONS), limit)
    else:
        count = sum(1 for _ in zip(range(limit + 1), walk(game.new_initial_state()), strict=False))
    return count if count <= limit else None


@compiled
def _count(engine: Record, positions: Array, untried: Array, limit: int) -> int:
    news = scratch(NEWS)
    rules.start(engine, positions[0], news)
    rules.list_options(engine, positions[0], untried[0])
    count, depth = 1, 0
    while depth >= 0 and count <= limit:
        options = untried[depth]
        if options.count == 0:
            depth -= 1
            continue
        if depth + 1 == len(positions):
            return limit + 1
        options.count -= 1
        child = positions[depth + 1]
        copy_into(child, positions[depth])
        rules.apply(engine, child, options.actions[options.count], news)
        count += 1
        if rules.to_act(child) != GAME_OVER:
            depth += 1
            rules.list_options(engine, child, untried[depth])
    return count


def probe_tree(game: pyspiel.Game, rng: random.Random, branching_player: int | None = None) -> int:
    """One unbiased guess at the number of histories, from one random path (Knuth, 1975).

    With a player, it guesses what one pass of external sampling visits: only they branch.
    """
    state = game.new_initial_state()
    width = total = 1
    while not state.is_terminal():
        actions = state.legal_actions()
        if branching_player is None or branching_player == state.current_player():
            width *= len(actions)
        total += width
        state.apply_action(rng.choice(actions))
    return total


def estimate_histories(
    game: pyspiel.Game, branching_player: int | None = None, moves: int = 20_000
) -> int:
    """The mean of as many probes as about `moves` allows. On large trees it tends to be low."""
    rng = random.Random(0)
    probes = max(10, moves // max(1, min(game.max_move_number(), moves)))
    return sum(probe_tree(game, rng, branching_player) for _ in range(probes)) // probes


def roughly(number: int) -> str:
    """A count in words, also one too large for a float."""
    if number < 10**7:
        return f"{number:,}"
    exponent = math.floor(math.log10(number))
    return f"{number / 10**exponent:.1f}e{exponent}"
