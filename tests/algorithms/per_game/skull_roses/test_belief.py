"""Skull & Roses round by round: the solver, its strategy and the certificate."""

import pickle
import shutil

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as policies

import skull_spiel
from skull_spiel.algorithms.per_game.skull_roses.equilibrium import STRATEGY
from skull_spiel.algorithms.per_game.skull_roses.policy import BeliefPolicy
from skull_spiel.algorithms.policies.listing import choices
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.runtime.keys import BY_OBSERVATION, key_of
from tests.support import ROOT

# Each size that can be walked. With one win and a cap of three or more rounds, it is the tiny game.
WALKABLE = [
    "skull_roses(roses=1,wins=1)",
    "skull_roses(roses=1,wins=1,max_rounds=1)",
    "skull_roses(roses=1,wins=1,max_rounds=2)",
    "skull_roses(roses=1,wins=2,max_rounds=2)",
    "skull_roses(roses=2,wins=1,max_rounds=1)",
    *(
        pytest.param(name, marks=pytest.mark.slow)
        for name in (
            "skull_roses(roses=3,wins=1,max_rounds=1)",
            "skull_roses(roses=1,wins=2,max_rounds=3)",
            "skull_roses(roses=1,wins=3,max_rounds=3)",
            "skull_roses(roses=1,wins=2)",
            "skull_roses(roses=2,wins=1,max_rounds=2)",
            "skull_roses(roses=2,wins=2,max_rounds=2)",
        )
    ),
]


def by_openspiel(game, policy):
    table = {
        state.information_state_string(): list(policy.action_probabilities(state).items())
        for state in choices(game)
    }
    # The states left out have one action.
    whole = pyspiel.UniformRandomPolicy(game).policy_table() | table
    value = pyspiel.expected_returns(
        game.new_initial_state(), pyspiel.TabularPolicy(whole), -1, True
    )
    return pyspiel.exploitability(game, whole), value[0]


def haphazard(game):
    """A policy keyed by observation, with many actions never played."""
    rng, rows = np.random.default_rng(0), {}
    for state in choices(game):
        count = len(state.legal_actions())
        weights = rng.random(count) * (rng.random(count) < 0.6) + 1e-3 * (np.arange(count) == 0)
        rows[key_of(state.observation_string(), count)] = weights / weights.sum()
    starts = np.cumsum([0, *map(len, rows.values())])[:-1]
    arrays = np.array(list(rows)), starts, np.concatenate(list(rows.values()))
    return KeyedPolicy(game, Rows.sorted(*arrays), BY_OBSERVATION)


def test_the_tiny_game():
    solution = skull_spiel.solve("tiny_skull_roses", "belief")
    assert solution.bounds == pytest.approx((19 / 194, 19 / 194), abs=1e-9)
    converted = policies.python_policy_to_pyspiel_policy(solution.policy.to_tabular())
    assert pyspiel.exploitability(solution.game, converted) < 1e-6


@pytest.mark.parametrize("name", WALKABLE)
def test_the_certificate_equals_openspiel_for_short_memories(name):
    game = pyspiel.load_game(name)
    learned = skull_spiel.solve(game, "external_mccfr", key="observation", iterations=2000).policy
    for policy in (learned, haphazard(game)):
        bounds, (exact, _) = skull_spiel.certificate(game, policy), by_openspiel(game, policy)
        assert (bounds.low, bounds.high) == pytest.approx((exact, exact), abs=1e-9)


@pytest.mark.parametrize("name", WALKABLE)
def test_the_certificate_bounds_openspiels_figure_for_good_and_bad_strategies(name):
    game = pyspiel.load_game(name)
    good, early = (skull_spiel.solve(game, "belief", iterations=count) for count in (None, 2))
    # These still switch plans as the solver meant, but play them clumsily.
    clumsy = [
        [plan._replace(chances=plan.chances**3 + 0.01) for plan in plans]
        for plans in good.policy.strategies
    ]
    for policy in (good.policy, early.policy, BeliefPolicy(game, clumsy)):
        bounds, (exact, value) = skull_spiel.certificate(game, policy), by_openspiel(game, policy)
        assert bounds.low - 1e-9 <= exact <= bounds.high + 1e-9
        assert policy.value() == pytest.approx(value, abs=1e-9)
    assert good.exploitability < 1e-5
    assert (
        early.bounds[0] - 1e-9 <= good.bounds[0] <= good.bounds[1] + 1e-9 <= early.bounds[1] + 2e-9
    )


def test_the_uniform_policy_in_the_real_game():
    game = pyspiel.load_game("skull_roses")
    uniform = policies.UniformRandomPolicy(game)
    assert skull_spiel.nash_conv(game, uniform) == pytest.approx(1.902450622, abs=1e-9)


@pytest.mark.slow
def test_a_game_with_two_roses():
    low, high = skull_spiel.solve("skull_roses(roses=2,wins=1)", "belief").bounds
    assert 0.106851 - 1e-5 < low <= high + 1e-9 < 0.106856 + 1e-5


@pytest.mark.slow
def test_a_resumed_run_equals_an_unbroken_one():
    game = "skull_roses(roses=1)"
    skull_spiel.solve(game, "belief", iterations=12, checkpoint="run.npz")
    resumed = skull_spiel.solve(game, checkpoint="run.npz")
    unbroken = skull_spiel.solve(game, "belief")
    assert resumed.iterations == unbroken.iterations > 12
    assert (resumed.bounds, resumed.value) == (unbroken.bounds, unbroken.value)
    unbroken.save("strategy.npz")
    for copy in (
        skull_spiel.load_policy("strategy.npz"),
        pickle.loads(pickle.dumps(unbroken.policy)),
    ):
        assert skull_spiel.certificate(game, copy).high == unbroken.exploitability


def test_files_of_format_1_still_open():
    policy = skull_spiel.load_policy(ROOT / "tests/fixtures/round_strategy_v1.npz")
    assert skull_spiel.exploitability("tiny_skull_roses", policy) < 1e-6
    shutil.copy(ROOT / "tests/fixtures/checkpoint_belief_v1.npz", "run.npz")
    resumed = skull_spiel.solve("tiny_skull_roses", checkpoint="run.npz")
    assert resumed.bounds == pytest.approx((19 / 194, 19 / 194), abs=1e-9)


@pytest.mark.parametrize(
    "name",
    ["skull_roses(players=3)", "skull_roses(skulls=2)", "skull_roses(roses=4)", "kuhn_poker"],
)
def test_other_games_are_refused(name):
    with pytest.raises(ValueError, match="needs skull_roses with players=2, skulls=1"):
        skull_spiel.solve(name, "belief")


def test_a_policy_with_a_long_memory_gets_no_certificate():
    policy = skull_spiel.solve("tiny_skull_roses", iterations=1).policy
    with pytest.raises(ValueError, match="keyed by observation"):
        skull_spiel.certificate("tiny_skull_roses", policy)


def test_the_shipped_strategy():
    policy = skull_spiel.make_bot("skull_equilibrium", "skull_roses", 0).policy
    assert STRATEGY.stat().st_size < 5_000_000
    assert skull_spiel.exploitability("skull_roses", policy) < 1e-5
    second, first = policy.certificate.ceilings[::-1]
    assert 0.043958 < -second <= policy.value() <= first < 0.043986
    assert (
        skull_spiel.match("skull_roses", ["skull_equilibrium", "random"], games=200).win_rate.low
        > 0.6
    )


@pytest.mark.slow
def test_no_response_beats_the_shipped_strategy():
    bound = skull_spiel.exploitability_lower_bound(
        "skull_roses", "skull_equilibrium", iterations=300, response="tabular"
    )
    assert bound.low < 1e-5
