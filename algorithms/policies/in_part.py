"""A whole game's policy, as a policy of one of its subgames."""

import functools
from collections.abc import Collection, Sequence

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access.parts import PartOfGame
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.trees import building
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.system import memory

# It never opts out.
_ENTERS = [1.0, 0.0]


class InPart(BatchedPolicy):
    def __init__(self, game: PartOfGame, whole: BatchedPolicy) -> None:
        super().__init__(game)
        self._whole = whole

    def at_state(self, state: pyspiel.State) -> Sequence[float]:
        return _ENTERS if state.is_offer else self._whole.checked_at(state.inner)

    def tabulate(self, players: Collection[int] | None = None) -> Rows:
        game = self.game
        histories = histories_within(game, building.most_histories(game, memory.budget()))
        if not (histories and game.is_compiled and self._whole.is_quick):
            return super().tabulate(players)
        rows = self._whole.rows_by_visit(functools.partial(game.walk, histories), players)
        offers = np.full(len(game.offer_keys), len(rows.probabilities))
        return Rows.sorted(*map(np.append, rows, (game.offer_keys, offers, _ENTERS)))
