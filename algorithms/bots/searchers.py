"""Bots that search any two-player game without chance or secrets.

They are those of the piškvorky++ slides (Tomasek, Havranek and Taufer, 2012).
"""

import functools
import threading
from collections.abc import Sequence

import numpy as np
import pyspiel

from skull_spiel.algorithms.arguments.checks import require_positive
from skull_spiel.algorithms.bots.agent import CompiledAgent
from skull_spiel.algorithms.search import minimax, proof_number, uct
from skull_spiel.algorithms.search.variation import (
    GAMES,
    LOSS,
    UNLIMITED,
    WIN,
    Finding,
    Variation,
    begin,
    is_searchable,
    new_variation,
)
from skull_spiel.games.core.contract import require_range
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.randomness import new_random

# The budget when neither `depth` nor `nodes` is given.
DEFAULT_NODES = 1_000_000


@functools.lru_cache(maxsize=32)
def _variation_for(engine: Engine, thread: int) -> Variation:
    """Kept for speed. Each thread has its own, so threads can share a bot."""
    return new_variation(engine)


class Searcher(CompiledAgent):
    """After a step, `finding` holds the search's action, value, depth and node count."""

    games = GAMES

    def __init__(self, game: pyspiel.Game, player: int, seed: int) -> None:
        super().__init__(game, player, seed)
        self._random = new_random(seed)
        self.finding: Finding | None = None

    @classmethod
    def fits(cls, game: pyspiel.Game) -> bool:
        return is_searchable(game)

    def choose(self, state: pyspiel.State) -> int:
        if state.get_game() is not self.game:
            self.snapshot(state)  # refuses another game's state
        variation = _variation_for(self.engine, threading.get_ident())
        begin(variation, np.array(state.history(), np.int64), self._random)
        self.finding = finding = self._find(variation)
        return finding.action

    def _find(self, variation: Variation) -> Finding:
        raise NotImplementedError


class Deepener(Searcher):
    """Looks one move further each time, until `depth` or `nodes`. Zero sets no limit.

    With `deepen=false` it searches once, to `depth`, as the slides' own bot does.
    """

    def __init__(
        self,
        game: pyspiel.Game,
        player: int,
        seed: int,
        *,
        depth: int = 0,
        nodes: int = 0,
        deepen: bool = True,
    ) -> None:
        super().__init__(game, player, seed)
        require_range("depth", depth, 0, UNLIMITED)
        require_range("nodes", nodes, 0, UNLIMITED)
        if not deepen and (nodes or not depth):
            raise ValueError(f"{self.name}: deepen=false needs depth, and cannot keep to nodes")
        self._depths = range(1 if deepen else depth, (depth or UNLIMITED) + 1)
        # A depth that was asked for is never cut short by a budget that was not.
        self._nodes = nodes or (UNLIMITED if depth else DEFAULT_NODES)

    def _find(self, variation: Variation) -> Finding:
        return minimax.deepen(variation, self._search, self._depths, self._nodes)

    def _search(self, variation: Variation, earlier: Sequence[float]) -> float:
        raise NotImplementedError


class Minimax(Deepener):
    """Looks at every line of play, as deep as its budget allows."""

    name = "minimax"

    def _search(self, variation: Variation, earlier: Sequence[float]) -> float:
        return minimax.minimax(variation, 0)


class Negamax(Deepener):
    """Minimax, with the sign flipped at each move."""

    name = "negamax"

    def _search(self, variation: Variation, earlier: Sequence[float]) -> float:
        return minimax.negamax(variation, 0)


class AlphaBeta(Deepener):
    """Minimax without the branches that cannot matter."""

    name, rank = "alpha_beta", 4

    def _search(self, variation: Variation, earlier: Sequence[float]) -> float:
        return minimax.alpha_beta(variation, 0, LOSS, WIN)


class Aspiration(AlphaBeta):
    """Alpha-beta from a narrow window, and again if the value falls outside it."""

    name, rank = "aspiration", 0

    def __init__(
        self,
        game: pyspiel.Game,
        player: int,
        seed: int,
        *,
        depth: int = 0,
        nodes: int = 0,
        window: float = 0.1,
    ) -> None:
        super().__init__(game, player, seed, depth=depth, nodes=nodes)
        require_positive("window", window)
        self._window = window

    def _search(self, variation: Variation, earlier: Sequence[float]) -> float:
        if len(earlier) < 2:
            return super()._search(variation, earlier)
        # Values swing towards whoever moved last, so the guess is from two depths back.
        return minimax.aspiration(variation, earlier[-2], self._window)


class Scout(Deepener):
    """Evaluates a later move only if a cheaper test shows that it is better."""

    name = "scout"

    def _search(self, variation: Variation, earlier: Sequence[float]) -> float:
        return minimax.scout(variation, 0)


class Negascout(Deepener):
    """Alpha-beta with Scout's test."""

    name = "negascout"

    def _search(self, variation: Variation, earlier: Sequence[float]) -> float:
        return minimax.negascout(variation, 0, LOSS, WIN)


class ProofNumber(AlphaBeta):
    """Proves a win or a draw by proof-number search, and failing that plays as `alpha_beta`."""

    name, rank = "proof_number", 0

    def _find(self, variation: Variation) -> Finding:
        nodes = DEFAULT_NODES if self._nodes == UNLIMITED else self._nodes
        proved = proof_number.solve(variation, nodes // 2)
        if proved and proved.value < WIN and variation.status["has_margins"].item():
            proved = None  # it tells only wins, draws and losses apart
        if proved is not None and proved.value > LOSS:
            return proved
        variation.status["budget"] = UNLIMITED
        found = super()._find(variation)
        # Where all moves lose, alpha-beta still knows which holds out longer.
        return found._replace(value=LOSS, is_exact=True) if proved else found


class LineMcts(Searcher):
    """Monte Carlo tree search that scores open lines in place of playouts."""

    name = "line_mcts"

    def __init__(
        self,
        game: pyspiel.Game,
        player: int,
        seed: int,
        *,
        nodes: int = 10_000,
        exploration: float = 0.1,
    ) -> None:
        super().__init__(game, player, seed)
        most_moves = game.num_distinct_actions()
        require_range("nodes", nodes, 1, uct.MAX_TREE // most_moves)
        require_positive("exploration", exploration)
        self._settings = nodes, exploration, most_moves

    def _find(self, variation: Variation) -> Finding:
        return uct.search(variation, *self._settings)


AGENTS = (Minimax, Negamax, AlphaBeta, Aspiration, Scout, Negascout, ProofNumber, LineMcts)
