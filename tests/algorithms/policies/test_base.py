"""A new class of policy is one policy in every call, or is refused."""

import pickle

import pyspiel
import pytest
from open_spiel.python.algorithms import exploitability as openspiels

import skull_spiel
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.tabular import KeyedPolicy
from skull_spiel.algorithms.runtime.keys import BY_OBSERVATION

SMALL = "skull_roses(roses=1,wins=1,max_rounds=2)"


class Noisy(BatchedPolicy):
    def __init__(self, inner, noise):
        super().__init__(inner.game)
        self.inner, self.key, self.noise = inner, inner.key, noise

    def at_state(self, state):
        chances = self.inner.at_state(state)
        return [(1 - self.noise) * each + self.noise / len(chances) for each in chances]


class ReversedRows(KeyedPolicy):
    def at_state(self, state):
        return super().at_state(state)[::-1]


class LastAction(skull_spiel.TensorPolicy):
    def action_probabilities(self, state, player_id=None):
        legal = state.legal_actions()
        return {action: float(action == legal[-1]) for action in legal}


def uniform(seen, legal):
    return legal / legal.sum(axis=1, keepdims=True)


def learned():
    return skull_spiel.solve(SMALL, "outcome_mccfr", key="observation", iterations=3000).policy


@pytest.mark.parametrize(
    "make",
    [
        lambda table: Noisy(table, 0.1),
        lambda table: ReversedRows(table.game, table.rows, table.key),
        lambda table: LastAction(table.game, uniform),
    ],
)
def test_it_is_measured_listed_and_saved_as_it_plays(make):
    policy = make(learned())
    truth = openspiels.exploitability(policy.game, policy)
    policy.save("policy.npz")
    for each in (policy, skull_spiel.load_policy("policy.npz")):
        assert skull_spiel.exploitability(SMALL, each) == pytest.approx(truth, abs=1e-9)
    start = policy.game.new_initial_state()
    listed = policy.table(depth=1).iloc[0].tolist()
    assert listed == pytest.approx([policy.action_probabilities(start).get(a, 0) for a in (0, 1)])


def test_a_short_memory_is_proven_and_a_false_claim_of_one_is_refused():
    policy = pickle.loads(pickle.dumps(learned()))
    noisy = Noisy(policy, 0.1)
    exact = skull_spiel.exploitability(SMALL, noisy)
    assert skull_spiel.certificate(SMALL, noisy).high == pytest.approx(exact, abs=1e-9)
    remembers = Noisy(skull_spiel.solve("tiny_skull_roses", iterations=20).policy, 0.1)
    remembers.key = BY_OBSERVATION
    with pytest.raises(ValueError, match="keyed by observation, but gave two answers"):
        skull_spiel.certificate("tiny_skull_roses", remembers)


@pytest.mark.parametrize("answer", [[1.2, -0.2], [0.75, 0.75], [1.0], {0: 0.5, 1: 0.5}])
def test_what_are_not_probabilities_are_refused_everywhere(answer):
    class Wrong(BatchedPolicy):
        def at_state(self, state):
            return answer

    policy = Wrong(pyspiel.load_game("kuhn_poker"))
    for call in (
        lambda: skull_spiel.exploitability("kuhn_poker", policy),
        lambda: skull_spiel.match("kuhn_poker", [policy, "random"], workers=1),
        lambda: policy.save("policy.npz"),
        policy.table,
    ):
        with pytest.raises((ValueError, skull_spiel.BotError), match="must sum to 1"):
            call()
