"""What holds for every registered game. `test_backends.py` runs this on the fallback too."""

import copy
import json
import pickle
import random

import pyspiel
import pytest

import skull_spiel
from tests.games.every_game import ALL_SIZES, FULL_SIZE, NAMES, TINY
from tests.playthrough import FOLDER, playthrough
from tests.support import everything_seen, random_states

IS_NATIVE = skull_spiel.backend() == "native"


def midgame(name):
    decisions = [s for s in random_states(pyspiel.load_game(name), 3) if s.is_player_node()]
    return decisions[len(decisions) // 2]


@pytest.mark.parametrize("name", ALL_SIZES)
def test_keeps_the_promises(name):
    report = skull_spiel.check(name, histories=800 if IS_NATIVE else 60)
    assert report.ok, report
    assert report.not_offered == ()


@pytest.mark.slow
@pytest.mark.native
@pytest.mark.parametrize("name", ALL_SIZES)
def test_keeps_the_promises_at_length(name):
    report = skull_spiel.check(name)
    assert report.ok, report
    assert report.whole_tree == (name in TINY)


@pytest.mark.parametrize("name", NAMES)
def test_openspiel_random_simulation(name):
    game = pyspiel.load_game(name)
    pyspiel.random_sim_test(game, num_sims=2 if IS_NATIVE else 1, serialize=True, verbose=False)


@pytest.mark.parametrize("name", NAMES)
def test_matches_its_recorded_playthrough(name):
    assert playthrough(name) == (FOLDER / f"{name}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", FULL_SIZE)
def test_illegal_actions_say_what_is_legal_and_change_nothing(name):
    state = midgame(name)
    before = str(state), everything_seen(state, 0)
    first = state.legal_actions()[0]
    illegal = next(a for a in range(10_000) if a not in state.legal_actions())
    for action in (illegal, -1, -7, 2**40):
        with pytest.raises(pyspiel.SpielError) as error:
            state.apply_action(action)
        assert f"{first} ({state.action_to_string(first)})" in str(error.value)
    assert (str(state), everything_seen(state, 0)) == before


@pytest.mark.parametrize("name", FULL_SIZE)
def test_no_move_after_the_end(name):
    *_, state = random_states(pyspiel.load_game(name), 0)
    with pytest.raises(pyspiel.SpielError, match="the game is over"):
        state.apply_action(0)
    assert state.legal_actions() == []


@pytest.mark.parametrize("name", FULL_SIZE)
def test_bad_players_are_refused(name):
    state = midgame(name)
    for player in (-3, state.num_players()):
        for method, extra in (
            ("information_state_string", ()),
            ("information_state_tensor", ()),
            ("observation_string", ()),
            ("observation_tensor", ()),
            ("legal_actions", ()),
            ("legal_actions_mask", ()),
            ("action_to_string", (0,)),
            ("resample_from_infostate", (random.random,)),
        ):
            with pytest.raises(pyspiel.SpielError, match=r"player >= 0|player <"):
                getattr(state, method)(player, *extra)


@pytest.mark.parametrize("name", NAMES)
def test_bad_player_counts_are_refused_by_name(name):
    for players in (1, pyspiel.load_game(name).get_type().max_num_players + 1):
        with pytest.raises(pyspiel.SpielError, match=f"players must be .*not {players}"):
            pyspiel.load_game(name, {"players": players})


@pytest.mark.parametrize("name", FULL_SIZE)
def test_every_way_of_saving_a_state_reads_back(name):
    state = midgame(name)
    game = state.get_game()
    assert state.serialize().split() == [str(action) for action in state.history()]
    assert json.loads(state.to_json()) == state.to_dict()
    for restored in (
        game.deserialize_state(state.serialize()),
        game.new_initial_state(state.to_json()),
        game.new_initial_state(state.to_dict()),
        pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))[1],
        pickle.loads(pickle.dumps(state)),
        copy.deepcopy(state),
        skull_spiel.replay(str(game), state.history()),
    ):
        assert str(restored) == str(state)
        assert everything_seen(restored, 1) == everything_seen(state, 1)
