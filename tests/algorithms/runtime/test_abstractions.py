import pickle
import runpy
import shutil
import sys
import types

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import exploitability as openspiel
from open_spiel.python.observation import make_observation

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.runtime.abstractions import Abstraction
from skull_spiel.algorithms.runtime.batches import GameBatch, has_fresh_hands
from skull_spiel.api import abstractions
from tests.support import ROOT, random_states, run_code

SMALL_MATCH = "tiny_truco(deck=1e_7o_4c,cards=1,target=3,max_hands=3,payoff=win,fold=false)"
SKULL = "tiny_skull_roses"
FIXTURES = ROOT / "tests" / "fixtures"


def mixed(key, number):
    return key * 1_000_003 + number + 1


def lossless(view, actions):
    key = view.player.argmax()
    for word in view.words:
        key = mixed(key, word)
    return key, len(actions)


def last_two(view, actions):
    actions[0], actions[-1] = actions[-1], actions[0]
    return -(2**63), 2


@pytest.fixture(scope="module", autouse=True)
def registered():
    for function in lossless, last_two:
        skull_spiel.register_abstraction(function.__name__, function)


@pytest.mark.parametrize("solver", ["external_mccfr", "outcome_mccfr"])
def test_an_abstraction_that_loses_nothing_repeats_the_plain_run(solver):
    plain, keyed = (
        skull_spiel.solve(SKULL, solver, key=key, iterations=2000) for key in (None, "Lossless")
    )
    assert keyed.key == "lossless" and "keyed by lossless" in str(keyed)
    assert keyed.exploitability == pytest.approx(plain.exploitability, abs=1e-12)


def test_the_policy_is_one_of_the_real_game_and_plays_only_what_is_kept():
    game = pyspiel.load_game(SKULL)
    solution = skull_spiel.solve(game, "external_mccfr", key="last_two", iterations=200)
    assert len(solution.policy.rows.keys) == 1
    theirs = openspiel.exploitability(game, solution.policy)
    assert solution.exploitability == pytest.approx(theirs, abs=1e-9)
    first, second = solution.policy.rows.probabilities
    for state in (each for seed in range(10) for each in random_states(game, seed)):
        if state.is_player_node() and len(legal := state.legal_actions()) > 2:
            expected = dict.fromkeys(legal, 0) | {legal[-1]: first, legal[1]: second}
            assert solution.policy.action_probabilities(state) == expected


def test_the_view_is_the_players_tensor():
    def fold(view, actions):
        key = 0
        for place in np.flatnonzero(view.played):
            key = key * 1009 + 1 + place
        for word in view.words:
            key = key * 1009 + 1 + word
        return key * 100 + view.score[1].argmax(), len(actions)

    game, abstraction = pyspiel.load_game("truco(target=3)"), Abstraction("fold", fold)
    observer, keys = make_observation(game, pyspiel.IIGObservationType(perfect_recall=True)), {}
    for state in (each for seed in range(30) for each in random_states(game, seed)):
        if state.is_player_node() and len(state.legal_actions()) > 1:
            observer.set_from(state, state.current_player())
            pieces, words = observer.dict, observer.dict["history"].nonzero()[1]
            seen = (*np.flatnonzero(pieces["played"]), *words, pieces["score"][1].argmax())
            key, kept = abstraction.choice_at(state)
            assert keys.setdefault(key, seen) == seen and kept == state.legal_actions()
    assert len(keys) == len(set(keys.values())) > 100


def out_of_range(view, actions):
    return view.player[len(actions) + 5], 1


def keeps_none(view, actions):
    return 0, 0


def writes_illegal(view, actions):
    actions[0] = 2
    return 0, 1


def keeps_twice(view, actions):
    actions[1] = actions[0]
    return 0, 2


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (out_of_range, "IndexError"),
        (keeps_none, "at least one action"),
        pytest.param(writes_illegal, "illegal action", marks=pytest.mark.slow),
        (keeps_twice, "twice"),
    ],
)
def test_a_fault_names_the_abstraction_and_the_state(function, cause):
    skull_spiel.register_abstraction("faulty", function)
    with pytest.raises(ValueError, match=rf"abstraction faulty failed at 'p0 \|': .*{cause}"):
        skull_spiel.solve(SKULL, "outcome_mccfr", key="faulty", iterations=1)


@pytest.mark.parametrize(
    "function",
    [
        lambda view, actions: (view.no_such_piece[0], 1),
        lambda view, actions: (0.5, 1),
        lambda view, actions: 7,
        lambda view, actions: (view.player.fill(0), 1),
    ],
)
def test_one_that_does_not_compile_is_named(function):
    skull_spiel.register_abstraction("faulty", function)
    with pytest.raises(ValueError, match=r"abstraction faulty does not compile.*player"):
        skull_spiel.solve(SKULL, "outcome_mccfr", key="faulty", iterations=1)


def test_bad_names_and_uses_are_refused():
    for name in "observation", "Truco_Buckets", "two words":
        with pytest.raises(ValueError, match=r"ships|a name is"):
            skull_spiel.register_abstraction(name, lossless)
    with pytest.raises(TypeError, match="plain function"):
        skull_spiel.register_abstraction("short", lambda view: 0)
    with pytest.raises(ValueError, match="key='lossless' needs external_mccfr"):
        skull_spiel.solve(SKULL, "cfr_plus", key="lossless")


def test_files_are_refused_under_another_abstraction(monkeypatch):
    skull_spiel.register_abstraction("mine", lossless)
    options = {"key": "mine", "checkpoint": "run.npz"}
    skull_spiel.solve(SKULL, "outcome_mccfr", iterations=50, **options).save("mine.npz")
    assert len(skull_spiel.load_policy("mine.npz").rows.keys) > 10
    assert skull_spiel.solve(SKULL, checkpoint="run.npz", iterations=60).key == "mine"
    skull_spiel.register_abstraction("mine", last_two)
    with pytest.raises(ValueError, match="another abstraction named mine"):
        skull_spiel.load_policy("mine.npz")
    with pytest.raises(ValueError, match="other code"):
        skull_spiel.solve(SKULL, "outcome_mccfr", iterations=70, **options)
    monkeypatch.delitem(abstractions._registered, "mine")
    with pytest.raises(ValueError, match="call register_abstraction"):
        skull_spiel.load_policy("mine.npz")


def test_a_policy_pickles_and_has_regrets():
    solver = skull_spiel.make_solver("external_mccfr(key=last_two)", SKULL)
    solver.evaluate_and_update_policy()
    assert (solver.regrets().notna().sum(axis=1) == 2).all()
    policy = skull_spiel.solve(SKULL, key="lossless", iterations=100).policy
    again = pickle.loads(pickle.dumps(policy))
    assert skull_spiel.exploitability(SKULL, again) == skull_spiel.exploitability(SKULL, policy)


@pytest.mark.slow
def test_it_travels_to_workers_from_a_script_and_is_cached():
    code = """
    import skull_spiel
    SIZE = 3
    def bucket(number):
        return number % SIZE
    skull_spiel.register_abstraction("mine", lambda view, actions: (bucket(len(view.words)), 2))
    SIZE = 4
    tables = [
        skull_spiel.experiment(
            "tiny_skull_roses", "outcome_mccfr(key=mine)", seeds=2, iterations=200, workers=workers
        ).table for workers in (1, 2)
    ]
    assert tables[0].exploitability.equals(tables[1].exploitability)
    assert tables[1].error.isna().all()
    policy = skull_spiel.solve("tiny_skull_roses", key="mine", iterations=200).policy
    assert len(policy.rows.keys) == 3
    policy.save("mine.npz")
    one, two = (
        skull_spiel.match("tiny_skull_roses", ["policy(path=mine.npz)", "random"], workers=workers)
        for workers in (1, 2)
    )
    assert one == two
    """
    assert "Warning" not in run_code(code).stderr
    assert "compiling" not in run_code(code).stderr


@pytest.mark.slow
def test_a_registered_game_takes_one():
    (name,) = skull_spiel.register_game(ROOT / "docs" / "examples" / "kuhn.py")
    solution = skull_spiel.solve(name, "external_mccfr", key="lossless", iterations=20_000)
    assert solution.exploitability < 0.01


@pytest.mark.parametrize(
    ("name", "expected"),
    [("truco", True), ("koi_koi", True), ("truco(max_hands=1)", False), (SKULL, False)],
)
def test_which_games_go_a_hand_at_a_time(name, expected):
    assert has_fresh_hands(engine_of(pyspiel.load_game(name))) == expected


def test_a_hand_at_a_time_solves_a_small_match():
    exact = skull_spiel.solve(SMALL_MATCH, "cfr_plus", target=1e-4)
    sampled = skull_spiel.solve(SMALL_MATCH, "external_mccfr", iterations=100_000)
    assert sampled.key == "observation"
    assert sampled.exploitability < 0.01 < sampled.curve.exploitability.iloc[0]
    assert sampled.value[0] == pytest.approx(exact.value[0], abs=0.005)


def test_a_resumed_match_equals_an_unbroken_one():
    for iterations in 10, 30:
        resumed = skull_spiel.solve("truco", iterations=iterations, checkpoint="run.npz")
    whole = skull_spiel.solve("truco", iterations=30)
    assert (whole.algorithm, whole.key) == ("external_mccfr", "truco_buckets")
    assert all(map(np.array_equal, resumed.policy.rows, whole.policy.rows))


def test_a_checkpoint_of_a_whole_match_goes_on_as_it_began():
    shutil.copy(FIXTURES / "checkpoint_external_mccfr_v1.npz", "run.npz")
    resumed = skull_spiel.solve(SMALL_MATCH, checkpoint="run.npz", iterations=20)
    assert resumed.key == "information_state"
    assert resumed.exploitability == pytest.approx(0.5112476159714532, abs=1e-9)


def test_the_stored_policy_of_trucos_buckets_still_opens_and_plays():
    policy = skull_spiel.load_policy(FIXTURES / "policy_by_abstraction_v1.npz")
    batch = GameBatch(engine_of(policy.game), 2000)
    batch.seed(0)
    batch.start(batch.rows)
    assert 0 < policy.lacks(batch, batch.rows).mean() < 1


@pytest.mark.slow
def test_trucos_buckets_beat_random_play_and_never_fold():
    policy = skull_spiel.solve("truco", iterations=500).policy
    result = skull_spiel.match("truco", [policy, "random"], games=400, record="games.jsonl")
    assert result.win_rate.low > 0.6
    data = skull_spiel.dataset("games.jsonl")
    assert set(data.game[data.action == 40] % 2 == data.current_player[data.action == 40]) == {
        False
    }


@pytest.mark.parametrize("name", ["truco(players=4)", "truco_paulista"])
def test_trucos_buckets_refuse_other_games(name):
    with pytest.raises(ValueError, match="abstraction truco_buckets"):
        skull_spiel.solve(name, key="truco_buckets", iterations=1)


def test_an_environment_numbers_keys_as_they_are_met():
    env, numbers = skull_spiel.VectorEnv(SKULL, 16, key="observation", view=None), {}
    batch, rng = env.reset(), np.random.default_rng(0)
    for _ in range(30):
        for row, number in enumerate(batch.infostate):
            assert numbers.setdefault(env.state(row).observation_string(), len(numbers)) == number
        _, observation, mask, _, _ = batch
        batch = env.step((rng.random(mask.shape) * mask).argmax(axis=1))
    assert observation.shape == (16, 0)
    weights = rng.random((env.infostates + 5, mask.shape[1]))
    policy = env.policy(weights)
    for row, number in enumerate(batch.infostate):
        own = weights[number] * batch.legal_action_mask[row]
        found = policy.action_probabilities(env.state(row))
        assert found == pytest.approx({action: own[action] / own.sum() for action in found})
    for bad in -weights, weights[:, :2]:
        with pytest.raises(ValueError, match=r"negative|infostates"):
            env.policy(bad)


def test_under_an_abstraction_an_environments_actions_are_places():
    env = skull_spiel.VectorEnv(SKULL, 1, key="last_two")
    assert np.flatnonzero(env.reset().legal_action_mask).tolist() == [0, 1]
    before = env.state(0)
    env.step([0])
    assert env.state(0).history() == before.legal_actions()[-1:]
    first_places = np.eye(1, env.game.num_distinct_actions()).repeat(env.infostates, axis=0)
    assert env.policy(first_places).action_probabilities(before)[before.legal_actions()[-1]] == 1


@pytest.mark.parametrize(
    ("last", "most"), [(400, 0.3), pytest.param(4000, 0.06, marks=pytest.mark.slow)]
)
def test_the_manuals_sampler_converges(last, most):
    names = runpy.run_path(str(ROOT / "docs" / "examples" / "outcome_sampling.py"))
    found = []
    for rounds in 20, last:
        env = skull_spiel.VectorEnv(SKULL, 256, key="information_state", view=None)
        policy, _ = names["outcome_sampling"](env, rounds, steps=1)
        found.append(skull_spiel.exploitability(SKULL, policy))
    assert found[1] < most < found[0] / 2


def test_a_modules_attributes_are_those_at_registration(monkeypatch):
    settings = types.ModuleType("sweep_settings")
    monkeypatch.setitem(sys.modules, settings.__name__, settings)

    def by_card(view, actions):
        return view.hand.argmax() % settings.BUCKETS, 1

    for settings.BUCKETS in (1, 40):
        skull_spiel.register_abstraction(f"buckets{settings.BUCKETS}", by_card)
    envs = [skull_spiel.VectorEnv("tiny_truco", 64, key=f"buckets{count}") for count in (1, 40)]
    envs.append(pickle.loads(pickle.dumps(envs[0])))
    assert [len({*env.reset().infostate}) > 1 for env in envs] == [False, True, False]
