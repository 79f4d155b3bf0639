"""A lookahead's strategy as a policy of the whole game."""

import bisect

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.rows import Rows, find_row
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.keys import key_of
from skull_spiel.games.core.contract import CHANCE
from skull_spiel.games.core.snapshot import Snapshot
from skull_spiel.games.core.views import recall
from skull_spiel.games.core.words import CHAPTER_MARK, ONLOOKER


class FromRootPolicy(BatchedPolicy):
    """Its rows are keyed by the hand at the root, and the words since. Elsewhere it is uniform.

    Where it keeps to one chapter, it plays that chapter whatever went before.
    """

    def __init__(
        self, game: pyspiel.Game, rows: Rows, root: pyspiel.State, one_chapter: bool
    ) -> None:
        super().__init__(game)
        self._rows, self._one_chapter, self._is_at_chance = rows, one_chapter, root.is_chance_node()
        self._words = self._heard(Snapshot.after(engine_of(game), root.history()))[1]

    def _heard(self, now: Snapshot) -> tuple[int, list[int]]:
        """How many of the onlooker's words do not matter, and the rest."""
        marks = np.flatnonzero((now.log == CHAPTER_MARK) & self._one_chapter)
        words, earlier = now.words(ONLOOKER).tolist(), now.log[: max(marks, default=0)]
        count = recall(earlier, ONLOOKER, np.empty_like(earlier))
        return count, words[count:]

    def at_state(self, state: pyspiel.State) -> list[float]:
        engine, history = engine_of(self.game), state.history()
        player, count = state.current_player(), len(state.legal_actions())
        skipped, words = self._heard(Snapshot.after(engine, history))

        def is_past_root(moves: int) -> bool:
            now = Snapshot.after(engine, history[:moves])
            left = skipped + len(self._words) - len(now.words(ONLOOKER))
            return left < 0 or (left == 0 and (self._is_at_chance or now.to_act != CHANCE))

        start = NOT_FOUND
        if words[: len(self._words)] == self._words:
            root = Snapshot.after(
                engine, history[: bisect.bisect(range(len(history)), False, key=is_past_root)]
            )
            since = state.information_state_string().removeprefix(root.text(player))
            start = find_row(self._rows, key_of(root.text(player, False) + since, count), count)
        if start == NOT_FOUND:
            return [1 / count] * count
        return self._rows.probabilities[start : start + count].tolist()
