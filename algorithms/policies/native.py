"""A table that OpenSpiel's C++ tools take too, such as `pyspiel.exploitability`.

C++ cannot hand a state to a policy written in Python, so the table is copied across.
"""

import functools
from typing import SupportsIndex

import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import ByName
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.listing import decisions
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime.keys import Key


@pickled_by_name
class NativePolicy(KeyedPolicy, pyspiel.TabularPolicy):
    is_overridden = False

    def __init__(self, policy: BatchedPolicy) -> None:
        KeyedPolicy.__init__(self, policy.game, policy.tabulate(), policy.key)
        table = {
            string: list(zip(actions, self.row(key, len(actions)), strict=True))
            for string, (actions, key) in _states(ByName(self.game), self.key).items()
        }
        pyspiel.TabularPolicy.__init__(self, table)

    def action_probabilities(
        self, state: pyspiel.State | str, player_id: int | None = None
    ) -> dict[int, float]:
        """As in C++, an information state's string may stand for a state."""
        if isinstance(state, str):
            return dict(self.get_state_policy(state))
        return super().action_probabilities(state, player_id)

    def __str__(self) -> str:
        """C++ would list every state."""
        return repr(self)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[object, ...]:
        return NativePolicy, (KeyedPolicy(self.game, self.rows, self.key),)


@functools.lru_cache(maxsize=2)
def _states(named: ByName, key: Key) -> dict[str, tuple[list[int], int]]:
    """By information state, forced ones too: its legal actions, and its key."""
    return {
        state.information_state_string(): (state.legal_actions(), key.of(state))
        for state in decisions(named.game)
    }
