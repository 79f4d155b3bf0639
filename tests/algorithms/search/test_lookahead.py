import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skull_spiel
from skull_spiel.algorithms.game_access.compiled_game import snapshot_of
from skull_spiel.algorithms.policies.foreign import as_policy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.search.lookahead import (
    ActionValues,
    ResampledWorlds,
    Simulations,
    effective_size,
    thin,
)
from tests import exact
from tests.support import random_states

log_weights = st.lists(st.floats(-2000, 5), min_size=2, max_size=20).map(np.array)


@given(log_weights, st.integers(1, 20))
def test_thinning_keeps_the_total_weight(given, count):
    count = min(count, len(given))
    kept, weights = thin(given, count, np.random.default_rng(0))
    assert len(kept) == count
    assert np.logaddexp.reduce(weights) == pytest.approx(np.logaddexp.reduce(given), abs=1e-6)


def test_thinning_keeps_each_samples_mean_weight():
    weights, rng, totals = np.array([1, 20, 2, 3, 0.5, 4]), np.random.default_rng(0), np.zeros(6)
    for _ in range(2000):
        kept, thinned = thin(np.log(weights), 3, rng)
        totals[kept] += np.exp(thinned)
    assert totals / 2000 == pytest.approx(weights, abs=0.15)


@given(log_weights, st.integers(1, 19))
def test_the_values_do_not_depend_on_the_batches(given, cut):
    returns = np.random.default_rng(0).uniform(-1, 1, (len(given), 2))
    values = ActionValues()
    for part in filter(len, np.split(np.arange(len(given)), [cut])):
        values.add(Simulations(given[part], returns[part]))
    expected = np.average(returns, axis=0, weights=np.exp(given - given.max()))
    assert values.estimate(-1, 1).mean == pytest.approx(expected)
    assert values.effective_simulations == pytest.approx(effective_size(given))


def test_the_actions_share_their_worlds_and_their_luck():
    game = skull_spiel.replay("hanafuda", []).get_game()
    state = next(each for each in random_states(game, 0) if each.is_player_node())
    action = state.legal_actions()[0]
    returns = (
        ResampledWorlds(KeyedPolicy(game), snapshot_of(state), 0)
        .simulate([action, action], 50)
        .returns
    )
    assert (returns[:, 0] == returns[:, 1]).all()
    assert len(set(returns[:, 0])) > 1


def test_the_look_ahead_holds_the_exact_belief():
    """The resampler lays a hidden rose two times in three here, whatever the policy does."""
    state = skull_spiel.replay("skull_roses(roses=2,max_rounds=1)", ["rose", "rose", "bid 1"])
    game = state.get_game()
    table = KeyedPolicy(game, as_policy(game, exact.Quirky(game)).tabulate())
    ahead = ResampledWorlds(table, snapshot_of(state), 0)
    weights = np.exp(ahead.simulate(state.legal_actions()[:1], 2000).log_weights)
    totals = np.bincount([ahead.state(world).history()[0] for world in range(2000)], weights)
    reaches = [exact.reach(game, [card, *state.history()[1:]], table) for card in (0, 1)]
    assert totals[1] / totals[0] == pytest.approx(reaches[1] / reaches[0], rel=0.15)
