"""Information-set MCTS with multiple observers (Cowling, Powley and Whitehouse, 2012).

Each simulation plays in a sampled world, and a node is the information state of whoever acts
there. So simulated opponents know their own cards, and do not take bets blindly.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.runtime.hash_table import (
    NOT_FOUND,
    Table,
    find,
    find_or_add,
    has_room,
    new_table,
)
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE
from skull_spiel.algorithms.runtime.playouts import draw_outcome, play_out
from skull_spiel.algorithms.runtime.position_stack import (
    PositionStack,
    key_at,
    new_stack,
    play,
    play_drawn,
)
from skull_spiel.algorithms.runtime.worlds import (
    InformationState,
    determinize,
    information_state_of,
)
from skull_spiel.algorithms.search.sensible import sensible_actions
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import below
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import MAX_PLAYERS
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import copy_into, scratch

MAX_SIMULATIONS = 10_000_000
# Past either limit the tree stops growing, and simulations go on from its leaves.
MAX_EDGES = 30_000_000
MAX_DEPTH = 256
# Ctrl-C is heard between slices.
SLICE = 4096
# An opponent's hand seldom comes up in two worlds, so each world serves many simulations: enough
# for that hand to learn its answers. A small budget uses fewer, to see more worlds.
MAX_SIMULATIONS_A_WORLD = 32
# The levels of the position stack.
WORLD, TRIAL = range(2)

# For each choice on the way down: the cells of its action's visits and total, and who chose.
PATH = record_type(
    visits=(np.int64, MAX_DEPTH),
    totals=(np.int64, MAX_DEPTH),
    movers=(np.int64, MAX_DEPTH),
    payoffs=(np.float64, MAX_PLAYERS),
)


class SearchTree(NamedTuple):
    # Each action's visits, then its total return. The root's come first.
    nodes: Table
    exploration: float


def simulations_a_world(simulations: int) -> int:
    return min(MAX_SIMULATIONS_A_WORLD, math.isqrt(simulations) // 2 + 1)


def search(
    snapshot: Snapshot, simulations: int, exploration: float, random: Record, peeks: bool = False
) -> int:
    """The acting player's most visited action. `exploration` is in half payoff ranges."""
    actions = snapshot.legal_actions()
    if len(actions) == 1:
        return actions[0]
    *_, (visits, totals) = tallies(snapshot, simulations, exploration, random, peeks)
    return actions[np.lexsort((totals, visits, np.isin(actions, sensible_actions(snapshot))))[-1]]


def tallies(
    snapshot: Snapshot, simulations: int, exploration: float, random: Record, peeks: bool = False
) -> Iterator[Array]:
    """After each slice: a row of the visits to each legal action, and one of its total return."""
    engine, definition = snapshot.engine, snapshot.engine.definition
    edges = min(simulations * len(definition.action_names), MAX_EDGES)
    tree = SearchTree(
        new_table(2 << simulations.bit_length(), 2 * edges),
        exploration * (definition.max_return - definition.min_return) / 2,
    )
    known, stack = information_state_of(snapshot, snapshot.to_act), new_stack(engine, 2)
    rules, reuse = engine.record.copy(), simulations_a_world(simulations)
    if peeks:  # as in a game that hides nothing, every world is the true one
        rules["resample"], known = 0, known._replace(history=snapshot.history)
    for done in range(0, simulations, SLICE):
        _simulate(rules, known, tree, stack, min(SLICE, simulations - done), reuse, random)
        yield tree.nodes.cells[: 2 * len(snapshot.legal_actions())].reshape(2, -1)


@compiled
def _simulate(
    engine: Record,
    known: InformationState,
    tree: SearchTree,
    stack: PositionStack,
    simulations: int,
    reuse: int,
    random: Record,
) -> None:
    path, position = scratch(PATH), stack.positions[TRIAL]
    for simulation in range(simulations):
        if simulation % reuse == 0:
            determinize(engine, known, stack, random)
        copy_into(position, stack.positions[WORLD])
        copy_into(stack.memories[TRIAL], stack.memories[WORLD])
        depth = _descend(engine, tree, stack, random, path)
        play_out(engine, position, random)
        dispatch.returns(engine, position, path.payoffs)
        for step in range(depth):
            tree.nodes.cells[path.visits[step]] += 1
            tree.nodes.cells[path.totals[step]] += path.payoffs[path.movers[step]]


@inlined
def _descend(
    engine: Record, tree: SearchTree, stack: PositionStack, random: Record, path: Record
) -> int:
    """Follows the tree until it has added a node. Returns the number of edges on the path."""
    options, position = scratch(OPTIONS), stack.positions[TRIAL]
    depth, is_in_tree = 0, True
    while is_in_tree and depth < MAX_DEPTH and dispatch.to_act(position) != GAME_OVER:
        mover, index = dispatch.to_act(position), 0
        if mover == CHANCE and dispatch.draw_outcomes(engine, position, random, options):
            play_drawn(engine, stack, TRIAL, options)
            continue
        dispatch.list_options(engine, position, options)
        if mover == CHANCE:
            index = draw_outcome(options, random)
        elif options.count > 1:
            key = key_at(engine, stack, TRIAL, BY_INFORMATION_STATE, options.count)
            node = find(tree.nodes, key)
            if node == NOT_FOUND:
                if not has_room(tree.nodes, 1, 2 * options.count):
                    break
                node, is_in_tree = find_or_add(tree.nodes, key, options.count), False
            index = _select(tree, node, options.count, random)
            path.visits[depth], path.totals[depth] = node + index, node + options.count + index
            path.movers[depth] = mover
            depth += 1
        play(engine, stack, TRIAL, options.actions[index])
    return depth


@inlined
def _select(tree: SearchTree, node: int, actions: int, random: Record) -> int:
    """An untried action if there is one, and otherwise by UCB1 (Auer et al., 2002)."""
    visits = tree.nodes.cells[node : node + actions]
    totals = tree.nodes.cells[node + actions : node + 2 * actions]
    all_visits = 0
    for index in range(actions):
        all_visits += int(visits[index])
    if all_visits < actions:
        skip = below(random, actions - all_visits)
        for index in range(actions):
            skip -= visits[index] == 0
            if skip < 0:
                return index
    bonus = tree.exploration * math.sqrt(math.log(all_visits + 1))
    best, best_score = 0, -math.inf
    for index in range(actions):
        share = 1 / visits[index]
        score = totals[index] * share + bonus * math.sqrt(share)
        if score > best_score:
            best, best_score = index, score
    return best
