"""Goes down a tree, many histories at a time: to count them, to estimate them, or to list some.

The estimate is Knuth's (1975), with many paths that share out each level's children (Rubinstein,
2013): lone paths seldom find the long games that hold most histories. It is unbiased, but in a very
uneven tree most runs are low.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple, TypeAlias

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.runtime.batch_kernels import NO_MOVE
from skull_spiel.algorithms.runtime.position_stack import TOO_MANY_MOVES
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.words import CHAPTER_MARK, MAX_PLAYERS, NEWS, hears, word_of
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.failures import RulesError
from skull_spiel.games.jit.intrinsics import ask, copy_into, scratch

# So many histories go down the tree together.
CHUNK = 8192
# Room for a history's moves is made for this many at first.
_USUAL_MOVES = 8
_NOBODY = -1

# Some of a state's actions, each with a factor for its child's weight.
Branches: TypeAlias = Callable[[pyspiel.State], Sequence[tuple[int, float]]]


class Nodes(NamedTuple):
    """Histories of one depth, a row each."""

    # In another game than ours, states.
    positions: Array
    # How many of the evidence's words have been told.
    heard: Array
    chances: Array
    # The actions since the start. A count or an estimate fills in neither these nor the chances.
    moves: Array

    @staticmethod
    def at(positions: Array) -> "Nodes":
        count = len(positions)
        return Nodes(
            positions, np.zeros(count, np.int64), np.ones(count), np.empty((count, 0), np.int32)
        )

    def take(self, rows: Array | slice) -> "Nodes":
        return Nodes(*(each[rows] for each in self))


class Enumerator(ABC):
    def __init__(self, positions: Array) -> None:
        self._start = Nodes.at(positions)

    @abstractmethod
    def _are_sought(self, nodes: Nodes) -> Array:
        """It goes no further than these."""

    @abstractmethod
    def _moves(self, nodes: Nodes) -> tuple[Array, Array, Array]:
        """For each: its parent's row, its action and its chance."""

    @abstractmethod
    def _after(
        self, nodes: Nodes, parents: Array, actions: Array, depth: int
    ) -> tuple[Array, Array, Array]:
        """Which of these moves fit; and for those, the first two fields of their children."""

    def count(self, limit: int) -> int | None:
        """The histories, or None if there are more than `limit`."""
        total = 0
        for count, _ in self.walk(keeps_moves=False):
            if (total := total + count) > limit:
                return None
        return total

    def walk(self, keeps_moves: bool = True) -> Iterator[tuple[int, Nodes]]:
        """Yields how many more histories it has met, and the sought ones among them."""
        waiting = [self._starts()]
        while waiting:
            if (nodes := next(waiting[-1], None)) is None:
                waiting.pop()
            elif count := len(nodes.heard):
                sought, nodes = self._part(nodes)
                yield count, sought
                waiting.append(self._below(nodes, len(waiting) - 1, keeps_moves))

    def children(self) -> Iterator[Array]:
        """The positions one move from the start, some at a time."""
        return (
            nodes.positions for start in self._starts() for nodes in self._below(start, 0, False)
        )

    def estimate(self, paths: int, seed: int = 0) -> tuple[int, int]:
        """The histories, and the sought ones."""
        nodes, rng, depth = self._start, np.random.default_rng(seed), 0
        weight, histories, found = Decimal(1), Decimal(), Decimal()
        while count := len(nodes.heard):
            sought, nodes = self._part(nodes)
            histories, found = histories + weight * count, found + weight * len(sought.heard)
            moves: Sequence[Array] = self._moves(nodes)
            if (width := len(moves[0])) > paths:
                kept = ((np.arange(paths) + rng.random(paths)) * width / paths).astype(np.int64)
                weight, moves = weight * width / paths, tuple(each[kept] for each in moves)
            nodes, depth = self._children(nodes, moves, depth, keeps_moves=False), depth + 1
        return round(histories), round(found)

    def _starts(self) -> Iterator[Nodes]:
        for first in range(0, len(self._start.heard), CHUNK):
            yield self._start.take(slice(first, first + CHUNK))

    def _part(self, nodes: Nodes) -> tuple[Nodes, Nodes]:
        is_sought = self._are_sought(nodes)
        return (
            (nodes.take(is_sought), nodes.take(~is_sought))
            if is_sought.any()
            else (nodes.take(slice(0)), nodes)
        )

    def _below(self, nodes: Nodes, depth: int, keeps_moves: bool) -> Iterator[Nodes]:
        moves = self._moves(nodes)
        for first in range(0, len(moves[0]), CHUNK):
            yield self._children(
                nodes, [each[first : first + CHUNK] for each in moves], depth, keeps_moves
            )

    def _children(
        self, nodes: Nodes, moves: Sequence[Array], depth: int, keeps_moves: bool
    ) -> Nodes:
        kept, positions, heard = self._after(nodes, moves[0], moves[1], depth)
        if not keeps_moves:
            return Nodes(positions, heard, np.empty(len(kept)), np.empty((len(kept), 0), np.int32))
        parents, actions, chances = (each[kept] for each in moves)
        return Nodes(
            positions,
            heard,
            nodes.chances[parents] * chances,
            np.column_stack([nodes.moves[parents], actions]),
        )


def joined(parts: Sequence[Nodes]) -> Nodes:
    *fields, moves = zip(*parts, strict=True)
    return Nodes._make([*map(np.concatenate, fields), joined_moves(moves)])


def joined_moves(parts: Sequence[Array]) -> Array:
    """Shorter rows are filled up with `NO_MOVE`."""
    length = max(part.shape[1] for part in parts)
    return np.concatenate(
        [
            np.pad(part, [(0, 0), (0, length - part.shape[1])], constant_values=NO_MOVE)
            for part in parts
        ]
    )


def enumerator_of(game: pyspiel.Game) -> Enumerator:
    """For all its histories."""
    if engine := compiled_game.engine_if_ours(game):
        return CompiledEnumerator(engine, Snapshot.after(engine).position[None])
    return StateEnumerator(game.new_initial_state())


def every_branch(state: pyspiel.State) -> Sequence[tuple[int, float]]:
    return (
        state.chance_outcomes()
        if state.is_chance_node()
        else [(action, 1.0) for action in state.legal_actions()]
    )


class StateEnumerator(Enumerator):
    """For anyone's game."""

    def __init__(
        self,
        start: pyspiel.State,
        branches: Branches = every_branch,
        is_sought: Callable[[pyspiel.State], bool] = lambda state: False,
        fits: Callable[[pyspiel.State], bool] = lambda state: True,
    ) -> None:
        super().__init__(np.fromiter([start], object))
        self._branches, self._is_sought, self._fits = branches, is_sought, fits

    def _are_sought(self, nodes: Nodes) -> Array:
        return np.fromiter(map(self._is_sought, nodes.positions), bool)

    def _moves(self, nodes: Nodes) -> tuple[Array, Array, Array]:
        moves = [
            (row, *each)
            for row, state in enumerate(nodes.positions)
            for each in self._branches(state)
        ]
        parents, actions, chances = np.array(moves, float).reshape(-1, 3).T
        return parents.astype(np.int64), actions.astype(np.int32), chances

    def _after(
        self, nodes: Nodes, parents: Array, actions: Array, depth: int
    ) -> tuple[Array, Array, Array]:
        children = np.fromiter(
            map(pyspiel.State.child, nodes.positions[parents], actions.tolist()), object
        )
        kept = np.flatnonzero(list(map(self._fits, children)))
        return kept, children[kept], np.zeros(len(kept), np.int64)


class Evidence(NamedTuple):
    """What a history in one of our games must fit. By default, all do."""

    # Whether it ends as a new chapter begins.
    one_chapter: bool = False
    # Who must hear these words, if anyone. It is then sought, if its mover is between these two.
    listener: int = _NOBODY
    words: Array = np.empty(0, np.int32)
    movers: tuple[int, int] = 0, MAX_PLAYERS
    # For so many moves, the game's `could_be_dealt` is asked, with these two positions.
    deal_length: int = 0
    dealt: Array = np.empty(0, np.int64)
    now: Array = np.empty(0, np.int64)


class CompiledEnumerator(Enumerator):
    def __init__(self, engine: Engine, positions: Array, evidence: Evidence | None = None) -> None:
        super().__init__(positions)
        self._engine, self._evidence = engine, evidence or Evidence()

    def _are_sought(self, nodes: Nodes) -> Array:
        known = self._evidence
        if known.listener == _NOBODY:
            return np.zeros(len(nodes.heard), bool)
        (least, most), movers = known.movers, nodes.positions[:, 0]
        return (nodes.heard == len(known.words)) & (least <= movers) & (movers <= most)

    def _moves(self, nodes: Nodes) -> tuple[Array, Array, Array]:
        room, count = -1, _USUAL_MOVES * len(nodes.heard)
        while count > room:
            moves = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count)
            room = count
            count = _list_moves(self._engine.record, nodes.positions, *moves)
        return moves[0][:count], moves[1][:count], moves[2][:count]

    def _after(
        self, nodes: Nodes, parents: Array, actions: Array, depth: int
    ) -> tuple[Array, Array, Array]:
        engine, (kept, heard) = self._engine, np.empty((2, len(parents)), np.int64)
        if depth == engine.record.max_moves and len(parents):
            raise RulesError(TOO_MANY_MOVES)
        deal_filter = engine.deal_filter if depth < self._evidence.deal_length else None
        address = deal_filter.address if deal_filter else 0
        positions = np.empty((len(parents), nodes.positions.shape[1]), np.int64)
        count = _make_children(
            engine.record, self._evidence, address, nodes, parents, actions, kept, positions, heard
        )
        return kept[:count], positions[:count], heard[:count]


@compiled
def _list_moves(
    engine: Record, positions: Array, parents: Array, actions: Array, chances: Array
) -> int:
    """Returns how many there are, even past the room that it has."""
    options, count = scratch(OPTIONS), 0
    for row in range(len(positions)):
        mover = dispatch.to_act(positions[row])
        if mover != GAME_OVER:
            dispatch.list_options(engine, positions[row], options)
            for index in range(min(options.count, len(parents) - count)):
                parents[count + index], actions[count + index] = row, options.actions[index]
                chances[count + index] = options.chances[index] if mover == CHANCE else 1.0
            count += options.count
    return count


@compiled
def _make_children(
    engine: Record,
    known: Evidence,
    deal_filter: int,
    nodes: Nodes,
    parents: Array,
    actions: Array,
    kept: Array,
    positions: Array,
    heard: Array,
) -> int:
    news, count, listens = scratch(NEWS), 0, known.listener != _NOBODY
    for move in range(len(parents)):
        child, told, fits = positions[count], nodes.heard[parents[move]], True
        copy_into(child, nodes.positions[parents[move]])
        dispatch.apply(engine, child, actions[move], news)
        for entry in news.entries[: news.count * (known.one_chapter or listens)]:
            if known.one_chapter and entry == CHAPTER_MARK:
                child[0] = GAME_OVER
            if listens and fits and hears(known.listener, entry):
                fits = told < len(known.words) and known.words[told] == word_of(entry)
                told += 1
        if fits and deal_filter:
            fits = ask(deal_filter, (child, engine.tables, known.dealt, known.now)) != 0
        kept[count], heard[count] = move, told
        count += fits
    return count
