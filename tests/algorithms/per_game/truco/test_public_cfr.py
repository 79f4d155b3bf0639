"""One hand on its public tree: the tree, the solver and its policy."""

import argparse
import os
import pickle
import shutil
import signal

import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import parameters_of
from skull_spiel.algorithms.per_game.truco.public import passes
from skull_spiel.algorithms.per_game.truco.public.hands import HandIndex
from skull_spiel.algorithms.per_game.truco.public.tree import NOBODY, PLAIN, SHOW
from skull_spiel.algorithms.per_game.truco.public_states import solved_tree
from skull_spiel.algorithms.per_game.truco.variants import ONE_HAND
from skull_spiel.algorithms.policies.listing import choices
from skull_spiel.algorithms.storage import files
from skull_spiel.cli.solving import evaluate
from skull_spiel.games.core.contract import GAME_OVER
from tests.exact import measure_on_tree
from tests.support import ROOT, random_states

# It has equal cards, and one card is never dealt.
EQUALS = "tiny_truco(deck=3e_3b_3o_7b_7c_4c_1e)"
CARDS = ["1e", "7o", "3e", "3b", "3o", "3c", "7b", "7c", "4e", "4b", "4o"]


def solved(game, iterations, spec="public_cfr", **options):
    return skull_spiel.solve(game, spec, iterations=iterations, **options)


def by_openspiel(game, policy):
    table = pyspiel.UniformRandomPolicy(game).policy_table() | {
        state.information_state_string(): list(policy.action_probabilities(state).items())
        for state in choices(game)
    }
    return pyspiel.exploitability(game, table)


def count_states(tree):
    """The public states and the information states, with every last card told apart."""
    removal, hands = tree.removal, HandIndex(len(tree.deck), tree.cards)
    fits = (hands.counts <= removal.left[:, None, : len(tree.deck)]).all(axis=2)
    # By node and the cards shown. After a last card, its copies in the deck are counted apart.
    paths = np.zeros((len(tree.nodes), len(removal.left)), np.int64)
    paths[-1, 0], public, private = 1, 0, 0
    kinds = (removal.left > 0).sum(axis=1)
    pairs = kinds * kinds - (removal.left == 1).sum(axis=1)
    for node, here in zip(tree.nodes[::-1], paths[::-1], strict=True):
        is_over = node["player"] == GAME_OVER
        if node["follower"] != NOBODY and not is_over:
            public += here @ kinds
            private += here @ (pairs if node["follower"] == node["player"] else kinds)
        elif not is_over:
            size = node["cards"][node["player"]]
            public += here.sum()
            private += here @ fits[:, hands.of_size(size)].sum(axis=1)
        for edge in tree.edges[node["first_edge"] : node["end_edge"]]:
            child = tree.nodes[edge["child"]]
            if edge["kind"] == SHOW:
                shown = np.flatnonzero(here * removal.left[:, edge["move"]])
                paths[edge["child"], removal.with_card[shown, edge["move"]]] += here[shown]
                continue
            paths[edge["child"]] += here
            is_card = edge["kind"] == PLAIN and edge["move"] < len(tree.deck)
            if child["player"] == GAME_OVER and len({*child["payoffs"]}) > 1 and not is_card:
                # The tree leaves out a state in which the very last card must be played.
                public, private = public + here @ kinds, private + here @ pairs
    return public, private


@pytest.mark.parametrize(
    ("top_value", "counts"), [(2, (1_708_775, 20_528_350)), (4, (15_464_519, 174_700_202))]
)
def test_the_tree_stands_for_every_state_of_the_whole_deck(top_value, counts):
    game = pyspiel.load_game(f"{ONE_HAND[:-1]},top_value={top_value})")
    assert count_states(solved_tree(parameters_of(game))) == counts


@pytest.mark.parametrize(
    ("game", "low", "high"),
    [
        ("tiny_truco", -0.159556, -0.159490),
        pytest.param("tiny_truco(top_value=4)", -0.160087, -0.160002, marks=pytest.mark.slow),
    ],
)
def test_the_bounds_close_on_the_value_of_a_separate_implementation(game, low, high):
    solution = skull_spiel.solve(game, "public_cfr", target=3e-4)
    below, above = solution.bounds
    assert below <= low < high <= above
    assert (above - below) / 2 == pytest.approx(solution.exploitability)
    assert solution.stopped_by == "target"
    assert solution.iterations < 600


@pytest.mark.native
@pytest.mark.parametrize(
    "name",
    [
        "tiny_truco(deck=3e_3b_3o_7b_7c_4c_1e,top_value=1)",
        pytest.param(EQUALS, marks=pytest.mark.slow),
        pytest.param(f"{EQUALS[:-1]},top_value=4,fold=true)", marks=pytest.mark.slow),
    ],
)
def test_the_exploitability_is_openspiels(name):
    game = pyspiel.load_game(name)
    solution = solved(game, 60)
    assert by_openspiel(game, solution.policy) == pytest.approx(solution.exploitability, abs=1e-6)


@settings(max_examples=4)
@given(st.permutations(CARDS), st.integers(1, 3), st.booleans(), st.integers(1, 40))
def test_the_figures_are_those_of_the_real_tree(cards, top_value, fold, iterations):
    deck = "_".join(cards[: 9 - top_value])
    game = pyspiel.load_game("tiny_truco", {"deck": deck, "top_value": top_value, "fold": fold})
    solution = solved(game, iterations)
    walked = measure_on_tree(game, solution.policy)
    assert solution.value == pytest.approx(walked.value, abs=1e-6)
    assert solution.exploitability == pytest.approx(walked.exploitability, abs=1e-6)
    assert skull_spiel.certificate(game, solution.policy).high == solution.exploitability


@pytest.mark.slow
def test_card_removal_is_exact_where_half_the_deck_stays_undealt():
    game = pyspiel.load_game(f"tiny_truco(deck={'_'.join(CARDS)}_4c,top_value=1)")
    solution = solved(game, 30)
    walked = measure_on_tree(game, solution.policy)
    assert solution.value == pytest.approx(walked.value, abs=1e-6)
    assert solution.exploitability == pytest.approx(walked.exploitability, abs=1e-6)


def test_it_converges_as_discounted_cfr_on_the_real_tree_does():
    """They are not equal, as float32's rounding breaks ties between regrets."""
    ours, plain = (solved("tiny_truco", 200, spec) for spec in ("public_cfr", "dcfr"))
    assert ours.exploitability == pytest.approx(plain.exploitability, rel=0.25)


def test_the_first_step_is_that_of_cfr_wherever_an_action_is_regretted():
    game = "tiny_truco(deck=1e_7o_3e_2b_12c_7c_4c,top_value=1)"
    ours, plain = (skull_spiel.make_solver(spec, game) for spec in ("public_cfr", "dcfr"))
    ours.evaluate_and_update_policy()
    plain.evaluate_and_update_policy()
    is_regretted = plain.regrets().loc[0].max(axis=1) > 1e-12  # by more than rounding
    found, expected = (each.current_policy().table().loc[0][is_regretted] for each in (ours, plain))
    assert len(found) > 100
    assert np.allclose(found, expected, atol=1e-4, equal_nan=True)


def test_the_suit_would_leak_if_equal_cards_were_not_played_alike():
    game = pyspiel.load_game(EQUALS)
    solution = solved(game, 300)
    moves = solution.policy._moves

    def first_of_equals(tensors, legal):
        chances = solution.policy.function(tensors, legal)
        is_equal = np.equal.outer(moves, moves)
        is_first = legal & ~(legal @ np.triu(is_equal, 1))
        return chances @ is_equal * is_first

    leaky = skull_spiel.TensorPolicy(game, first_of_equals, "information_state", sparse=True)
    assert skull_spiel.exploitability(game, solution.policy) < 1e-3
    assert skull_spiel.exploitability(game, leaky) > 5e-3


def test_any_number_of_threads_gives_the_same_bits(monkeypatch):
    monkeypatch.setattr(passes, "WORTH_THREADS", 0)
    found = []
    for threads in (1, 3):
        path = f"{threads}.npz"
        solution = solved("tiny_truco", 12, f"public_cfr(threads={threads})", checkpoint=path)
        with np.load(path) as saved:
            found.append((solution.bounds, saved["regrets"].tobytes(), saved["average"].tobytes()))
    assert found[0] == found[1]


def test_a_run_resumes_from_ctrl_c_as_if_unbroken(monkeypatch):
    run, calls = passes.Passes.run, iter(range(1000))

    def interrupted(self, *task):
        if next(calls) == 5:  # the first player's pass of the third iteration
            os.kill(os.getpid(), signal.SIGINT)
        return run(self, *task)

    monkeypatch.setattr(passes.Passes, "run", interrupted)
    with pytest.warns(RuntimeWarning, match="stopped by interrupt after 3 of 20 iterations"):
        solved(EQUALS, 20, checkpoint="run.npz")
    resumed, unbroken = solved(EQUALS, 20, None, checkpoint="run.npz"), solved(EQUALS, 20)
    assert resumed.bounds == unbroken.bounds


def test_the_policy_is_saved_pickled_evaluated_and_played(capsys):
    game = "tiny_truco(fold=true)"
    solution = solved(game, 100)
    solution.save("hand.npz")
    for copy in (skull_spiel.load_policy("hand.npz"), pickle.loads(pickle.dumps(solution.policy))):
        assert skull_spiel.certificate(game, copy).high == solution.exploitability
    evaluate(argparse.Namespace(policy="hand.npz", game=None, json=False))
    assert f"{skull_spiel.exploitability(game, copy):.6g} (exact)" in capsys.readouterr().out
    result = skull_spiel.match(game, ["policy(path=hand.npz)", "random"], games=400, workers=1)
    assert result.mean_return.low > 0


def test_analyse_finds_the_exact_value_of_each_action():
    policy = solved(EQUALS, 100).policy
    deal = [f"deal {card}" for card in ("3e", "3b", "4c", "1e", "7b", "3o")]
    state = skull_spiel.replay(EQUALS, [*deal, "4c"])
    found = skull_spiel.analyse(state, policy, simulations=2000).table
    exact = policy.table(values=True, depth=2).loc[1, state.information_state_string()]
    for name, row in found.iterrows():
        assert row.probability == pytest.approx(exact[name])
        margin = row.value_high - row.value_low
        assert row.value == pytest.approx(exact[f"value of {name}"], abs=margin)
    assert len(found) == 4


def test_one_state_gets_the_answer_that_it_gets_in_a_batch():
    game = pyspiel.load_game(f"{EQUALS[:-1]},top_value=4,fold=true)")
    policy = solved(game, 5).policy
    states = [s for seed in range(99) for s in random_states(game, seed) if s.is_player_node()]
    by_tensor = skull_spiel.TensorPolicy.at_states(policy, states)
    assert np.allclose(policy.at_states(states), by_tensor)
    assert not by_tensor[:, 40].any(), "it never folds"


def test_files_of_format_1_still_open():
    policy = skull_spiel.load_policy(ROOT / "tests/fixtures/strategy_by_strength_v1.npz")
    assert measure_on_tree(policy.game, policy).exploitability < 1e-3
    shutil.copy(ROOT / "tests/fixtures/checkpoint_public_cfr_v1.npz", "run.npz")
    assert solved(policy.game, 310, None, checkpoint="run.npz").exploitability < 1e-3


@pytest.mark.parametrize(("game", "fault"), [("tiny_truco", "misshapen"), ("truco", "its game")])
def test_a_damaged_file_is_refused(game, fault):
    arrays = {"strategy": np.ones(5, np.uint16)}
    files.save("bad.npz", "strategy by strength", 1, pyspiel.load_game(game), arrays)
    with pytest.raises(ValueError, match=f"is damaged: .*{fault}"):
        skull_spiel.load_policy("bad.npz")


@pytest.mark.parametrize(
    ("game", "need"),
    [
        ("kuhn_poker", "the game truco or truco_paulista"),
        ("truco", "envido=false, flor=false"),
        ("truco(players=4,max_hands=1,payoff=points,envido=false,flor=false)", "players=2"),
        ("tiny_truco(cards=1)", "cards=3"),
        ("tiny_truco(envido=true)", "envido=false"),
        ("tiny_truco(flor=true)", "flor=false"),
    ],
)
def test_another_game_is_told_what_it_lacks(game, need):
    with pytest.raises(ValueError, match=rf"public_cfr needs {need}\. "):
        skull_spiel.solve(game, "public_cfr")


def test_a_score_that_caps_no_hand_changes_nothing():
    assert solved("tiny_truco(score0=22,score1=5)", 9).bounds == solved("tiny_truco", 9).bounds


def test_too_little_memory_and_odd_threads_are_refused():
    with pytest.raises(ValueError, match="MB for this game, and memory_mb allows 100"):
        skull_spiel.solve(ONE_HAND, "public_cfr", memory_mb=100)
    for threads in ("0", "1.5", "many"):
        with pytest.raises((ValueError, TypeError), match="threads"):
            skull_spiel.solve("tiny_truco", f"public_cfr(threads={threads})")


@pytest.mark.slow
def test_the_whole_deck_plays_to_its_exact_value():
    game = f"{ONE_HAND[:-1]},top_value=2)"
    solution = skull_spiel.solve(game, "public_cfr", target=3e-3)
    assert solution.iterations <= 110
    games = skull_spiel.VectorEnv(game, 20_000, view="information_state", sparse=True)
    batch, returns, is_first = games.reset(), np.zeros(20_000), np.ones(20_000, bool)
    rng = np.random.default_rng(0)
    while is_first.any():
        chances = solution.policy.function(batch.observation, batch.legal_action_mask)
        batch = games.step((chances.cumsum(axis=1) > rng.random((20_000, 1))).argmax(axis=1))
        returns += batch.rewards[:, 0] * is_first
        is_first &= ~batch.terminated
    assert returns.mean() == pytest.approx(solution.value[0], abs=3 * returns.std() / 20_000**0.5)
