"""Single-observer information-set MCTS (Cowling, Powley and Whitehouse, 2012).

Each simulation plays in an imagined world. A node stands for what the searcher has seen since the
root, together with who acts and which actions they have.
"""

import math
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.analysis.playouts import draw_outcome, play_out
from skull_spiel.algorithms.search.worlds import Knowledge, imagine_world, knowledge_of
from skull_spiel.algorithms.solvers.keys import extend, seal
from skull_spiel.games import engine as rules
from skull_spiel.games.compiling import compiled
from skull_spiel.games.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.machine import copy_into, scratch
from skull_spiel.games.options import OPTIONS
from skull_spiel.games.randomness import below
from skull_spiel.games.situation import Situation
from skull_spiel.games.words import MAX_PLAYERS, NEWS, hears, word_of

MAX_SIMULATIONS = 10_000_000
# Past either limit the tree stops growing, and simulations go on from its leaves.
MAX_EDGES = 30_000_000
MAX_DEPTH = 256
# Ctrl-C is heard between slices.
SLICE = 5_000
# Imagining a world costs about as much as its history is long, so each serves several simulations.
SIMULATIONS_A_WORLD = 4
WORDS_FOR_ONE_MORE = 16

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
    known = knowledge_of(situation, situation.to_act)
    boards = engine.new_position(), engine.new_position()
    for done in range(0, simulations, SLICE):
        _simulate(engine.record, known, tree, min(SLICE, simulations - done), random, *boards)
    root = tree.edges[: len(actions)]
    return actions[np.lexsort((root["total"], root["visits"]))[-1]]


@compiled
def _simulate(
    engine: Record,
    known: Knowledge,
    tree: Tree,
    simulations: int,
    random: Record,
    world: Array,
    position: Array,
) -> None:
    path = scratch(PATH)
    reuse = SIMULATIONS_A_WORLD + len(known.words) // WORDS_FOR_ONE_MORE
    for simulation in range(simulations):
        if simulation % reuse == 0:
            imagine_world(engine, known, random, world)
        copy_into(position, world)
        depth = _descend(engine, known.player, tree, position, random, path)
        play_out(engine, position, random)
        rules.returns(engine, position, path.payoffs)
        for step in range(depth):
            edge = tree.edges[path.edges[step]]
            edge.visits += 1
            edge.total += path.payoffs[path.movers[step]]


@compiled
def _descend(
    engine: Record, searcher: int, tree: Tree, position: Array, random: Record, path: Record
) -> int:
    """Follows the tree until it has added a node. Returns the number of edges on the path."""
    options, news = scratch(OPTIONS), scratch(NEWS)
    seen = depth = 0
    is_in_tree = True
    while is_in_tree and depth < MAX_DEPTH and rules.to_act(position) != GAME_OVER:
        mover, index = rules.to_act(position), 0
        rules.list_options(engine, position, options)
        if mover == CHANCE:
            index = draw_outcome(options, random)
        elif options.count > 1:
            key = _node_key(seen, mover, options)
            node = tree.nodes[_slot(tree.nodes, key)]
            if node.key != key:
                is_in_tree = False
                if not _add_node(tree, node, key, options.count):
                    break
            index = _select(tree, node, options.count, random)
            path.edges[depth], path.movers[depth] = node.first_edge + index, mover
            depth += 1
        rules.apply(engine, position, options.actions[index], news)
        for entry in news.entries[: news.count]:
            if hears(searcher, entry):
                seen = extend(seen, word_of(entry) + 1)
    return depth


@compiled
def _node_key(seen: int, mover: int, options: Record) -> int:
    choice = 0
    for index in range(options.count):
        choice += extend(options.actions[index], -1)
    return seal(extend(extend(seen, mover), choice), options.count)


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


@compiled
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
