"""A response that looks one choice ahead, after the local best response of Lisý and Bowling (2017).

It samples worlds from its own words, and tries every action there with everyone following the
policy afterwards. Worlds are weighted as in `runtime/weighted_worlds.py`, by this chapter alone.
"""

import numpy as np

from skull_spiel.algorithms.evaluation.self_play import weigh_options
from skull_spiel.algorithms.policies.tabular import Rows
from skull_spiel.algorithms.runtime.playouts import draw_outcome
from skull_spiel.algorithms.runtime.position_stack import (
    PAYOFFS,
    PositionStack,
    begin,
    branch,
    play,
)
from skull_spiel.algorithms.runtime.sampled_worlds import Knowledge, sample_history
from skull_spiel.algorithms.runtime.weighted_worlds import LEAST_LIKELIHOOD, draw_weight
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.options import MAX_OPTIONS, OPTIONS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import blank, scratch

PLAYOUTS = 200
LEAST_WORLDS = 12

TOTALS = record_type(of=(np.float64, MAX_OPTIONS))


@compiled
def search(
    engine: Record,
    known: Knowledge,
    choices: Record,
    stack: PositionStack,
    draws: Array,
    rows: Rows,
    perfect_recall: bool,
    random: Record,
) -> tuple[int, int]:
    """The index of the best of the choices, and the moves made to find it.

    `stack` and `draws` are scratch.
    """
    totals, options, payoffs = blank(TOTALS), scratch(OPTIONS), scratch(PAYOFFS)
    moves = 0
    for _ in range(max(LEAST_WORLDS, PLAYOUTS // choices.count)):
        length = sample_history(engine, known, stack.positions[0], random, draws)
        weight = weigh(
            engine, known.history[:length], draws, known.player, stack, rows, perfect_recall
        )
        moves += length
        for index in range(choices.count):
            branch(engine, stack, 0, choices.actions[index])
            while dispatch.to_act(stack.positions[1]) != GAME_OVER:
                weigh_options(engine, stack, 1, rows, perfect_recall, options)
                play(engine, stack, 1, options.actions[draw_outcome(options, random)])
                moves += 1
            dispatch.returns(engine, stack.positions[1], payoffs.of)
            totals.of[index] += weight * payoffs.of[known.player]
    best = 0
    for index in range(choices.count):
        if totals.of[index] > totals.of[best]:
            best = index
    return best, moves


@compiled
def weigh(
    engine: Record,
    history: Array,
    draws: Array,
    player: int,
    stack: PositionStack,
    rows: Rows,
    perfect_recall: bool,
) -> float:
    """Replays a history on level 0. Returns the weight of its latest chapter."""
    position, options = stack.positions[0], scratch(OPTIONS)
    begin(engine, stack)
    weight = 1.0
    for step in range(len(history)):
        action, chapter = history[step], stack.memories[0].chapter
        weight *= draw_weight(engine, position, action, draws[step])
        if engine.resample and dispatch.to_act(position) not in (CHANCE, player):
            weigh_options(engine, stack, 0, rows, perfect_recall, options)
            for index in range(options.count):
                if options.actions[index] == action:
                    weight *= max(options.chances[index], LEAST_LIKELIHOOD)
        play(engine, stack, 0, action)
        # Over a whole game, one world would take all the weight.
        if stack.memories[0].chapter != chapter:
            weight = 1.0
    return weight
