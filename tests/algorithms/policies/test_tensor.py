import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import exploitability as openspiel
from open_spiel.python.policy import Policy, python_policy_to_pyspiel_policy

import skull_spiel
from skull_spiel import TensorPolicy
from tests.networks import Linear


class OneAtATime(Policy):
    """The same function, on OpenSpiel's own tensors."""

    def __init__(self, game, function, view):
        super().__init__(game, list(range(game.num_players())))
        self.function, self.tensor = function, f"{view}_tensor"

    def action_probabilities(self, state, player_id=None):
        tensor, mask = getattr(state, self.tensor)(), state.legal_actions_mask()
        (chances,) = self.function(np.array([tensor], np.float32), np.array([mask], bool))
        return {action: chances[action] for action in state.legal_actions()}


@pytest.mark.parametrize(
    ("name", "view"),
    [
        ("tiny_skull_roses", "observation"),
        ("tiny_skull_roses(max_rounds=1)", "information_state"),
        ("kuhn_poker", "information_state"),
    ],
)
def test_its_exploitability_is_openspiels(name, view):
    game, function = pyspiel.load_game(name), Linear()
    table = python_policy_to_pyspiel_policy(OneAtATime(game, function, view).to_tabular())
    function.calls.clear()
    policy = TensorPolicy(name, function, view)
    expected = pyspiel.exploitability(game, table)
    assert skull_spiel.exploitability(game, policy) == pytest.approx(expected, abs=1e-9)
    assert len(function.calls) < 30
    values = [skull_spiel.best_response(game, policy, seat).value for seat in (0, 1)]
    assert np.mean(values) == pytest.approx(expected, abs=1e-9)


def test_openspiel_takes_it_as_a_policy():
    game = pyspiel.load_game("kuhn_poker")
    policy = TensorPolicy(game, Linear(), "information_state")
    expected = skull_spiel.exploitability(game, policy)
    assert openspiel.exploitability(game, policy) == pytest.approx(expected)


@pytest.mark.parametrize("view", ["observation", "position"])
@pytest.mark.parametrize("name", ["skull_roses(roses=1)", "skull_roses(roses=2,max_rounds=1)"])
def test_its_certificate_holds_the_exact_figure(name, view):
    policy = TensorPolicy(name, Linear(), view, sparse=True)
    exact = np.mean([skull_spiel.best_response(name, policy, seat).value for seat in (0, 1)])
    proven = skull_spiel.certificate(name, policy)
    assert proven.low - 1e-9 <= exact <= proven.high + 1e-9
    assert proven.high - proven.low < 1e-6


def test_a_uniform_function_has_the_uniform_policys_certificate_in_the_full_game():
    policy = TensorPolicy("skull_roses", Linear(scale=0), "position")
    expected = skull_spiel.certificate("skull_roses", pyspiel.UniformPolicy()).high
    assert skull_spiel.exploitability("skull_roses", policy) == pytest.approx(expected, abs=1e-9)


def with_dropout(observation, mask, rng=np.random.default_rng(0)):  # noqa: B008
    return Linear()(observation * (rng.random(observation.shape) > 0.1), mask)


def with_batch_statistics(observation, mask):
    return Linear()(observation - observation.mean(axis=0), mask)


@pytest.mark.parametrize("function", [with_dropout, with_batch_statistics])
@pytest.mark.parametrize("call", [skull_spiel.certificate, skull_spiel.exploitability])
def test_a_function_with_two_answers_gets_no_exact_figure(function, call):
    with pytest.raises(ValueError, match="same each time"):
        call("tiny_skull_roses", TensorPolicy("tiny_skull_roses", function, "position"))


def test_a_certificate_needs_a_short_memory():
    policy = TensorPolicy("skull_roses", Linear(), "information_state")
    with pytest.raises(ValueError, match="observation or position view"):
        skull_spiel.certificate("skull_roses", policy)


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda chances, mask: chances * np.nan, "are not finite at the state 'p"),
        (lambda chances, mask: -chances, "are negative at the state 'p"),
        (
            lambda chances, mask: np.ones(mask.shape) / mask.shape[1],
            "on illegal actions at the state 'p",
        ),
        (lambda chances, mask: chances * 0.99, "do not sum to 1 at the state 'p"),
        (lambda chances, mask: chances[:, 1:], "shape"),
    ],
)
def test_wrong_probabilities_name_the_state(spoil, fault):
    policy = TensorPolicy("tiny_skull_roses", lambda seen, mask: spoil(Linear()(seen, mask), mask))
    with pytest.raises(ValueError, match=fault):
        skull_spiel.exploitability("tiny_skull_roses", policy)
    with pytest.raises(skull_spiel.BotError, match=fault) as error:
        skull_spiel.match("tiny_skull_roses", ["random", policy], games=10)
    assert skull_spiel.replay("tiny_skull_roses", error.value.history).is_player_node()


def test_a_subclass_that_plays_otherwise_is_measured_as_it_plays():
    class Even(TensorPolicy):
        def action_probabilities(self, state, player_id=None):
            return dict.fromkeys(state.legal_actions(), 1 / len(state.legal_actions()))

    game = "tiny_skull_roses"
    assert skull_spiel.exploitability(game, Even(game, Linear())) == pytest.approx(
        0.612847, abs=1e-6
    )


@pytest.mark.parametrize(
    ("game", "view", "cause"),
    [("truco", "hand", "view must be"), ("kuhn_poker", "position", "no position tensor")],
)
def test_a_view_that_the_game_lacks_is_refused(game, view, cause):
    with pytest.raises(ValueError, match=cause):
        TensorPolicy(game, Linear(), view)
