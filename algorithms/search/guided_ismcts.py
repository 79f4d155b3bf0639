"""Information-set MCTS with a prior and an evaluator, which may be networks or Python.

The tree is that of `ismcts.py`, and actions are chosen by PUCT (Rosin, 2011). Simulations go down
it in batches, so that a network is asked about many states at once. Worlds are drawn by how likely
the prior was to make the others' moves there.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from skull_spiel.algorithms.runtime.batches import NO_MOVE, GameBatch, PolicyFunction, games_a_batch
from skull_spiel.algorithms.runtime.worlds import information_state_of, sample_worlds
from skull_spiel.algorithms.search.lookahead import as_weights, effective_size
from skull_spiel.algorithms.search.sensible import sensible_actions
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.snapshot import Snapshot

MAX_SIMULATIONS = 1_000_000
# Past this the tree stops growing, and simulations go on from its leaves.
MAX_EDGES = 5_000_000
# A batch's simulations cannot learn from each other, so it is a small share of those made so far.
MAX_BATCH, BATCH_SHARE = 256, 0.2
SIMULATIONS_A_WORLD, LEAST_WORLDS = 4, 16
# A search that trusted a few worlds would play as if it saw the cards. So the weights are
# flattened, by this power at a time, until they are worth this share of the worlds.
FLATTENING, LEAST_SHARE = 0.8, 0.05

# Every player's expected return, by game. It may play the games on.
Evaluator: TypeAlias = Callable[[GameBatch, Array], Array]


class Heuristics(NamedTuple):
    prior: PolicyFunction
    evaluate: Evaluator


class Node:
    """An information state. A visit counts in `begun` at once, and in `ended` with its return."""

    __slots__ = ("actions", "begun", "ended", "player", "priors", "totals")

    def __init__(self, player: int, actions: list[int], priors: list[float]) -> None:
        self.player, self.actions, self.priors = player, actions, priors
        self.begun, self.ended = [0] * len(actions), [0] * len(actions)
        self.totals = [0.0] * len(actions)

    def select(self, exploration: float) -> int:
        """An untried action is taken to be worth the node's mean."""
        mean = sum(self.totals) / max(sum(self.ended), 1)
        bonus = exploration * math.sqrt(sum(self.begun) + 1)
        edges = zip(self.priors, self.begun, self.ended, self.totals, strict=True)
        scores = [
            (total / ended if ended else mean) + bonus * prior / (1 + begun)
            for prior, begun, ended, total in edges
        ]
        index = scores.index(max(scores))
        self.begun[index] += 1
        return index


def search(
    snapshot: Snapshot, simulations: int, exploration: float, heuristics: Heuristics, seed: int
) -> int:
    """The acting player's most visited action. `exploration` is in half payoff ranges."""
    if len(actions := snapshot.legal_actions()) == 1:
        return actions[0]
    engine, definition = snapshot.engine, snapshot.engine.definition
    rng = np.random.default_rng(seed)
    count = min(max(simulations // SIMULATIONS_A_WORLD, LEAST_WORLDS), games_a_batch(engine))
    worlds, known = GameBatch(engine, count), information_state_of(snapshot, snapshot.to_act)
    log_weights, _ = sample_worlds(worlds, count, known, heuristics.prior, rng)
    while effective_size(log_weights) < LEAST_SHARE * count:
        log_weights *= FLATTENING
    weights = as_weights(log_weights)

    tree = _GuidedTree(
        heuristics, exploration * (definition.max_return - definition.min_return) / 2
    )
    trials = GameBatch(engine, min(MAX_BATCH, simulations))
    root, done = tree.add_root(trials, trials.copy_from(worlds, worlds.rows[:1])), 0
    while done < simulations:
        size = min(max(1, int(BATCH_SHARE * done)), len(trials.rows), simulations - done)
        rows = trials.copy_from(worlds, rng.choice(count, size, p=weights / weights.sum()))
        trials.seed(seed, done)
        tree.simulate(trials, rows)
        done += size
    is_sensible = np.isin(root.actions, sensible_actions(snapshot)).tolist()
    return root.actions[np.lexsort((root.totals, root.ended, is_sensible))[-1]]


class _GuidedTree:
    def __init__(self, heuristics: Heuristics, exploration: float) -> None:
        self.nodes: dict[int, Node] = {}
        self._heuristics, self._exploration, self._edges = heuristics, exploration, 0

    def add_root(self, trials: GameBatch, rows: Array) -> Node:
        (key,) = trials.keys(trials.advance(rows, np.full(1, NO_MOVE))).tolist()
        self._expand(trials, {key: rows[0]})
        return self.nodes[key]

    def simulate(self, trials: GameBatch, rows: Array) -> None:
        """Each goes down to a state that is new to the tree, or to the end of the game."""
        path: list[tuple[int, Node, int]] = []
        leaves: dict[int, int] = {}
        waiting = trials.advance(rows, np.full(len(rows), NO_MOVE))
        while len(waiting):
            moves = {}
            for row, key in zip(waiting.tolist(), trials.keys(waiting).tolist(), strict=True):
                if (node := self.nodes.get(key)) is None:
                    leaves[row] = key
                else:
                    path.append((row, node, index := node.select(self._exploration)))
                    moves[row] = node.actions[index]
            waiting = trials.advance(_array(moves), _array(moves.values()))
        returns = trials.returns[rows]
        if leaves:
            self._expand(trials, {key: row for row, key in leaves.items()})
            returns[_array(leaves)] = self._heuristics.evaluate(trials, _array(leaves))
        payoffs = returns.tolist()
        for row, node, index in path:
            node.ended[index] += 1
            node.totals[index] += payoffs[row][node.player]

    def _expand(self, trials: GameBatch, rows: dict[int, int]) -> None:
        """Adds a node for each key, from the game in its row."""
        if self._edges > MAX_EDGES:
            return
        priors = self._heuristics.prior(trials, _array(rows.values()))
        for (key, row), prior in zip(rows.items(), priors, strict=True):
            (actions,) = trials.games.legal[row].nonzero()
            self.nodes[key] = Node(
                int(trials.to_act[row]), actions.tolist(), prior[actions].tolist()
            )
            self._edges += len(actions)


def _array(numbers: Iterable[int]) -> Array:
    return np.fromiter(numbers, np.int64)
