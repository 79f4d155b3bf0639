import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import skull_spiel
from skull_spiel.algorithms.evaluation.responses import searched
from skull_spiel.algorithms.policies.batched import asker_of
from skull_spiel.algorithms.policies.tabular import KeyedPolicy, tabulate
from skull_spiel.algorithms.runtime.position_stack import new_stack
from skull_spiel.algorithms.runtime.sampled_worlds import knowledge_of, sample_history
from skull_spiel.algorithms.search.action_values import ActionValues
from skull_spiel.algorithms.search.lookahead import LookAhead, Simulations, effective_size, thin
from skull_spiel.algorithms.support.compiled_game import snapshot_of
from skull_spiel.games.core.randomness import new_random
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
    ask, action = asker_of(game, KeyedPolicy(game)), state.legal_actions()[0]
    returns = LookAhead(game, snapshot_of(state), ask, 0).simulate([action, action], 50).returns
    assert (returns[:, 0] == returns[:, 1]).all()
    assert len(set(returns[:, 0])) > 1


def test_the_lower_bounds_search_holds_the_exact_belief():
    """The resampler lays a hidden rose two times in three here, whatever the policy does."""
    state = skull_spiel.replay("skull_roses(roses=2,max_rounds=1)", ["rose", "rose", "bid 1"])
    game, snapshot = state.get_game(), snapshot_of(state)
    table, engine = tabulate(game, exact.Quirky(game)), snapshot.engine
    known, stack, random = knowledge_of(snapshot, 1), new_stack(engine), new_random(0)
    draws, totals = np.zeros(len(known.history)), np.zeros(2)
    for _ in range(2000):
        length = sample_history(engine.record, known, stack.positions[0], random, draws)
        history = known.history[:length]
        weight = searched.weigh(engine.record, history, draws, 1, stack, table.rows, True)
        totals[history[0]] += weight
    reaches = np.array([exact.reach(game, [card, *history[1:]], table) for card in (0, 1)])
    assert totals[1] / totals[0] == pytest.approx(reaches[1] / reaches[0], rel=0.15)
