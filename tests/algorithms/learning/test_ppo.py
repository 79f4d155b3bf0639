import signal
import sys
from pathlib import Path

import numpy as np
import pyspiel
import pytest

import skull_spiel
from tests.support import NO_TORCH, ROOT, mostly_slow, random_states, run_code

torch = pytest.importorskip("torch", reason=NO_TORCH)
from skull_spiel.algorithms.learning import networks, ppo, rollouts  # noqa: E402
from skull_spiel.api.solvers.ppo import ppo as ppo_solver  # noqa: E402

SMALL = "ppo(width=16,games=64,steps=8,magnet=0.1,earlier=0.25)"


def same_play(first, second):
    states = [state for state in random_states(first.game, 0) if state.is_player_node()]
    return np.array_equal(first.at_states(states), second.at_states(states))


def test_the_first_layer_and_its_gradient_are_those_of_embedding_bag():
    rng, network = np.random.default_rng(0), networks.Network([30, 8, 3], torch.Generator())
    ones = networks.Ones(rng.integers(30, size=20, dtype=np.int32), np.int32([0, 7, 7, 20]))
    ones = networks.Ones.joined([ones, ones]).take(np.array([5, 1, 0]))
    assert np.diff(ones.starts).tolist() == [13, 0, 7]
    places, starts = map(torch.as_tensor, ones)
    first = torch.nn.functional.embedding_bag(places, network.weights[0], starts[:-1], mode="sum")
    expected = (first + network.biases[0]).relu() @ network.weights[1] + network.biases[1]
    found, weights = network(ones), list(network.parameters())
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(*(torch.autograd.grad(y.sum(), weights) for y in (found, expected)))


def test_chosen_outputs_and_their_gradient_are_those_of_the_whole_layer():
    network = networks.Network([30, 11, 9], torch.Generator())
    ones = networks.Ones(np.arange(20, dtype=np.int32), np.int32([0, 7, 12, 20]))
    outputs = networks.Ones(np.int32([8, 0, 3, 3, 1, 8]), np.int32([0, 3, 4, 6])).padded()
    assert outputs.tolist() == [[8, 0, 3], [3, -1, -1], [1, 8, -1]]
    tensors, columns = np.nonzero(outputs >= 0)
    found = network(ones, outputs)[tensors, columns]
    expected = network(ones)[tensors, outputs[tensors, columns]]
    torch.testing.assert_close(found, expected)
    scales, weights = torch.arange(6.0), list(network.parameters())
    torch.testing.assert_close(
        *(torch.autograd.grad(y, weights, scales) for y in (found, expected))
    )


def test_a_centred_step_is_a_plain_step_of_a_network_with_centred_inputs():
    network = networks.Network([5, 4, 2], torch.Generator().manual_seed(1))
    ones = networks.Ones(np.int32([0, 1, 0, 2, 0, 3, 4]), np.int32([0, 2, 4, 7]))
    dense = torch.tensor([[1.0, 1, 0, 0, 0], [1, 0, 1, 0, 0], [1, 0, 0, 1, 1]])
    means = [each.detach() for each in network.mean_inputs(ones)]
    torch.testing.assert_close(means[0], dense.mean(dim=0))
    weights = [each.detach().clone().requires_grad_() for each in network.weights]
    biases = [(m @ w).detach().requires_grad_() for m, w in zip(means, weights, strict=True)]

    def twin():
        hidden = ((dense - means[0]) @ weights[0] + biases[0]).relu()
        return (hidden - means[1]) @ weights[1] + biases[1]

    (twin() - 1).square().sum().backward()
    torch.optim.SGD(weights + biases, lr=0.5).step()
    (network(ones) - 1).square().sum().backward()
    with network.centred(means):
        torch.optim.SGD(network.parameters(), lr=0.5).step()
    torch.testing.assert_close(network(ones), twin())


@pytest.mark.parametrize("name", ["skull_roses(players=4)", "truco(players=4)", "mini_tichu"])
def test_the_policy_plays_as_the_actor_did_in_training(name):
    solver = ppo_solver(pyspiel.load_game(name), 0, width=16, games=64, learning_rate=0.1)
    for _ in range(3):
        solver.advance(1)
    playground, policy = solver._ppo.playground, solver.average_policy()
    batch = playground.batch
    observation, legal, actions = playground.seen(batch, batch.rows)
    chances = rollouts.log_policy(solver._ppo.average, observation, legal).exp().numpy()
    expected = np.zeros(batch.games.legal.shape)
    expected[np.repeat(batch.rows, np.diff(legal.starts)), actions] = chances[legal.padded() >= 0]
    for found in (policy.in_batch, policy.for_search()):
        np.testing.assert_allclose(found(batch, batch.rows), expected, atol=1e-5)


def test_earlier_versions_take_the_other_seats_in_their_share_of_the_games():
    solver = ppo_solver(pyspiel.load_game("hanafuda"), 0, width=8, games=8, earlier=0.5)
    for _ in range(5):
        solver.advance(1)
    assert len({name.split(".")[0] for name in solver.arrays() if "earlier" in name}) == 4
    with torch.no_grad():
        movers = solver._ppo.playground.play(solver._ppo.actor, 20).players.reshape(20, 8)
    assert [set(game) for game in movers.T.tolist()] == [{0}, {1}, {0}, {1}, *[{0, 1}] * 4]


def test_it_learns_and_its_curve_is_exact():
    solution = skull_spiel.solve(
        "tiny_hanafuda", "ppo(width=32,games=256,steps=8,magnet=0,barrier=0)", iterations=40
    )
    curve = solution.curve.exploitability
    assert curve.iloc[-1] == solution.exploitability < curve.iloc[0] / 3
    assert skull_spiel.exploitability(solution.game, solution.policy) == solution.exploitability


@pytest.mark.slow
def test_it_nears_an_equilibrium_of_tiny_truco():
    assert (
        skull_spiel.solve("tiny_truco", "ppo", target=0.05, iterations=1500).exploitability < 0.05
    )


@pytest.mark.parametrize(
    "game", mostly_slow(["skull_roses(players=3)", "truco(players=4,max_hands=2)"], quick=1)
)
def test_a_resumed_run_equals_an_unbroken_one(game):
    skull_spiel.solve(game, SMALL, iterations=2, checkpoint="run.npz")
    resumed = skull_spiel.solve(game, iterations=4, checkpoint="run.npz")
    assert same_play(resumed.policy, skull_spiel.solve(game, SMALL, iterations=4).policy)
    assert not same_play(resumed.policy, skull_spiel.solve(game, SMALL, iterations=3).policy)


def test_ctrl_c_waits_for_the_end_of_an_iteration(monkeypatch):
    estimate = ppo.Ppo._estimate_advantages

    def interrupted(self, rollout):
        if self.iterations == 2:
            signal.raise_signal(signal.SIGINT)
        return estimate(self, rollout)

    expected = skull_spiel.solve("tiny_skull_roses", SMALL, iterations=3)
    monkeypatch.setattr(ppo.Ppo, "_estimate_advantages", interrupted)
    with pytest.warns(RuntimeWarning, match="stopped by interrupt after 3 of 9 iterations"):
        stopped = skull_spiel.solve("tiny_skull_roses", SMALL, iterations=9)
    assert same_play(stopped.policy, expected.policy)


def test_a_saved_network_plays_without_pytorch():
    solution = skull_spiel.solve("tiny_skull_roses", SMALL, iterations=2, seed=5)
    solution.save("network.npz")
    loaded = skull_spiel.load_policy("network.npz")
    assert same_play(loaded, solution.policy)
    assert (loaded.training["seed"], loaded.training["steps"]) == (5, 2 * 64 * 8)
    code = """
        import sys
        sys.modules["torch"] = None
        import skull_spiel
        policy = skull_spiel.load_policy("network.npz")
        print(skull_spiel.exploitability(policy.game, policy))
    """
    assert float(run_code(code).stdout) == pytest.approx(solution.exploitability, abs=1e-6)


@pytest.mark.parametrize(
    ("network", "checkpoint"),
    [("network_v1", "checkpoint_ppo_v1"), ("network_v2", "checkpoint_ppo_seating_v1")],
)
def test_stored_files_still_open(network, checkpoint):
    fixtures = ROOT / "tests" / "fixtures"
    policy = skull_spiel.load_policy(fixtures / f"{network}.npz")
    Path("run.npz").write_bytes((fixtures / f"{checkpoint}.npz").read_bytes())
    resumed = skull_spiel.solve(policy.game, iterations=3, checkpoint="run.npz")
    assert same_play(resumed.policy, policy)
    assert not same_play(
        skull_spiel.solve(policy.game, iterations=4, checkpoint="run.npz").policy, policy
    )


def test_without_pytorch_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ValueError, match=r"pip install '.\[learn\]'"):
        skull_spiel.solve("truco", "ppo")


@pytest.mark.parametrize(
    ("game", "spec", "cause"),
    [
        ("truco", "ppo(width=0)", "width must be from 1"),
        ("truco", "ppo(entropy=nan)", "entropy must be from 0"),
        ("truco", "ppo(view=hand)", "view must be one of"),
        ("truco", "ppo(device=abacus)", "cannot use the device 'abacus'"),
        ("truco", "ppo(width=8192,memory_mb=500)", "raise memory_mb"),
        ("truco", "ppo(width=1024,earlier=0.1,memory_mb=600)", "raise memory_mb"),
        ("kuhn_poker", "ppo", "own games"),
    ],
)
def test_bad_options_are_refused(game, spec, cause):
    with pytest.raises(ValueError, match=cause):
        skull_spiel.solve(pyspiel.load_game(game), spec, iterations=1)


def test_a_run_that_diverges_says_so_and_keeps_its_checkpoint(monkeypatch):
    skull_spiel.solve("tiny_truco", SMALL, iterations=1, checkpoint="run.npz")
    kept = Path("run.npz").read_bytes()
    monkeypatch.setattr(ppo, "TINY", float("nan"))
    with pytest.raises(ValueError, match="diverged in iteration 2"):
        skull_spiel.solve("tiny_truco", iterations=3, checkpoint="run.npz")
    assert Path("run.npz").read_bytes() == kept
    monkeypatch.setattr(ppo, "TINY", 1e-8)
    with pytest.raises(ValueError, match="diverged"):
        skull_spiel.solve("truco", "ppo(width=8,games=8,learning_rate=1e30)", iterations=3)


def test_it_trains_on_one_thread_and_leaves_pytorchs_setting(monkeypatch):
    used, before = [], torch.get_num_threads()
    monkeypatch.setattr(ppo.Ppo, "_update", lambda _: used.append(torch.get_num_threads()))
    torch.set_num_threads(3)
    for spec in ("ppo(games=2)", "ppo(games=2,threads=2)"):
        skull_spiel.make_solver(spec, "truco").evaluate_and_update_policy()
    assert (used, torch.get_num_threads()) == ([1, 2], 3)
    torch.set_num_threads(before)


@pytest.mark.parametrize("kind", ["bfloat16", "float16"])
def test_a_network_in_half_precision_is_told_the_cure(kind):
    def uniform(seen, legal):
        return torch.tensor(legal / legal.sum(axis=1, keepdims=True)).to(getattr(torch, kind))

    with pytest.raises(ValueError, match="softmax in float32"):
        skull_spiel.exploitability("tiny_truco", skull_spiel.TensorPolicy("tiny_truco", uniform))
