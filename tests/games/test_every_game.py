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
from tests.support import everything_seen, random_action, random_states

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
    # The largest tiny game is past what `check` walks whole by default.
    report = skull_spiel.check(name, histories=400_000 if name == "tiny_koi_koi" else None)
    assert report.ok, report
    assert report.whole_tree == (name in TINY)


@pytest.mark.parametrize("name", NAMES)
def test_openspiel_random_simulation(name):
    game = pyspiel.load_game(name)
    # It raises on any breach of OpenSpiel's own contract.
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
    family = pyspiel.load_game(name.removeprefix("tiny_")).get_type()
    for players in (1, family.max_num_players + 1):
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


@pytest.mark.parametrize("name", NAMES)
def test_it_loads_at_its_declared_player_counts(name):
    """The full games of teams have a gap at three players."""
    kind = pyspiel.load_game(name).get_type()
    counts = range(kind.min_num_players, kind.max_num_players + 1)
    for players in counts if name in TINY else (counts[0], counts[-1]):
        assert pyspiel.load_game(name, {"players": players}).num_players() == players


@pytest.mark.parametrize("name", FULL_SIZE)
def test_a_dictionary_must_agree_with_its_history(name):
    state = midgame(name)
    game, facts = state.get_game(), state.to_dict()
    assert str(game.new_initial_state({"history": facts["history"]})) == str(state)
    assert game.new_initial_state({"history": []}).history() == []
    for field in [*facts.keys() - {"history"}, "no_such_field"]:
        with pytest.raises(pyspiel.SpielError, match=f"field {field} is 'edited'.*history"):
            game.new_initial_state({**facts, field: "edited"})
    for wrong in (0.5, True, "0", None, 10**30, 10_000):
        with pytest.raises(pyspiel.SpielError, match=r"history\[1\]"):
            game.new_initial_state(json.dumps({"history": [facts["history"][0], wrong]}))


def test_an_edit_deep_in_a_dictionary_is_named():
    game = pyspiel.load_game("skull_roses")
    facts = game.new_initial_state().to_dict()
    facts["players"][1]["wins"] = 1
    with pytest.raises(pyspiel.SpielError, match=r"players\[1\].wins is 1.*gives 0"):
        game.new_initial_state(facts)


@pytest.mark.native
@pytest.mark.parametrize("name", NAMES)
def test_undo_restores_everything_on_a_walk_back_and_forth(name):
    def facts(state):
        views = [state.information_state_string(1), state.observation_string(1)]
        return str(state), state.move_number(), state.legal_actions(), state.returns(), views

    rng, state, earlier = random.Random(0), pyspiel.load_game(name).new_initial_state(), []
    for step in range(600):
        if earlier and (state.is_terminal() or rng.random() < (0.2 if step < 400 else 0.9)):
            player, action, expected = earlier.pop()
            state.undo_action(player, action)
            assert facts(state) == expected
        else:
            earlier.append((state.current_player(), random_action(state, rng), facts(state)))
            state.apply_action(earlier[-1][1])
        if step % 97 == 0:
            state = state.clone()
    assert everything_seen(state, 0) == everything_seen(
        skull_spiel.replay(name, state.history()), 0
    )


def test_undo_refuses_what_it_cannot_do():
    state = skull_spiel.replay("skull_roses", ["rose"])
    for player, action in [(0, 1), (1, 0)]:
        with pytest.raises(pyspiel.SpielError, match="last move" if IS_NATIVE else r"clone\(\)"):
            state.undo_action(player, action)
    with pytest.raises(pyspiel.SpielError, match="no move" if IS_NATIVE else "clone"):
        state.get_game().new_initial_state().undo_action(0, 0)
    assert state.history() == [0]
