import pyspiel
import pytest

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.runtime import position_stack
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE, BY_OBSERVATION, key_of
from tests.games.every_game import FULL_SIZE
from tests.support import random_states

SAMPLERS = ["external_mccfr", "outcome_mccfr"]


@pytest.mark.parametrize("name", FULL_SIZE)
def test_compiled_keys_equal_the_keys_of_the_strings(name):
    game = pyspiel.load_game(name)
    engine, states = engine_of(game), list(random_states(game, 0))
    stack = position_stack.new_stack(engine)
    position_stack.begin(engine.record, stack)
    for state, action in zip(states, states[-1].history(), strict=False):
        if state.is_player_node():
            for key, text in (
                (BY_INFORMATION_STATE, state.information_state_string),
                (BY_OBSERVATION, state.observation_string),
            ):
                assert position_stack.key_at(engine.record, stack, 0, key, 3) == key_of(text(), 3)
        position_stack.play(engine.record, stack, 0, action)
