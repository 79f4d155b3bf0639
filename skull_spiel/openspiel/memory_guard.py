"""Stops OpenSpiel's whole-tree tools before they take all the memory, on both backends."""

import math
import time
from collections.abc import Callable

import pyspiel

from skull_spiel.algorithms.game_access import limits
from skull_spiel.algorithms.game_access.game_strings import short_name
from skull_spiel.system import memory

# So much must stay free, or this share of what the process holds if that is more.
RESERVE_BYTES, RESERVE_SHARE = 250 * memory.MEGABYTE, 0.05
# With less free, the process may still grow by this much. So a refusal is not repeated at once.
ALLOWED_GROWTH = 20 * memory.MEGABYTE
# A backend asks after so many states or a tensor, and the memory is looked at no oftener than this.
STATES_APART, SECONDS_APART = 256, 0.05


class MemoryGuard:
    def __init__(self) -> None:
        self._next_look, self._safe_size = 0.0, math.inf

    def check(self, game_of: Callable[[], pyspiel.Game]) -> None:
        if (now := time.monotonic()) < self._next_look:
            return
        self._next_look, size = now + SECONDS_APART, memory.used_bytes()
        free = memory.available_bytes()
        if free > max(RESERVE_BYTES, RESERVE_SHARE * size) or size < self._safe_size:
            self._safe_size = size
        elif size > self._safe_size + ALLOWED_GROWTH:
            self._safe_size = math.inf
            _refuse_if_large(game_of(), free)


def _refuse_if_large(game: pyspiel.Game, free: int) -> None:
    from skull_spiel.algorithms.trees.building import smaller_game
    from skull_spiel.algorithms.trees.size import estimate_histories, histories_within, roughly

    if histories_within(game, limits.QUICK) is None:
        raise pyspiel.SpielError(
            f"Only {free / memory.MEGABYTE:,.0f} MB of memory is left, and states or tensors of "
            f"{short_name(game)} are still being made. With an estimated "
            f"{roughly(estimate_histories(game, effort=0.2))} histories, it is too large for "
            "OpenSpiel's CFR, exploitability and other tools that keep a whole tree. Use "
            f"{smaller_game(game, limits.QUICK)}; or, for this game, "
            "skull_spiel.solve(game, 'outcome_mccfr', key='observation')"
        )


guard = MemoryGuard()
