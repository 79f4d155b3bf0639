"""A table that OpenSpiel's C++ tools take too, such as `pyspiel.exploitability`.

C++ cannot hand a state to a policy written in Python, so the table is copied across.
"""

import functools
from typing import Any

import pyspiel

from skull_spiel.algorithms.policies.tabular import KeyedPolicy, decisions, find_row
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.keys import key_of
from skull_spiel.algorithms.support.compiled_game import ByName


class NativePolicy(KeyedPolicy, pyspiel.TabularPolicy):
    def __init__(self, policy: KeyedPolicy) -> None:
        KeyedPolicy.__init__(self, policy.game, policy.rows, policy.key)
        table = {}
        for string, (actions, key) in _states(ByName(self.game), self.perfect_recall).items():
            start = find_row(self.rows, key, len(actions))
            if start == NOT_FOUND:
                chances = [1 / len(actions)] * len(actions)
            else:
                chances = self.rows.probabilities[start : start + len(actions)].tolist()
            table[string] = list(zip(actions, chances, strict=True))
        pyspiel.TabularPolicy.__init__(self, table)
        self.python_policy = policy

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

    def __reduce_ex__(self, protocol: Any) -> Any:
        return NativePolicy, (self.python_policy,)


@functools.lru_cache(maxsize=2)
def _states(named: ByName, perfect_recall: bool) -> dict[str, tuple[list[int], int]]:
    """By information state, forced ones too: its legal actions, and its key."""
    states = {}
    for state in decisions(named.game):
        string, actions = state.information_state_string(), state.legal_actions()
        key = key_of(string if perfect_recall else state.observation_string(), len(actions))
        states[string] = actions, key
    return states
