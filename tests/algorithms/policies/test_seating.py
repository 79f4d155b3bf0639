import numpy as np
import pyspiel
import pytest
from open_spiel.python.observation import make_observation

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.network import Layer, NetworkPolicy
from skull_spiel.algorithms.policies.seating import Seating
from tests.support import random_states


def seating_of(game):
    return Seating.relative(engine_of(game).definition)


def pieces_from(seat, state):
    """As a network reads them."""
    observation = make_observation(state.get_game())
    observation.set_from(state, seat)
    inputs = seating_of(state.get_game()).inputs[seat]
    observation.tensor[inputs] = observation.tensor[: len(inputs)].copy()
    return observation.dict


@pytest.mark.parametrize(
    "name", ["skull_roses(players=5)", "truco", "truco(players=4)", "mini_tichu", "koi_koi"]
)
def test_whoever_acts_is_seat_0_and_nothing_is_lost(name):
    game = pyspiel.load_game(name)
    for table in seating_of(game):
        assert (np.sort(table) == np.arange(table.shape[1])).all()
    states = [state for state in random_states(game, 0) if state.is_player_node()]
    assert {state.current_player() for state in states} == set(range(game.num_players()))
    for state in states[:200]:
        assert pieces_from(state.current_player(), state)["to_act"][0] == 1


def test_in_truco_the_own_team_comes_first():
    state = pyspiel.load_game("truco(players=4,score0=5,score1=9)").new_initial_state()
    scores = [pieces_from(seat, state)["score"].argmax(axis=1).tolist() for seat in range(4)]
    assert scores == [[5, 9], [9, 5], [5, 9], [9, 5]]


def test_in_skull_a_flip_names_a_seat_counted_from_the_challenger():
    game = pyspiel.load_game("skull_roses(players=4)")
    names = list(engine_of(game).definition.action_names)
    outputs = seating_of(game).outputs[3]
    moved = {name: names[output] for name, output in zip(names, outputs, strict=True)}
    assert {name: new for name, new in moved.items() if name != new} == {
        f"flip {seat}": f"flip {(seat - 3) % 4}" for seat in range(4)
    }


def test_a_file_whose_seating_is_no_permutation_is_refused():
    game = pyspiel.load_game("hanafuda")
    seating = seating_of(game)
    seating.inputs[1, 5] = 10**6
    layer = Layer(
        np.zeros((282, game.num_distinct_actions())), np.zeros(game.num_distinct_actions())
    )
    NetworkPolicy(game, [layer], "position", {}, seating).save("network.npz")
    with pytest.raises(ValueError, match="seating_inputs is not a permutation"):
        skull_spiel.load_policy("network.npz")
