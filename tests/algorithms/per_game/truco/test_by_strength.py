"""Given policies, measured on the public tree."""

import pickle

import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from open_spiel.python.policy import UniformRandomPolicy

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.per_game.truco.variants import ONE_HAND
from skull_spiel.algorithms.policies.native import NativePolicy
from skull_spiel.algorithms.policies.network import Layer, NetworkPolicy
from skull_spiel.algorithms.runtime.batches import VIEWS, view_size
from tests.exact import measure_on_tree
from tests.support import random_states

FOLDS = "tiny_truco(deck=3e_3b_3o_7b_7c_4c_1e,fold=true)"


def random_network(name, view="observation", seed=0):
    """It tells suits apart, and folds."""
    game = pyspiel.load_game(name)
    shape = view_size(engine_of(game), view), game.num_distinct_actions()
    weights = np.random.default_rng(seed).normal(size=shape) / 2
    return NetworkPolicy(game, [Layer(weights, np.zeros(shape[1]))], view, {})


def by_names(policy, deal, moves):
    state = skull_spiel.replay(policy.game, [*(f"deal {c}" for c in deal.split()), *moves.split()])
    return {state.action_to_string(a): p for a, p in policy.action_probabilities(state).items()}


@pytest.mark.native
@pytest.mark.parametrize(
    "name", [FOLDS, pytest.param(f"{FOLDS[:-1]},top_value=4)", marks=pytest.mark.slow)]
)
def test_the_exploitability_is_openspiels(name):
    policy = skull_spiel.by_strength(random_network(name))
    expected = pyspiel.exploitability(policy.game, NativePolicy(policy))
    assert skull_spiel.exploitability(name, policy) == pytest.approx(expected, abs=1e-6)
    assert skull_spiel.certificate(name, policy).low == pytest.approx(expected, abs=1e-6)


@settings(max_examples=3)
@given(
    st.permutations(["1e", "3e", "3b", "3o", "3c", "7b", "7c", "4e", "4b"]),
    st.integers(1, 2),
    st.booleans(),
    st.sampled_from(VIEWS),
)
def test_the_figure_is_that_of_the_real_tree(cards, top_value, fold, view):
    name = f"tiny_truco(deck={'_'.join(cards[:7])},top_value={top_value},fold={fold})"
    policy = skull_spiel.by_strength(random_network(name, view))
    expected = measure_on_tree(policy.game, policy).exploitability
    assert skull_spiel.certificate(name, policy).high == pytest.approx(expected, abs=1e-6)


def test_the_uniform_policy_is_measured_with_its_folds():
    game = pyspiel.load_game(FOLDS)
    expected = measure_on_tree(game, UniformRandomPolicy(game)).exploitability
    assert skull_spiel.certificate(game, pyspiel.UniformPolicy()).high == pytest.approx(expected)
    assert skull_spiel.exploitability(game, pyspiel.UniformPolicy()) == expected


def test_the_network_sees_stand_ins_and_equal_cards_share_their_chance():
    network = random_network(ONE_HAND)
    policy = pickle.loads(pickle.dumps(skull_spiel.by_strength(network)))
    shown = by_names(network, "3e 3b 4e 3o 5e 6e", "4e 3o truco accept 5e")
    threes = pytest.approx((shown["3e"] + shown["3b"]) / 2)
    for hidden in ("1e", "12c"):
        assert by_names(policy, f"3c 3o 4b 3e 5c {hidden}", "4b 3e truco accept 5c") == {
            "3o": threes,
            "3c": threes,
            **{call: pytest.approx(shown[call]) for call in ("fold", "retruco")},
        }


def test_a_policy_that_ignores_suits_is_left_as_it_is():
    game = pyspiel.load_game("tiny_truco(deck=3e_3b_3o_7b_7c_4c_1e_4e,top_value=3)")
    policy = skull_spiel.solve(game, "public_cfr", iterations=3).policy
    states = [s for seed in range(50) for s in random_states(game, seed) if s.is_player_node()]
    assert np.allclose(skull_spiel.by_strength(policy).at_states(states), policy.at_states(states))


def test_a_bare_network_on_the_whole_deck_is_pointed_to_by_strength():
    for measure in (skull_spiel.exploitability, skull_spiel.certificate):
        with pytest.raises(ValueError, match=r"by_strength\(network\)"):
            measure(ONE_HAND, random_network(ONE_HAND))


def test_a_network_with_dropout_is_refused():
    rng = np.random.default_rng(0)

    def noisy(tensors, legal):
        odds = legal * (0.1 + rng.random(legal.shape))
        return odds / odds.sum(axis=1, keepdims=True)

    with pytest.raises(ValueError, match="two answers"):
        skull_spiel.exploitability(
            ONE_HAND, skull_spiel.by_strength(skull_spiel.TensorPolicy(ONE_HAND, noisy))
        )


def test_other_games_and_policies_are_refused():
    with pytest.raises(ValueError, match="by_strength needs envido=false"):
        skull_spiel.by_strength(random_network("tiny_truco(envido=true)"))
    with pytest.raises(TypeError, match="takes a TensorPolicy, not str"):
        skull_spiel.by_strength("network")
