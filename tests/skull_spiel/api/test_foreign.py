"""Other people's games and policies get the checks that ours get."""

import re

import numpy as np
import pyspiel
import pytest
from open_spiel.python.policy import TabularPolicy

import skull_spiel

CHOICE = """EFG 2 R "choice" {{ "a" "b" }} ""
{}
t "" 1 "" {{ -1 1 }}
t "" 2 "" {{ 3 -3 }}
"""


def highest(seen, legal):
    return np.eye(legal.shape[1])[legal.shape[1] - 1 - legal[:, ::-1].argmax(1)]


def one_shot(payoffs, names=("r", "s")):
    matrix = pyspiel.create_matrix_game("m", "m", names, ["x", "y"], payoffs, np.negative(payoffs))
    return pyspiel.convert_to_turn_based(matrix)


@pytest.mark.parametrize(
    ("made_for", "asked"),
    [
        ("leduc_poker", "leduc_poker(starting_player=1)"),
        ("kuhn_poker", "kuhn_poker(players=3)"),
        ("kuhn_poker", "leduc_poker"),
    ],
)
def test_another_games_policy_is_refused_by_every_call(made_for, asked):
    tensors = skull_spiel.TensorPolicy(made_for, highest, "information_state")
    for policy in (tensors, TabularPolicy(pyspiel.load_game(made_for))):
        for call in (
            skull_spiel.exploitability,
            lambda game, policy: skull_spiel.best_response(game, policy, 0),
            lambda game, policy: skull_spiel.match(game, [policy, "random"]),
            lambda game, policy: skull_spiel.sequence_form(game).strategies(policy),
        ):
            with pytest.raises(ValueError, match="was made for"):
                call(asked, policy)


def test_a_function_with_two_answers_gets_no_exact_figure():
    rng = np.random.default_rng(0)
    policy = skull_spiel.TensorPolicy(
        "kuhn_poker", lambda seen, legal: rng.dirichlet([1, 1], len(seen)), "information_state"
    )
    with pytest.raises(ValueError, match="two answers"):
        skull_spiel.exploitability("kuhn_poker", policy)


def test_a_best_response_needs_only_the_other_seats_rows():
    game = pyspiel.load_game("kuhn_poker")
    found = skull_spiel.best_response(game, TabularPolicy(game, players=[0]), 1)
    assert found.value == pytest.approx(5 / 12)


def test_mcts_sees_no_cards_unless_it_is_told_to():
    for game, fair in ("kuhn_poker", "ISMCTSBot"), ("truco", "the bot ismcts"):
        with pytest.raises(ValueError, match=fair):
            skull_spiel.match(game, ["mcts", "random"])
        assert skull_spiel.make_bot("mcts(peek=true)", game, 0).peeks


@pytest.mark.parametrize(
    "node",
    ['p "" 1 1 "" { "" "" } 0', 'p "" 1 1 "" { "x" "x" } 0', 'c "" 1 "" { "" 1/2 "" 1/2 } 0'],
)
def test_moves_with_one_label_are_refused(node):
    game = pyspiel.load_efg_game(CHOICE.format(node))
    for call in (skull_spiel.solve, skull_spiel.profile, skull_spiel.sequence_form):
        with pytest.raises(ValueError, match=r"in the state after \[\].*one label"):
            call(game)


def test_a_game_that_samples_its_own_chance_is_refused():
    def play(game):
        return skull_spiel.match(game, ["random", "random"])

    for call in (play, skull_spiel.profile, skull_spiel.pettingzoo_env, skull_spiel.solve):
        with pytest.raises(ValueError, match="samples its own chance"):
            call("negotiation")


def test_the_hint_for_simultaneous_moves_works_when_pasted():
    with pytest.raises(ValueError, match="not a sequential game") as refusal:
        skull_spiel.solve("goofspiel(num_cards=3)")
    (pasted,) = re.findall(r"turn_based_simultaneous_game\S+", str(refusal.value))
    assert skull_spiel.solve(pasted, iterations=1).game.num_distinct_actions() == 3
    with pytest.raises(ValueError, match=r"not a sequential game$"):
        skull_spiel.solve("mfg_crowd_modelling")


def test_actions_that_share_a_name_are_both_listed():
    game = one_shot([[2, -1], [-1, 1]], ["bet", "bet"])
    row = skull_spiel.solve(game, "lp").policy.table().iloc[0].dropna()
    assert row.to_dict() == pytest.approx({"bet (0)": 0.4, "bet (1)": 0.6})
    assert len(skull_spiel.make_solver("cfr", game).regrets().iloc[0].dropna()) == 2


@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (1e6, 1), (1e9, 1), (0, 1e-9), (0, 1e12)])
def test_the_linear_program_is_right_on_any_scale(shift, scale):
    game = one_shot(shift + scale * np.array([[2, -1], [-1, 1]]))
    row = skull_spiel.solve(game, "lp").policy.table().iloc[0].dropna()
    assert row.tolist() == pytest.approx([0.4, 0.6], abs=1e-6)


def test_one_huge_payoff_does_not_hide_the_others():
    game = one_shot([[2, -1], [-1, 1], [-1e12, -1e12]], ["r", "s", "t"])
    assert skull_spiel.solve(game, "lp").value[0] == pytest.approx(0.2)
