"""Information-set MCTS with multiple observers (Cowling, Powley and Whitehouse, 2012).

Each simulation plays in an imagined world, and a node is the information state of whoever acts
there. So imagined opponents know their own cards, and do not take bets blindly.
"""

import math
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.analysis.playouts import draw_outcome, play_out
from skull_spiel.algorithms.search.worlds import Knowledge, knowledge_of
from skull_spiel.algorithms.solvers.line import Line, begin, key_at, new_line, play
from skull_spiel.games import engine as rules
from skull_spiel.games import views
from skull_spiel.games.compiling import compiled, inlined
from skull_spiel.games.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.machine import copy_into, scratch
from skull_spiel.games.options import OPTIONS
from skull_spiel.games.randomness import below
from skull_spiel.games.situation import Situation
from skull_spiel.games.words import MAX_PLAYERS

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


def search(situation: Situation, simulations: int, exploration: float, random: Record) -> int:
    """The acting player's most visited action. `exploration` is in half payoff ranges."""
    actions = situation.legal_actions()
    if len(actions) == 1:
        return actions[0]
    engine, definition = situation.engine, situation.engine.definition
    tree = Tree(
        np.zeros(2 << simulations.bit_length(), NODE),
        np.empty(min(simulations * len(definition.action_names), MAX_EDGES), EDGE),
        np.zeros(1, np.int64),
        exploration * (definition.max_return - definition.min_return) / 2,
    )
    known, line = knowledge_of(situation, situation.to_act), new_line(engine, 2)
    reuse = min(MAX_SIMULATIONS_A_WORLD, math.isqrt(simulations) // 2 + 1)
    for done in range(0, simulations, SLICE):
        _simulate(engine.record, known, tree, line, min(SLICE, simulations - done), reuse, random)
    root = tree.edges[: len(actions)]
    return actions[np.lexsort((root["total"], root["visits"]))[-1]]


@compiled
def _simulate(
    engine: Record,
    known: Knowledge,
    tree: Tree,
    line: Line,
    simulations: int,
    reuse: int,
    random: Record,
) -> None:
    path, position = scratch(PATH), line.positions[TRIAL]
    for simulation in range(simulations):
        if simulation % reuse == 0:
            _imagine(engine, known, line, random)
        copy_into(position, line.positions[WORLD])
        copy_into(line.memories[TRIAL], line.memories[WORLD])
        depth = _descend(engine, tree, line, random, path)
        play_out(engine, position, random)
        rules.returns(engine, position, path.payoffs)
        for step in range(depth):
            edge = tree.edges[path.edges[step]]
            edge.visits += 1
            edge.total += path.payoffs[path.movers[step]]


@compiled
def _imagine(engine: Record, known: Knowledge, line: Line, random: Record) -> None:
    world = line.positions[WORLD]
    if engine.resample:
        length = views.resample(engine, known.player, known.words, random, world, known.actions)
        begin(engine, line)
        for step in range(length):
            play(engine, line, WORLD, known.actions[step])
    else:
        begin(engine, line)
        copy_into(world, known.public_position)


@inlined
def _descend(engine: Record, tree: Tree, line: Line, random: Record, path: Record) -> int:
    """Follows the tree until it has added a node. Returns the number of edges on the path."""
    options, position = scratch(OPTIONS), line.positions[TRIAL]
    depth, is_in_tree = 0, True
    while is_in_tree and depth < MAX_DEPTH and rules.to_act(position) != GAME_OVER:
        mover, index = rules.to_act(position), 0
        rules.list_options(engine, position, options)
        if mover == CHANCE:
            index = draw_outcome(options, random)
        elif options.count > 1:
            key = key_at(engine, line, TRIAL, True, options.count)
            node = tree.nodes[_slot(tree.nodes, key)]
            if node.key != key:
                is_in_tree = False
                if not _add_node(tree, node, key, options.count):
                    break
            index = _select(tree, node, options.count, random)
            path.edges[depth], path.movers[depth] = node.first_edge + index, mover
            depth += 1
        play(engine, line, TRIAL, options.actions[index])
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
