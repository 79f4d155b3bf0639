"""Whole-tree solvers and exact figures, with OpenSpiel as the referee."""

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python.algorithms import discounted_cfr, exploitability

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.runtime.keys import BY_INFORMATION_STATE
from skull_spiel.algorithms.trees.arrays import arrange
from skull_spiel.algorithms.trees.compiled_walk import walk_compiled
from skull_spiel.algorithms.trees.foreign_walk import walk_foreign

THREE_SKULLS = "tiny_skull_roses(players=3,max_rounds=1)"


def referee(game, policy):
    converted = policies.python_policy_to_pyspiel_policy(policy.to_tabular())
    return pyspiel.nash_conv(game, converted)


@pytest.mark.parametrize(
    ("algorithm", "peer_class"), [("cfr", pyspiel.CFRSolver), ("cfr_plus", pyspiel.CFRPlusSolver)]
)
@pytest.mark.parametrize(
    ("name", "iterations"),
    # Later, OpenSpiel breaks exact ties in Skull & Roses by its rounding errors.
    [("kuhn_poker(players=3)", 20), ("leduc_poker", 10), ("tiny_skull_roses", 4)],
)
def test_iterates_follow_openspiels(name, iterations, algorithm, peer_class):
    game = pyspiel.load_game(name)
    peer = peer_class(game)
    for _ in range(iterations):
        peer.evaluate_and_update_policy()
    expected = peer.tabular_average_policy().policy_table()
    ours = skull_spiel.solve(game, algorithm, iterations=iterations).policy.to_tabular().to_dict()
    assert ours.keys() == expected.keys()
    for string, chances in expected.items():
        assert dict(chances) == pytest.approx(
            {a: dict(ours[string])[a] for a, _ in chances}, abs=1e-9
        )


def test_dcfr_follows_openspiels():
    game = pyspiel.load_game("kuhn_poker")
    peer = discounted_cfr.DCFRSolver(game)
    for _ in range(20):
        peer.evaluate_and_update_policy()
    expected = exploitability.exploitability(game, peer.average_policy())
    assert skull_spiel.solve(game, "dcfr", iterations=20).exploitability == pytest.approx(expected)


@pytest.mark.parametrize("algorithm", ["cfr_plus", "dcfr", "pcfr_plus"])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("kuhn_poker", -1 / 18),
        ("tiny_skull_roses", 19 / 194),
        ("tiny_truco", -0.159524),
        ("tiny_mini_tichu", 59.428571),
        ("tiny_hanafuda", 0.336310),
        ("tiny_piskvorky", 1),
    ],
)
def test_equilibrium_values(name, value, algorithm):
    target = 2e-4 * max(1, value)
    solution = skull_spiel.solve(name, algorithm, target=target, iterations=100_000)
    assert solution.stopped_by == "target"
    assert abs(solution.value[0] - value) <= 2 * solution.exploitability + 1e-6


def test_prediction_pays_off_on_a_small_game():
    plain, predictive = (
        skull_spiel.solve("kuhn_poker", algorithm, iterations=1000).exploitability
        for algorithm in ("cfr_plus", "pcfr_plus")
    )
    assert predictive < plain / 100


@pytest.mark.parametrize(
    "name",
    [
        "leduc_poker",
        "tiny_skull_roses",
        THREE_SKULLS,
        "mini_tichu(players=4,ranks=2,suits=2,hand_size=1)",
        "turn_based_simultaneous_game(game=matrix_pd())",
        "tiny_hanabi",
    ],
)
def test_exact_figures_equal_openspiels_for_a_random_policy(name):
    game, rng = pyspiel.load_game(name), np.random.default_rng(0)
    policy = policies.TabularPolicy(game)
    weights = rng.random(policy.legal_actions_mask.shape) ** 4 * policy.legal_actions_mask
    policy.action_probability_array = weights / weights.sum(axis=1, keepdims=True)
    converted = policies.python_policy_to_pyspiel_policy(policy)
    expected = pyspiel.nash_conv(game, converted)
    assert skull_spiel.nash_conv(game, policy) == pytest.approx(expected, abs=1e-9)
    found = skull_spiel.exploitability(game, converted)
    assert found == pytest.approx(expected / game.num_players(), abs=1e-9)


def test_a_best_response_earns_what_openspiels_does():
    game = pyspiel.load_game("tiny_skull_roses")
    policy = skull_spiel.solve(game, "external_mccfr", key="observation", iterations=50).policy
    converted = policies.python_policy_to_pyspiel_policy(policy.to_tabular())
    answer = skull_spiel.best_response(game, policy, 1)
    assert answer.value == pytest.approx(pyspiel.TabularBestResponse(game, 1, converted).value(""))
    seats = [converted, policies.python_policy_to_pyspiel_policy(answer.policy.to_tabular())]
    earned = pyspiel.expected_returns(game.new_initial_state(), seats, -1, True)[1]
    assert earned == pytest.approx(answer.value)


@pytest.mark.parametrize("name", ["tiny_skull_roses", THREE_SKULLS, "tiny_mini_tichu"])
def test_the_compiled_walk_equals_the_walk_through_openspiel(name):
    game = pyspiel.load_game(name)
    compiled = arrange(walk_compiled(engine_of(game), 100_000, BY_INFORMATION_STATE))
    for ours, theirs in zip(compiled, arrange(walk_foreign(game, 100_000)), strict=True):
        assert np.array_equal(ours, theirs)


def test_the_default_is_cfr_plus_and_openspiel_accepts_its_policy():
    solution = skull_spiel.solve(THREE_SKULLS)
    assert (solution.algorithm, solution.stopped_by) == ("cfr_plus", "target")
    assert 3 * solution.exploitability == pytest.approx(referee(solution.game, solution.policy))


def test_imperfect_recall_is_refused_with_its_histories():
    with pytest.raises(ValueError, match=r"lacks perfect recall.*histories \[.*\] and \[.*\]"):
        skull_spiel.solve("liars_dice_ir(dice_sides=3,recall_length=1)")


def test_what_will_not_fit_is_refused_before_it_is_allocated():
    with pytest.raises(ValueError, match=r"too large for a whole-tree solver in 1 MB"):
        skull_spiel.solve("tiny_truco", "cfr_plus", memory_mb=1)
    with pytest.raises(ValueError, match="exploitability_lower_bound"):
        skull_spiel.exploitability("truco", pyspiel.UniformPolicy())


def test_bad_policies_are_refused():
    game = pyspiel.load_game("kuhn_poker")
    policy = policies.TabularPolicy(game)
    policy.action_probability_array *= 2
    with pytest.raises(ValueError, match="must sum to 1"):
        skull_spiel.exploitability(game, policy)
    with pytest.raises(ValueError, match="was made for kuhn_poker"):
        skull_spiel.exploitability("leduc_poker", skull_spiel.solve(game, iterations=1).policy)
    with pytest.raises(TypeError, match="Policy"):
        skull_spiel.exploitability(game, "random")


@pytest.mark.parametrize("chance", [5.0, -1.0, float("nan")])
def test_an_illegal_action_is_named_with_its_state(chance):
    class Stray:
        def action_probabilities(self, state):
            return {0: 1.0, 7: 0.0, 999: chance}

    with pytest.raises(ValueError, match=r"action 999, which is illegal .* after \[0, 1\]"):
        skull_spiel.exploitability("kuhn_poker", Stray())


def test_a_policy_shows_as_a_table_with_action_names():
    policy = skull_spiel.solve("tiny_skull_roses", iterations=50).policy
    table = policy.table()
    assert len(table) == 510 + 535
    opening = table.loc[0, "p0 |"].dropna().to_dict()
    chances = policy.action_probabilities(policy.game.new_initial_state())
    assert opening == {"rose": chances[0], "skull": chances[1]}
    assert "<table" in policy._repr_html_()
