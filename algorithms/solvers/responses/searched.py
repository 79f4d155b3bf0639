"""A response that looks one choice ahead, after the local best response of Lisý and Bowling (2017).

It imagines worlds from its own words, weights each by how likely the policy was to play that way
in this chapter, and tries every action there with everyone following the policy afterwards.
"""

import numpy as np

from skull_spiel.algorithms.analysis.playouts import draw_outcome
from skull_spiel.algorithms.search.worlds import Knowledge
from skull_spiel.algorithms.solvers.line import PAYOFFS, Line, begin, branch, play
from skull_spiel.algorithms.solvers.policies import Rows
from skull_spiel.algorithms.solvers.self_play import weigh_options
from skull_spiel.games import engine as rules
from skull_spiel.games import views
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import CHANCE, GAME_OVER, Record, record_type
from skull_spiel.games.machine import blank, scratch
from skull_spiel.games.options import MAX_OPTIONS, OPTIONS

PLAYOUTS = 200
LEAST_WORLDS = 12
# No world is ruled out, as the resampler may never offer one that the policy would play.
LEAST_LIKELIHOOD = 1e-3

TOTALS = record_type(of=(np.float64, MAX_OPTIONS))


@compiled
def search(
    engine: Record,
    known: Knowledge,
    choices: Record,
    line: Line,
    rows: Rows,
    perfect_recall: bool,
    random: Record,
) -> tuple[int, int]:
    """The index of the best of the choices, and the moves made to find it. `line` is scratch."""
    totals, options, payoffs = blank(TOTALS), scratch(OPTIONS), scratch(PAYOFFS)
    moves = 0
    for _ in range(max(LEAST_WORLDS, PLAYOUTS // choices.count)):
        weight, length = _imagine(engine, known, line, rows, perfect_recall, random)
        moves += length
        for index in range(choices.count):
            branch(engine, line, 0, choices.actions[index])
            while rules.to_act(line.positions[1]) != GAME_OVER:
                weigh_options(engine, line, 1, rows, perfect_recall, options)
                play(engine, line, 1, options.actions[draw_outcome(options, random)])
                moves += 1
            rules.returns(engine, line.positions[1], payoffs.of)
            totals.of[index] += weight * payoffs.of[known.player]
    best = 0
    for index in range(choices.count):
        if totals.of[index] > totals.of[best]:
            best = index
    return best, moves


@compiled
def _imagine(
    engine: Record, known: Knowledge, line: Line, rows: Rows, perfect_recall: bool, random: Record
) -> tuple[float, int]:
    """Puts a world on level 0. Returns its weight and its length."""
    position, options = line.positions[0], scratch(OPTIONS)
    length = len(known.actions)
    if engine.resample:
        length = views.resample(engine, known.player, known.words, random, position, known.actions)
    begin(engine, line)
    weight = 1.0
    for action in known.actions[:length]:
        chapter = line.memories[0].chapter
        if engine.resample and rules.to_act(position) not in (CHANCE, known.player):
            weigh_options(engine, line, 0, rows, perfect_recall, options)
            for index in range(options.count):
                if options.actions[index] == action:
                    weight *= max(options.chances[index], LEAST_LIKELIHOOD)
        play(engine, line, 0, action)
        # Over a whole game, one world would take all the weight.
        if line.memories[0].chapter != chapter:
            weight = 1.0
    return weight, length
