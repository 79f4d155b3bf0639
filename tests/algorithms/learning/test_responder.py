import contextlib
import signal

import numpy as np
import pytest

import skull_spiel
from skull_spiel import TensorPolicy
from tests.networks import Linear
from tests.support import needs_torch

SMALL = "ppo(width=32,games=256,steps=8)"


pytestmark = needs_torch


def test_it_finds_most_of_the_exact_figure_and_no_more():
    policy = TensorPolicy("tiny_skull_roses", Linear())
    truth = skull_spiel.exploitability(policy.game, policy)
    bound = skull_spiel.exploitability_lower_bound(
        policy.game, policy, iterations=150, response=SMALL
    )
    assert 0.9 * truth < bound.mean and bound.low < truth
    assert bound.responses == ("ppo", "ppo")


@pytest.mark.slow
def test_it_finds_nothing_in_an_equilibrium_where_the_same_training_finds_a_flaw():
    """Seeing the cards is worth far more than that flaw, so a responder that peeked would gain."""
    game = "tiny_skull_roses"
    options = {"iterations": 60, "response": f"{SMALL[:-1]},start=random)"}
    solved, flawed = (skull_spiel.solve(game, iterations=count).policy for count in (2000, 3))
    found = skull_spiel.exploitability_lower_bound(game, flawed, **options)
    nothing = skull_spiel.exploitability_lower_bound(game, solved, **options)
    peeking = skull_spiel.match(game, ["ismcts(simulations=300,peek=true)", solved], games=600)
    assert peeking.mean_return.low > nothing.high > nothing.low == 0 and nothing.advice
    assert found.low > skull_spiel.exploitability(game, flawed) / 2


def test_it_responds_to_a_bot_and_repeats():
    def bound():
        options = {"iterations": 2, "response": "PPO(width=8, games=6)", "seed": 1}
        return skull_spiel.exploitability_lower_bound(
            "tiny_truco", "mcts(simulations=2,peek=true)", **options
        )

    first = bound()
    assert first == bound() and "sees hidden cards" in first.deviator


@pytest.mark.parametrize(("response", "name"), [(SMALL, "ppo"), ("search", "searched")])
def test_a_network_in_a_large_game_is_answered_in_batches(response, name, monkeypatch):
    monkeypatch.setattr("skull_spiel.algorithms.learning.starting.IMITATION_STEPS", 1)
    function = Linear()
    policy = TensorPolicy("hanafuda", function, "position")
    bound = skull_spiel.exploitability_lower_bound(
        "hanafuda", policy, iterations=5 if name == "ppo" else 1, response=response
    )
    assert bound.responses == (name, name) and sum(function.calls) > 50 * len(function.calls)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ("pop", "Unknown response"),
        ("ppo(widht=3)", "no option"),
        ("ppo(earlier=0.5)", "no option"),
        ("tabular(x=1)", "no option"),
        ("search(x=1)", "no option"),
        ("ppo(start=best)", "start"),
    ],
)
def test_a_bad_response_is_refused(response, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.exploitability_lower_bound("tiny_truco", "random", response=response)


def test_a_responder_that_cannot_fit_is_refused_first(monkeypatch):
    monkeypatch.setattr("skull_spiel.system.memory.available_bytes", lambda: 4 * 10**9)
    with pytest.raises(ValueError, match="ppo needs about"):
        skull_spiel.exploitability_lower_bound(
            "truco", "random", response="ppo(width=8192,depth=16)"
        )


@pytest.mark.slow
def test_ctrl_c_in_the_scoring_keeps_the_training():
    calls, last = 0, None

    def uniform(seen, legal):
        nonlocal calls
        if (calls := calls + 1) == last:
            signal.raise_signal(signal.SIGINT)
        return legal / legal.sum(axis=1, keepdims=True)

    def bound():
        policy = skull_spiel.TensorPolicy("truco", uniform, view="position")
        return skull_spiel.exploitability_lower_bound("truco", policy, iterations=2, response=SMALL)

    bound()
    calls, last = 0, calls - 1
    with pytest.warns(RuntimeWarning, match="stopped by interrupt"):
        stopped = bound()
    assert (stopped.stopped_by, stopped.iterations) == ("interrupt", 2) and stopped.games


@pytest.mark.slow
def test_a_response_that_starts_as_the_network_does_not_lose_to_it():
    def mean_return(start):
        options = {"iterations": 2, "response": f"ppo(start={start})"}
        bound = skull_spiel.exploitability_lower_bound("hanafuda", "network", **options)
        return sum(each.mean for each in bound.returns) / 2

    assert mean_return("policy") > mean_return("random") + 0.2


@pytest.mark.slow
def test_training_starts_from_a_networks_file():
    network = skull_spiel.make_bot("network", "hanafuda", 0).policy
    network.save("first.npz")
    policy = skull_spiel.solve("hanafuda", "ppo(start=first.npz,games=32)", iterations=2).policy
    assert policy.shape == network.shape
    assert np.allclose(policy.layers[0].weights, network.layers[0].weights), "the critic goes first"
    with pytest.raises(ValueError, match="this policy was made for hanafuda"):
        skull_spiel.solve("truco", "ppo(start=first.npz)")


def test_training_starts_from_an_imitation_of_any_other_policy():
    game = "tiny_skull_roses"
    skull_spiel.solve(game, iterations=100).save("table.npz")
    cold, warm = (
        skull_spiel.solve(game, f"ppo(width=32,games=256{start})", iterations=1).exploitability
        for start in ("", ",start=table.npz")
    )
    assert warm < cold / 2


@contextlib.contextmanager
def doubles():
    import torch

    torch.set_default_dtype(torch.float64)
    try:
        yield
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)


@pytest.mark.parametrize("setting", ["no_grad", "inference_mode", "autocast", "doubles"])
@pytest.mark.slow
def test_the_callers_settings_neither_matter_nor_change(setting):
    import torch

    def figures(**more):
        game, tiny = "tiny_skull_roses", "ppo(width=8,games=16,steps=4)"
        skull_spiel.solve(game, tiny, iterations=2, **more)
        bound = skull_spiel.exploitability_lower_bound(game, policy, iterations=2, response=tiny)
        return skull_spiel.solve(game, tiny, iterations=3, **more).exploitability, bound

    def modes():
        return (
            torch.is_grad_enabled(),
            torch.is_inference_mode_enabled(),
            torch.is_autocast_enabled("cpu"),
        )

    policy = TensorPolicy("tiny_skull_roses", Linear())
    expected, contexts = figures(), {"doubles": doubles, "autocast": lambda: torch.autocast("cpu")}
    with (contexts.get(setting) or getattr(torch, setting))():
        before = modes()
        assert figures(checkpoint="run.npz") == expected and modes() == before
