import copy
import pickle

import numpy as np
import pyspiel
import pytest
from scipy import stats

import skull_spiel
from tests.games.every_game import ALL_SIZES, FULL_SIZE


def random_actions(batch, rng):
    return (rng.random(batch.legal_action_mask.shape) * batch.legal_action_mask).argmax(axis=1)


def dense(batch):
    return (
        batch.observation.toarray() if hasattr(batch.observation, "toarray") else batch.observation
    )


def openspiels_tensor(state, view):
    if view == "information_state":
        return np.array(state.information_state_tensor(), np.float32)
    return np.array(state.observation_tensor(), np.float32)


def position_size(game):
    from open_spiel.python.observation import make_observation

    return sum(each.size for name, each in make_observation(game).dict.items() if name != "recent")


@pytest.mark.parametrize("view", ["information_state", "observation", "position"])
@pytest.mark.parametrize("name", ALL_SIZES)
def test_plays_as_pyspiel_states_do(name, view):
    game, rng = pyspiel.load_game(name), np.random.default_rng(0)
    env = skull_spiel.VectorEnv(game, 2, view=view, sparse=name not in FULL_SIZE)
    size = position_size(game) if view == "position" else None
    batch = env.reset()
    for _ in range(40):
        states, actions = [env.state(0), env.state(1)], random_actions(batch, rng)
        for index, state in enumerate(states):
            assert batch.current_player[index] == state.current_player()
            assert np.flatnonzero(batch.legal_action_mask[index]).tolist() == state.legal_actions()
            assert np.array_equal(dense(batch)[index], openspiels_tensor(state, view)[:size])
        batch = env.step(actions)
        for index, state in enumerate(states):
            state.apply_action(actions[index])
            if not batch.terminated[index]:
                assert env.state(index).history()[: state.move_number()] == state.history()
                assert not state.is_terminal() and not batch.rewards[index].any()
            elif not state.is_chance_node():
                assert state.is_terminal()
                assert batch.rewards[index] == pytest.approx(state.returns())


@pytest.mark.parametrize("name", ["tiny_truco", "tiny_hanafuda", "tiny_skull_roses"])
def test_random_play_earns_the_exact_returns(name):
    game, rng = pyspiel.load_game(name), np.random.default_rng(0)
    exact = pyspiel.expected_returns(game.new_initial_state(), pyspiel.UniformPolicy(), -1, False)
    env = skull_spiel.VectorEnv(game, 20_000, view="position", sparse=True)
    batch, returns = env.reset(), np.full(env.games, np.nan)
    while np.isnan(returns).any():
        batch = env.step(random_actions(batch, rng))
        first = batch.terminated & np.isnan(returns)
        returns[first] = batch.rewards[first, 0]
    assert stats.ttest_1samp(returns, exact[0]).pvalue > 1e-3


def games_played(**options):
    env, rng = skull_spiel.VectorEnv("truco", 7, **options), np.random.default_rng(0)
    batches = [env.reset()]
    for _ in range(150):
        batches.append(env.step(random_actions(batches[-1], rng)))
    # Read only now, so this also shows that a batch outlives later steps.
    return [(dense(each).tobytes(), *(field.tolist() for field in each[2:])) for each in batches]


def test_the_games_depend_on_the_seed_alone():
    expected = games_played(seed=1)
    assert len({observations for observations, *_ in expected}) == len(expected)
    assert games_played(seed=1, threads=3) == expected
    assert games_played(seed=1, threads=2, sparse=True) == expected
    assert games_played(seed=2) != expected


@pytest.mark.parametrize("wrong", [-1, 0.5, 50, 10**12, np.nan])
def test_an_illegal_action_names_its_game_and_changes_nothing(wrong):
    env = skull_spiel.VectorEnv("truco", 3)
    actions = env.reset().legal_action_mask.argmax(axis=1).tolist()
    before = [env.state(index).history() for index in range(3)]
    with pytest.raises(pyspiel.SpielError, match="in game 2; the legal actions are"):
        env.step([*actions[:2], wrong])
    for misshapen in (actions[:2], [actions], ["a"] * 3):
        with pytest.raises(ValueError, match="games 0 to 2"):
            env.step(misshapen)
    assert [env.state(index).history() for index in range(3)] == before


def test_changing_a_mask_makes_no_action_legal():
    env = skull_spiel.VectorEnv("skull_roses", 1)
    env.reset().legal_action_mask[:] = True
    with pytest.raises(pyspiel.SpielError, match="Illegal action 2"):
        env.step([2])


@pytest.mark.parametrize(
    ("game", "games", "options", "cause"),
    [
        ("koi_koi", 1e7, {"view": "information_state"}, "GB of memory"),
        ("truco", 0, {}, "games"),
        ("truco", 4, {"view": "hand"}, "view must be one of"),
        ("truco", 4, {"threads": 0}, "threads"),
        ("kuhn_poker", 4, {}, "own games"),
    ],
)
def test_bad_requests_are_refused(game, games, options, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.VectorEnv(game, games, **options)


def test_it_must_be_reset_first():
    with pytest.raises(RuntimeError, match="reset"):
        skull_spiel.VectorEnv("truco", 1, view=" Information State").step([0])


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_with_two_threads_plays_on_alike(twin_of):
    env = skull_spiel.VectorEnv("truco", 4, seed=3, view="position", threads=2)
    batch, twin = env.reset(), twin_of(env)
    for _ in range(50):
        batch = env.step(actions := batch.legal_action_mask.argmax(axis=1))
        assert (twin.step(actions).observation == batch.observation).all()
