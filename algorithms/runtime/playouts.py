"""Uniform random play, in compiled code."""

from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import below, uniform
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch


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
