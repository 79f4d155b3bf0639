"""The authors' bots as records, so that compiled code can play whole games between them."""

from collections.abc import Sequence

import numpy as np

from skull_spiel.algorithms.per_game.hanafuda.expectiminimax import cut_value
from skull_spiel.games.cards.flower_cards import NO_CARD
from skull_spiel.games.core.contract import Array, Position, Record, Tables, record_type
from skull_spiel.games.core.options import MAX_OPTIONS, OPTIONS
from skull_spiel.games.core.randomness import below
from skull_spiel.games.hanafuda import rules
from skull_spiel.games.hanafuda.matching import PLAYED, TAKEN, WILD_CARD
from skull_spiel.games.hanafuda.position import HAND_STEP
from skull_spiel.games.hanafuda.scoring import score
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch

RANDOM_WALK, GREEDY, CUT = range(3)
STRATEGY = record_type(kind=np.int64, targets=np.int64, depth=np.int64, is_open=np.int64)

VALUES = record_type(of=(np.float64, MAX_OPTIONS))
# Values this close differ only by rounding.
TIE = 1e-9
# More than any pile is worth.
PRIORITY = 10_000


@compiled
def value_of(strategy: Record, position: Position, tables: Tables, action: int) -> float:
    if strategy.kind == GREEDY:
        return float(greedy_value(position, action, strategy.targets))
    if strategy.kind == CUT:
        return cut_value(position, tables, action, strategy.depth, strategy.is_open)
    return 0.0


@compiled
def greedy_value(position: Position, action: int, targets: int) -> int:
    """A capture is worth the score that it leads to, but one with a target card comes first."""
    card, taken = PLAYED[action], TAKEN[action]
    if taken == NO_CARD:
        return -_gain(position.pile[0], card) - _gain(position.pile[1], card)
    captured = 1 << card | 1 << taken
    points = score(position.pile[position.to_act] | captured)
    if not captured & targets:
        return points
    if card == WILD_CARD and position.phase == HAND_STEP:
        return PRIORITY
    return 2 * PRIORITY + points


@compiled
def _gain(pile: int, card: int) -> int:
    return score(pile | 1 << card) - score(pile)


@compiled
def choose(strategy: Record, position: Position, tables: Tables, random: Record) -> int:
    options, values = scratch(OPTIONS), scratch(VALUES)
    options.count = 0
    rules.legal_actions(position, tables, options)
    if options.count == 1:
        return options.actions[0]
    for index in range(options.count):
        values.of[index] = value_of(strategy, position, tables, options.actions[index])
    return options.actions[pick_best(values.of, options.count, random)]


def ties_for_best(actions: Sequence[int], values: Sequence[float] | Array) -> dict[int, float]:
    """The probabilities by which `pick_best` draws."""
    best = [
        action for action, value in zip(actions, values, strict=True) if value >= max(values) - TIE
    ]
    return dict.fromkeys(best, 1 / len(best))


@compiled
def pick_best(values: Array, count: int, random: Record) -> int:
    """The index of the highest of the first `count` values, with ties broken at random."""
    best, ties = 0, 1
    for index in range(1, count):
        if values[index] > values[best] + TIE:
            best, ties = index, 1
        elif values[index] >= values[best] - TIE:
            ties += 1
            if below(random, ties) == 0:
                best = index
    return best
