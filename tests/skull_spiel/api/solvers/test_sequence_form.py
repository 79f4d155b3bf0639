"""The sequence form, with OpenSpiel as the referee."""

import sys
from pathlib import Path

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as policies
from open_spiel.python.algorithms import action_value

import skull_spiel
from tests.support import ROOT

SMALL_SKULL = "skull_roses(roses=1,wins=1,max_rounds=1)"
SMALL_TICHU = "mini_tichu(players=2,ranks=3,suits=2,hand_size=2)"
GAMES = ["kuhn_poker", "kuhn_poker(players=3)", "tiny_hanabi", SMALL_SKULL, SMALL_TICHU]


def random_strategies(form):
    rng = np.random.default_rng(0)
    return [form.strategy(p, rng.random(size) ** 3) for p, size in enumerate(form.sizes)]


def in_cpp(policy):
    return policies.python_policy_to_pyspiel_policy(policy.to_tabular())


def test_a_loop_of_cfr_plus_agrees_with_the_solver():
    form = skull_spiel.sequence_form("leduc_poker")
    regrets = [np.zeros(size) for size in form.sizes]
    totals = [np.zeros(size) for size in form.sizes]
    strategies = [form.strategy(p, regrets[p]) for p in range(2)]
    for t in range(1, 11):
        for p in range(2):
            totals[p] += t * form.reach(p, strategies[p])
            regrets[p] = np.maximum(regrets[p] + form.regrets(p, strategies), 0)
            strategies[p] = form.strategy(p, regrets[p])
    expected = form.strategies(skull_spiel.solve(form.game, "cfr_plus", iterations=10).policy)
    for p in range(2):
        assert form.strategy(p, totals[p]) == pytest.approx(expected[p], abs=1e-9)


@pytest.mark.parametrize("name", GAMES)
def test_returns_and_responses_equal_openspiels(name):
    form = skull_spiel.sequence_form(name)
    game, strategies = form.game, random_strategies(form)
    theirs = in_cpp(form.policy(strategies))
    expected = pyspiel.expected_returns(game.new_initial_state(), theirs, -1, True)
    assert form.returns(strategies) == pytest.approx(expected)
    gains = []
    for player in range(game.num_players()):
        response = form.best_response(player, strategies)
        assert set(response) == {0, 1}
        answered = [*strategies[:player], response, *strategies[player + 1 :]]
        gains.append(form.returns(answered)[player] - expected[player])
    assert sum(gains) == pytest.approx(pyspiel.nash_conv(game, theirs))
    assert form.exploitability(strategies) == pytest.approx(np.mean(gains))
    assert np.concatenate(form.strategies(theirs)) == pytest.approx(np.concatenate(strategies))


@pytest.mark.parametrize("name", GAMES)
def test_values_and_reach_equal_openspiels(name):
    form = skull_spiel.sequence_form(name)
    strategies = random_strategies(form)
    policy = form.policy(strategies)
    peer = action_value.TreeWalkCalculator(form.game)
    peer.compute_all_states_action_values([policy] * len(form.sizes))
    listed = policy.table(reach=True, values=True)
    for player, strategy in enumerate(strategies):
        table, states = form.table(player), form.infostates(player)
        reach, others = form.reach(player, strategy), form.others_reach(player, strategies)
        values, regrets = form.action_values(player, strategies), form.regrets(player, strategies)
        assert reach == pytest.approx(np.append(reach, 1)[table.parent] * strategy)
        assert regrets == pytest.approx(values - np.bincount(states, strategy * values)[states])
        for pair, (string, action, _) in enumerate(table.itertuples(index=False)):
            key, row = (player, string), listed.loc[player, string]
            assert others[states[pair]] == pytest.approx(peer.info_state_cf_prob[key])
            assert row.reach == pytest.approx(peer.info_state_prob[key])
            assert row[action] == strategy[pair]
            place = pair - np.searchsorted(states, states[pair])
            expected = list(peer.info_state_cf_prob_by_q_sum[key][legal(peer, key)])[place]
            assert values[pair] == pytest.approx(expected)
            assert row[f"value of {action}"] * others[states[pair]] == pytest.approx(expected)


def legal(peer, key):
    return sorted(peer.weighted_action_values[key])


@pytest.mark.parametrize("name", ["tiny_hanabi", "leduc_poker", SMALL_TICHU])
def test_the_matrices_give_the_returns_and_hold_the_plans(name):
    form = skull_spiel.sequence_form(name)
    strategies = random_strategies(form)
    plans = [np.append(1, form.reach(p, strategies[p])) for p in range(2)]
    for player, plan in enumerate(plans):
        earned = plans[0] @ form.payoff_matrix(player) @ plans[1]
        assert earned == pytest.approx(form.returns(strategies)[player])
        states = form.infostates(player).max() + 1
        assert form.constraints(player) @ plan == pytest.approx([1] + [0] * states)


def test_it_reads_policies_by_observation_and_by_tensor():
    form = skull_spiel.sequence_form("tiny_skull_roses")
    sampled = skull_spiel.solve(form.game, "external_mccfr", key="observation", iterations=50)
    assert form.exploitability(form.strategies(sampled.policy)) == sampled.exploitability
    first = skull_spiel.TensorPolicy(form.game, lambda _, legal: legal & (legal.cumsum(1) == 1))
    for player, strategy in enumerate(form.strategies(first)):
        assert np.array_equal(strategy, np.diff(form.infostates(player), prepend=-1))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda each: each[1:], r"player 1's strategy must have length 12.*\(11,\)"),
        (lambda each: each[:, None], "must have length 12"),
        (lambda each: np.append(each[1:], np.nan), "pair 11 is NaN"),
        (lambda each: np.append(np.inf, each[1:]), "pair 0 is infinite"),
        (lambda each: each * 2, r"sum to 1 .* state 0 it is \[1.0, 1.0\]"),
        (lambda each: np.append(each[2:], [2, -1]), "sum to 1 .* state 5"),
    ],
)
def test_a_bad_strategy_is_refused_by_every_call(spoil, cause):
    form = skull_spiel.sequence_form("kuhn_poker")
    strategies = [np.full(12, 0.5), spoil(np.full(12, 0.5))]
    for call in form.action_values, form.regrets, form.others_reach, form.best_response:
        with pytest.raises(ValueError, match=cause):
            call(0, strategies)
    for call in form.returns, form.exploitability, form.policy, lambda s: form.reach(1, s[1]):
        with pytest.raises(ValueError, match=cause):
            call(strategies)


def test_other_mistakes_are_named():
    form = skull_spiel.sequence_form("kuhn_poker(players=3)")
    weights = np.ones(form.sizes[0])
    for call, cause in [
        (lambda: form.strategy(0, weights * np.nan), "weights must be finite"),
        (lambda: form.strategy(0, weights * 1e308), "too large to add up"),
        (lambda: form.strategy(-1, weights), "player must be"),
        (lambda: form.regrets(0, weights), "list of 3 arrays"),
        (form.payoff_matrix, "needs two players"),
        (lambda: skull_spiel.sequence_form("truco"), "too large for the sequence form"),
        (lambda: skull_spiel.sequence_form("matrix_rps"), "not a sequential game"),
        (
            lambda: skull_spiel.sequence_form("liars_dice_ir(dice_sides=3,recall_length=1)"),
            "forgets",
        ),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


def test_a_registered_game_whose_players_forget_their_moves_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    rules = (ROOT / "docs/examples/kuhn.py").read_text()
    Path("forgetful.py").write_text(rules.replace("tell(news, EVERYONE, SAYS + action)", "pass"))
    skull_spiel.register_game("forgetful.py")
    with pytest.raises(ValueError, match="lacks perfect recall"):
        skull_spiel.sequence_form("example_kuhn")
