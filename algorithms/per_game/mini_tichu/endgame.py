"""Alpha-beta over the last few cards, in deals that the resampler invents from what was seen."""

import math
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.runtime.position_stack import make_child, new_stack
from skull_spiel.algorithms.runtime.worlds import determinize, information_state_of
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record, new_record
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.mini_tichu.parameters import MAX_PLAYERS
from skull_spiel.games.mini_tichu.position import TEAMS

# The most cards in all hands, where the other hand can be deduced and where it cannot.
EXACT_CARDS, SAMPLED_CARDS = 12, 10
MAX_SAMPLES = 100_000
# Each card takes at most a play, a suit step and the others' passes; so does the open trick.
_MAX_DEPTH = (EXACT_CARDS + 1) * (MAX_PLAYERS + 1)


class _Search(NamedTuple):
    player: int
    # One for each depth.
    positions: Array
    options: Array
    # Scratch.
    news: Record
    payoffs: Array


def hand_sizes(snapshot: Snapshot) -> list[int]:
    hands = snapshot.fields["hand"][: snapshot.engine.definition.players].tolist()
    return [hand.bit_count() for hand in hands]


def deals_to_search(snapshot: Snapshot, samples: int) -> int:
    """Zero before the endgame, and one where the unseen cards are all in one hand."""
    sizes, tables = hand_sizes(snapshot), snapshot.engine.definition.tables
    if sum(sizes) > EXACT_CARDS:
        return 0
    all_dealt = tables["players"] * tables["hand_size"] == tables["ranks"] * tables["suits"]
    if all_dealt and sum(size > 0 for size in sizes) == TEAMS:
        return 1
    return samples if sum(sizes) <= SAMPLED_CARDS else 0


def action_values(snapshot: Snapshot, samples: int, random: Record) -> dict[int, float]:
    """Each legal action's mean return, if all then play perfectly with open cards.

    Empty before the endgame.
    """
    deals = deals_to_search(snapshot, samples)
    if not deals:
        return {}
    engine, player, actions = snapshot.engine, snapshot.to_act, snapshot.legal_actions()
    stack = new_stack(engine, _MAX_DEPTH)
    search = _Search(
        player,
        stack.positions,
        np.empty(_MAX_DEPTH, OPTIONS),
        new_record(NEWS),
        np.empty(MAX_PLAYERS),
    )
    known, totals = information_state_of(snapshot, player), np.zeros(len(actions))
    for _ in range(deals):
        determinize(engine.record, known, stack, random)
        _search_a_deal(engine.record, search, totals)
    return dict(zip(actions, (totals / deals).tolist(), strict=True))


@compiled
def _search_a_deal(engine: Record, search: _Search, totals: Array) -> None:
    world, options = search.positions[0], search.options[0]
    dispatch.list_options(engine, world, options)
    for index in range(options.count):
        totals[index] += _value(engine, search, 1, options.actions[index], -math.inf, math.inf)


@compiled
def _value(
    engine: Record, search: _Search, depth: int, action: int, alpha: float, beta: float
) -> float:
    """The searcher's return after this action in the position above, held within the window."""
    position, options = search.positions[depth], search.options[depth]
    make_child(engine, search.positions, depth - 1, action, search.news)
    # Chance picks suits only where they cannot matter, so any outcome will do.
    while dispatch.to_act(position) == CHANCE:
        dispatch.list_options(engine, position, options)
        dispatch.apply(engine, position, options.actions[0], search.news)
    if dispatch.to_act(position) == GAME_OVER:
        dispatch.returns(engine, position, search.payoffs)
        return search.payoffs[search.player]

    is_ours = dispatch.to_act(position) % TEAMS == search.player % TEAMS
    dispatch.list_options(engine, position, options)
    # Long and high plays first, and the pass last: they end the deal soonest.
    for index in range(options.count - 1, -1, -1):
        value = _value(engine, search, depth + 1, options.actions[index], alpha, beta)
        if is_ours:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return alpha if is_ours else beta
