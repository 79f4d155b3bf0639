"""The trees below a subgame's roots: where they end, and walking them in compiled code."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE
from skull_spiel.algorithms.subgames.roots import Roots
from skull_spiel.algorithms.trees.arrays import Found
from skull_spiel.algorithms.trees.compiled_walk import Exits, Visitor, Walker
from skull_spiel.algorithms.trees.enumerator import CompiledEnumerator, Evidence
from skull_spiel.games.core.contract import GAME_OVER, Array

LeafValue: TypeAlias = Callable[[pyspiel.State], Sequence[float]]

# How far a leaf's values may be from the game's range and sum, as a share of the range.
ROUNDING = 1e-6
_AT_ONCE = 1000


@dataclass(eq=False)
class Forest:
    roots: Roots
    leaf_value: LeafValue | None
    # Who may opt out at each root. Their first sequences are then the answers to those offers.
    offered: int | None
    # Leaf values take long, and safe re-solving needs the tree twice.
    _found: Found | None = field(default=None, init=False)

    def leaf_returns(self, states: Sequence[pyspiel.State]) -> Array:
        """A row for each. `leaf_value` may change the states."""
        assert self.leaf_value
        answers = list(map(self.leaf_value, states))
        if (returns := self._if_sound(answers)) is not None:
            return returns
        game = self.roots.game
        place = [self._if_sound([each]) is None for each in answers].index(True)
        total = "" if game.utility_sum() is None else f" that sum to {game.utility_sum():g}"
        raise ValueError(
            f"leaf_value must give {game.num_players()} returns from {game.min_utility():g} to "
            f"{game.max_utility():g}{total}, but after {states[place].history()} it gave "
            f"{answers[place]!r}"
        )

    def _if_sound(self, answers: list[Sequence[float]]) -> Array | None:
        game = self.roots.game
        least, most, total = game.min_utility(), game.max_utility(), game.utility_sum()
        try:
            returns, slack = np.array(answers, float), ROUNDING * (most - least)
        except (TypeError, ValueError):
            return None
        is_sound = (
            returns.shape == (len(answers), game.num_players())
            and ((least - slack <= returns) & (returns <= most + slack)).all()
            and (total is None or (abs(returns.sum(axis=1) - total) <= slack).all())
        )
        return returns if is_sound else None

    def count(self, limit: int) -> int | None:
        engine, ends = engine_of(self.roots.game), Evidence(one_chapter=self.leaf_value is not None)
        return CompiledEnumerator(engine, self.roots.positions, ends).count(limit)

    def found(self, histories: int) -> Found:
        if self._found is None:
            found, exits, leaves = self.walk(histories)
            states = self._leaves(exits.trail)
            with Progress("valuing leaves", len(leaves), "leaves") as bar:
                for first in range(0, len(leaves), _AT_ONCE):
                    part = leaves[first : first + _AT_ONCE]
                    returns = self.leaf_returns(list(itertools.islice(states, len(part))))
                    found.payoffs[:, part] = returns.T * found.chances[part]
                    bar.update(len(part))
            self._found = found
        return self._found

    def walk(self, histories: int, visit: Visitor | None = None) -> tuple[Found, Exits, Array]:
        """Also gives the terminals that are leaves, which pay nothing yet."""
        roots, engine = self.roots, engine_of(self.roots.game)
        walker = Walker(engine, histories, BY_INFORMATION_STATE, self.leaf_value is not None, visit)
        sequences = np.zeros(roots.infostates.shape, np.int64)
        if self.offered is not None:
            sequences[:, self.offered] = entering(roots.infostates[:, self.offered])
            walker.reserve_sequences(sequences.max(axis=0) + 1 + sequences.any(axis=0))
        with Progress("walking the tree", histories, "histories") as bar:
            for root, chance in enumerate(roots.chances):
                history = np.array(roots.history(root), np.int64)
                for walked in walker.walk_after(history, chance, sequences[root]):
                    bar.done = walked
        found, exits = walker.result()
        return found, exits, np.flatnonzero(exits.positions[:, 0] != GAME_OVER)

    def _leaves(self, trail: Array) -> Iterator[pyspiel.State]:
        line, states = list[pyspiel.State](), map(self.roots.state, range(len(self.roots)))
        for first in range(0, len(trail), _AT_ONCE):
            for level, action, is_terminal in trail[first : first + _AT_ONCE].tolist():
                line[level:] = [line[level - 1].child(action) if level else next(states)]
                if is_terminal and not line[level].is_terminal():
                    yield line[level]

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_found": None}


def entering(infostates: Array) -> Array:
    """The sequence that takes up the offer at each of these. The next one opts out."""
    return 2 * infostates + 1
