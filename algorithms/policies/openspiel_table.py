"""OpenSpiel's Python table, in memory that is in proportion to it."""

import functools
from collections.abc import Iterable

import numpy as np
import pyspiel
from open_spiel.python.policy import Policy, TabularPolicy

from skull_spiel.games.core.contract import Array


class LeanTabularPolicy(TabularPolicy):
    """OpenSpiel's own holds every history while it is made, and then a tensor for each state."""

    def __init__(self, game: pyspiel.Game, states: Iterable[pyspiel.State]) -> None:
        """`states` has one for each information state."""
        Policy.__init__(self, game, list(range(game.num_players())))
        self.game_type = game.get_type()
        self.states = sorted(
            states, key=lambda state: (state.current_player(), state.history_str())
        )
        self.states_per_player: list[list[str]] = [[] for _ in self.player_ids]
        self.state_lookup = {}
        self.legal_actions_mask = np.zeros((len(self.states), game.num_distinct_actions()), int)
        for index, state in enumerate(self.states):
            self.state_lookup[key := state.information_state_string()] = index
            self.states_per_player[state.current_player()].append(key)
            self.legal_actions_mask[index, state.legal_actions()] = 1
        self.action_probability_array = self.legal_actions_mask / self.legal_actions_mask.sum(
            axis=1, keepdims=True
        )

    @functools.cached_property
    def state_in(self) -> Array | None:  # type: ignore[override]
        for view in ("information_state", "observation"):
            if getattr(self.game_type, f"provides_{view}_tensor"):
                return np.array(
                    [getattr(state, f"{view}_tensor")() for state in self.states], np.float32
                )
        return None

    def __copy__(self, copy_action_probability_array: bool = True) -> "LeanTabularPolicy":
        copy = object.__new__(LeanTabularPolicy)
        vars(copy).update(vars(self), action_probability_array=self.action_probability_array.copy())
        return copy
