"""Information-set MCTS with multiple observers (Cowling, Powley and Whitehouse, 2012).

Each simulation plays in an sampled world, and a node is the information state of whoever acts
there. So simulated opponents know their own cards, and do not take bets blindly.
"""

import math
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.runtime.playouts import draw_outcome, play_out
from skull_spiel.algorithms.runtime.position_stack import (
    PositionStack,
    begin,
    key_at,
    new_stack,
    play,
)
from skull_spiel.algorithms.runtime.sampled_worlds import Knowledge, knowledge_of
from skull_spiel.games.core import dispatch, views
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
# The levels of the line of play.
WORLD, TRIAL = range(2)

NODE = record_type(key=np.int64, first_edge=np.int32, visits=np.int32)
EDGE = record_type(visits=np.float64, total=np.float64)
PATH = record_type(
    edges=(np.int64, MAX_DEPTH), movers=(np.int64, MAX_DEPTH), payoffs=(np.float64, MAX_PLAYERS)
)


class Tree(NamedTuple):
    # A hash table, never more than half full.
    nodes: Array
    # The root's come first.
    edges: Array
    edges_used: Array
    exploration: float


def search(snapshot: Snapshot, simulations: int, exploration: float, random: Record) -> int:
    """The acting player's most visited action. `exploration` is in half payoff ranges."""
    actions = snapshot.legal_actions()
    if len(actions) == 1:
        return actions[0]
    engine, definition = snapshot.engine, snapshot.engine.definition
    tree = Tree(
        np.zeros(2 << simulations.bit_length(), NODE),
        np.empty(min(simulations * len(definition.action_names), MAX_EDGES), EDGE),
        np.zeros(1, np.int64),
        exploration * (definition.max_return - definition.min_return) / 2,
    )
    known, stack = knowledge_of(snapshot, snapshot.to_act), new_stack(engine, 2)
    reuse = min(MAX_SIMULATIONS_A_WORLD, math.isqrt(simulations) // 2 + 1)
    for done in range(0, simulations, SLICE):
        _simulate(engine.record, known, tree, stack, min(SLICE, simulations - done), reuse, random)
    root = tree.edges[: len(actions)]
    return actions[np.lexsort((root["total"], root["visits"]))[-1]]


@compiled
def _simulate(
    engine: Record,
    known: Knowledge,
    tree: Tree,
    stack: PositionStack,
    simulations: int,
    reuse: int,
    random: Record,
) -> None:
    path, position = scratch(PATH), stack.positions[TRIAL]
    for simulation in range(simulations):
        if simulation % reuse == 0:
            _determinize(engine, known, stack, random)
        copy_into(position, stack.positions[WORLD])
        copy_into(stack.memories[TRIAL], stack.memories[WORLD])
        depth = _descend(engine, tree, stack, random, path)
        play_out(engine, position, random)
        dispatch.returns(engine, position, path.payoffs)
        for step in range(depth):
            edge = tree.edges[path.edges[step]]
            edge.visits += 1
            edge.total += path.payoffs[path.movers[step]]


@compiled
def _determinize(engine: Record, known: Knowledge, stack: PositionStack, random: Record) -> None:
    world = stack.positions[WORLD]
    if engine.resample:
        length = views.resample(engine, known.player, known.words, random, world, known.actions)
        begin(engine, stack)
        for step in range(length):
            play(engine, stack, WORLD, known.actions[step])
    else:
        begin(engine, stack)
        copy_into(world, known.public_position)


@inlined
def _descend(engine: Record, tree: Tree, stack: PositionStack, random: Record, path: Record) -> int:
    """Follows the tree until it has added a node. Returns the number of edges on the path."""
    options, position = scratch(OPTIONS), stack.positions[TRIAL]
    depth, is_in_tree = 0, True
    while is_in_tree and depth < MAX_DEPTH and dispatch.to_act(position) != GAME_OVER:
        mover, index = dispatch.to_act(position), 0
        dispatch.list_options(engine, position, options)
        if mover == CHANCE:
            index = draw_outcome(options, random)
        elif options.count > 1:
            key = key_at(engine, stack, TRIAL, True, options.count)
            node = tree.nodes[_slot(tree.nodes, key)]
            if node.key != key:
                is_in_tree = False
                if not _add_node(tree, node, key, options.count):
                    break
            index = _select(tree, node, options.count, random)
            path.edges[depth], path.movers[depth] = node.first_edge + index, mover
            depth += 1
        play(engine, stack, TRIAL, options.actions[index])
    return depth


@compiled
def _slot(nodes: Array, key: int) -> int:
    """Where the key is, or would go."""
    mask = len(nodes) - 1
    slot = key >> 1 & mask
    while nodes[slot].key != 0 and nodes[slot].key != key:
        slot = (slot + 1) & mask
    return slot


@compiled
def _add_node(tree: Tree, node: Record, key: int, actions: int) -> bool:
    first = tree.edges_used[0]
    if first + actions > len(tree.edges):
        return False
    node.key, node.first_edge = key, first
    for edge in range(first, first + actions):
        tree.edges[edge].visits = tree.edges[edge].total = 0
    tree.edges_used[0] += actions
    return True


@inlined
def _select(tree: Tree, node: Record, actions: int, random: Record) -> int:
    """An untried action if there is one, and otherwise by UCB1 (Auer et al., 2002)."""
    edges = tree.edges[node.first_edge : node.first_edge + actions]
    node.visits += 1
    if node.visits <= actions:
        skip = below(random, actions - node.visits + 1)
        for index in range(actions):
            skip -= edges[index].visits == 0
            if skip < 0:
                return index
    bonus = tree.exploration * math.sqrt(math.log(node.visits))
    best, best_score = 0, -math.inf
    for index in range(actions):
        share = 1 / max(edges[index].visits, 1.0)
        score = edges[index].total * share + bonus * math.sqrt(share)
        if score > best_score:
            best, best_score = index, score
    return best
