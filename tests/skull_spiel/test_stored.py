"""What each release pickled still opens, and the imports that the manual shows still work."""

import importlib
import pickle
import pickletools
import zipfile

import pytest

import skull_spiel
from skull_spiel import stored
from tests.support import ROOT, random_states

# Commits 1414320, acbb362 and c53c8c0 wrote them.
PICKLES = {n: zipfile.Path(ROOT / "tests" / "fixtures" / f"pickles_v{n}.zip") for n in (1, 2, 3)}
# The exploitabilities that the second commit measured.
POLICIES = {
    "observation_policy": 0.7612374082341223,
    "native_policy": 0.45833333333333326,
    "belief_policy": 7.920803304917179e-09,
    "strength_policy": 0.0453105391058054,
    "network": 0.748096164698514,
    "by_strength": 0.7481354456176135,
}
RESULTS = {
    "solution": "cfr_plus",
    "table": "reach",
    "best_response": "policy for kuhn_poker",
    "lower_bound": "Lower bound",
    "match": "random against KeyedPolicy",
    "tournament": "Elo",
    "experiment": "kuhn_poker",
    "profile": "0.458333",
    "comparison": "0.458333",
    "analysis": "Bet",
    "check": "kuhn_poker",
    "picture": "Player 0",
    "batch": "current_player",
    "tensor_policy": "information_state tensor",
}


def opened(name, release=1):
    return pickle.loads((PICKLES[release] / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("solution", "exploitability  0.010109"),
        ("belief_solution", "from 0.0979381 to 0.0979381"),
        ("sampled_solution", "0.106 [0.097, 0.115]"),
        ("openspiel_solution", "openspiel_cfr"),
        ("certificate", "0.000000008"),
        ("whole_certificate", "0.09793"),
        ("best_response", "-0.043814"),
        ("lower_bound", "0.26 [0.19, 0.33]"),
        ("match", "5 won, 0 drawn, 3 lost"),
        ("tournament", "-0.4 [-1.4, 1.1]"),
        ("profile", "0.458333"),
        ("comparison", "kuhn_poker"),
        ("check", "FAILED on 501 sampled histories"),
        ("picture", "Player 0"),
        ("study", "best=('K', '55')"),
        ("advice", "Lead"),
        ("finding", "nodes=34"),
        ("error", "failed as player"),
        ("game", "tiny_truco"),
        ("state", "aside, aside"),
    ],
)
def test_a_released_pickle_opens(name, shown):
    assert shown in str(opened(name))


@pytest.mark.parametrize("name", ["solution", "belief_solution", "openspiel_solution"])
def test_a_released_policy_is_worth_what_it_was(name):
    solution = opened(name)
    measured = skull_spiel.exploitability(solution.game, solution.policy)
    assert measured == pytest.approx(solution.exploitability, abs=1e-7)
    solution.save("again.npz")
    assert (
        skull_spiel.exploitability(solution.game, skull_spiel.load_policy("again.npz")) == measured
    )


@pytest.mark.parametrize("name", ["solution", "match", "tournament", "profile"])
def test_a_released_result_still_gives_its_facts(name):
    assert "kuhn_poker" in opened(name).to_dict()["game"]


def test_the_released_manuals_imports_work():
    from skull_spiel.algorithms.per_game.mini_tichu.study import study_hand
    from skull_spiel.algorithms.search.counts import breadth_first
    from skull_spiel.games.piskvorky import Geometry

    assert study_hand("5c 5d").best == ("55",)
    assert breadth_first(skull_spiel.replay("tiny_piskvorky", []).get_game(), 1) == [1, 9]
    assert len(Geometry.of({"surface": "plane", "rows": 3, "cols": 3, "line": 3}).winning_sets) == 8


@pytest.mark.parametrize("name", POLICIES)
def test_a_policy_of_the_second_release_is_worth_what_it_was(name):
    policy = opened(name, 2)
    for each in (policy, pickle.loads(pickle.dumps(policy))):
        measured = skull_spiel.exploitability(each.game, each)
        assert measured == pytest.approx(POLICIES[name], abs=1e-6)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_of_the_second_release_opens(name):
    assert RESULTS[name] in str(opened(name, 2))


@pytest.mark.parametrize("name", ["random", "policy", "ismcts", "guided", "mcts", "alpha_beta"])
def test_a_bot_of_the_second_release_plays_on(name):
    bot = opened(f"{name}_bot", 2)
    state = next(each for each in random_states(bot.game, 0) if each.current_player() == 0)
    assert bot.step(state) in state.legal_actions()


def test_an_environment_and_a_sequence_form_of_the_second_release_work():
    assert (
        opened("env", 2).step(opened("batch", 2).legal_action_mask.argmax(1)).terminated.size == 2
    )
    form = opened("form", 2)
    uniform = [form.strategy(player, [0] * size) for player, size in enumerate(form.sizes)]
    assert form.exploitability(uniform) == pytest.approx(11 / 24)


@pytest.mark.parametrize("name", [*POLICIES, *RESULTS])
def test_a_new_pickle_names_no_module_that_could_move(name):
    words = [word for _, word, _ in pickletools.genops(pickle.dumps(opened(name, 2)))]
    modules = {word for word in words if str(word).startswith("skull_spiel.")}
    assert modules <= {"skull_spiel.openspiel.pickling"}


def test_the_table_of_classes_is_true_and_old_programs_get_nothing_from_it():
    for names in (*stored.HOMES.values(), stored.RENAMED):
        assert all(isinstance(getattr(skull_spiel, name), type) for name in names)
    assert not hasattr(
        importlib.import_module("skull_spiel.algorithms.players.tichu"), "study_hand"
    )
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("skull_spiel.algorithms.players.nobody")


def test_the_third_releases_subgames_and_results_open():
    part, fixtures = opened("subgame", 3), ROOT / "tests" / "fixtures"
    solved = skull_spiel.load_policy(fixtures / "policy_subgame_v1.npz", part)
    assert skull_spiel.exploitability(part, solved) == pytest.approx(0.008101782777720126)
    saved = skull_spiel.load_policy(fixtures / "grafted_policy_v1.npz")
    for grafted in opened("graft", 3), part.graft(solved), saved:
        assert skull_spiel.exploitability(part.whole, grafted) == pytest.approx(0.13309796191162138)
    for name in ("subgame_solution", "review", "comparison", "mixed_match"):
        assert "kuhn_poker" in str(opened(name, 3)) or "subgame" in str(opened(name, 3))
    form = opened("form", 3)
    uniform = [form.strategy(player, [0] * size) for player, size in enumerate(form.sizes)]
    assert sorted(form.others_reach(0, uniform)) == pytest.approx([1 / 6] * 3 + [1 / 3] * 3)
