"""What runs on a GPU gives the CPU's results."""

from pathlib import Path

import numpy as np
import pyspiel
import pytest

import skull_spiel
from skull_spiel.algorithms.runtime.batches import VIEWS
from skull_spiel.algorithms.solvers.cfr import SOLVERS
from skull_spiel.api.solvers.choice import choose
from tests.games.every_game import FULL_SIZE
from tests.support import ROOT, mostly_slow, run_code


def same_batches(name, view, games, steps):
    ours, theirs = (
        skull_spiel.VectorEnv(name, games, seed=3, view=view, device=each)
        for each in ("cuda", "cpu")
    )
    pairs, rng = [(ours.reset(), theirs.reset())], np.random.default_rng(0)
    for step in range(steps):
        legal = pairs[-1][1].legal_action_mask
        actions = (rng.random(legal.shape) * legal).argmax(axis=1)
        pairs.append((ours.step(actions), theirs.step(actions)))
        if step == steps - 3:
            pairs += [(ours.reset(), theirs.reset()), (ours.reset(seed=5), theirs.reset(seed=5))]
    # Only now, so that a batch which later steps change is caught.
    for found, expected in pairs:
        for tensor, array in zip(found, expected, strict=True):
            np.testing.assert_array_equal(tensor.cpu().numpy(), array, strict=True)
    assert ours.state(games - 1).history() == theirs.state(games - 1).history()
    return sum(batch.terminated.sum() for _, batch in pairs)


@pytest.mark.parametrize("view", [*VIEWS, None])
@pytest.mark.parametrize("name", FULL_SIZE)
def test_a_seed_gives_the_cpus_batches(gpu, name, view):
    assert same_batches(name, view, 70 if gpu.name == "cuda" else 3, 150) > 0


def test_an_illegal_action_is_raised_by_the_next_call_and_moves_no_game(gpu):
    env = skull_spiel.VectorEnv("skull_roses", 4, device="cuda")
    legal = env.reset().legal_action_mask.int().argmax(dim=1).tolist()
    for wrong in 9, -1, 99:
        env.step([*legal[:2], wrong, legal[3]])
        with pytest.raises(
            pyspiel.SpielError, match=rf"Illegal action {wrong} in game 2.*\[0, 1\]"
        ):
            env.state(0)
        assert env.state(0).history() == []
    env.step([9] * 4).rewards.cpu()  # the caller waits
    with pytest.raises(pyspiel.SpielError, match="Illegal action 9 in game 0"):
        env.step(legal)
    env.step(legal)
    assert env.state(3).history() == legal[3:]
    with pytest.raises(ValueError, match="one whole action id for each game"):
        env.step([0.5] * 4)


@pytest.mark.slow
def test_an_error_in_a_users_rules_is_raised(gpu):
    text = (ROOT / "docs" / "examples" / "kuhn.py").read_text(encoding="utf-8")
    line = "def returns(position, tables, payoffs):\n"
    source = text.replace(line, f"{line}    if position.cards[0] == 2:\n        raise ValueError\n")
    Path("failing_kuhn.py").write_text(source.replace('"example_kuhn"', '"failing_kuhn"'), "utf-8")
    skull_spiel.register_game(str(Path("failing_kuhn.py").resolve()))
    env = skull_spiel.VectorEnv("failing_kuhn", 20, device="cuda")
    env.reset()
    with pytest.raises(RuntimeError, match="rules failed"):
        for _ in range(3):
            env.step([0] * 20)
        env.state(0)


@pytest.mark.parametrize("spec", [each.name for each in SOLVERS] + ["cfr(alternating=false)"])
@pytest.mark.parametrize(
    "game", ["kuhn_poker(players=3)", pytest.param("tiny_mini_tichu", marks=pytest.mark.slow)]
)
def test_cfrs_iterates_and_measures_agree(gpu, game, spec):
    on_gpu = f"{spec[:-1]},device=cuda)" if "(" in spec else f"{spec}(device=cuda)"
    ours, theirs = (skull_spiel.solve(game, each, iterations=4) for each in (on_gpu, spec))
    np.testing.assert_allclose(ours.curve.exploitability, theirs.curve.exploitability, rtol=1e-9)
    np.testing.assert_allclose(ours.value, theirs.value, rtol=1e-9, atol=1e-12)
    assert skull_spiel.exploitability(game, ours.policy) == pytest.approx(ours.exploitability)


def test_a_checkpoint_goes_on_on_the_other_device(gpu):
    for count, device in (3, "cuda"), (6, "cpu"), (9, "cuda"):
        spec = f"dcfr(device={device})"
        moved = skull_spiel.solve("tiny_skull_roses", spec, iterations=count, checkpoint="run.npz")
    unbroken = skull_spiel.solve("tiny_skull_roses", "dcfr", iterations=9)
    assert moved.exploitability == pytest.approx(unbroken.exploitability, rel=1e-9)


@pytest.mark.parametrize("name", mostly_slow(["truco", "skull_roses(players=3)"], quick=1))
def test_ppo_learns_what_it_does_on_the_cpu(gpu, name):
    game, options = pyspiel.load_game(name), "width=8,games=12,steps=6,earlier=0.5,barrier=0.1"
    ours, theirs = (
        choose(game, f"ppo({options},device={each})").make(game, 0) for each in ("cuda", "cpu")
    )
    for solver in ours, theirs, ours, theirs:
        solver.advance(1)
    found, expected = ours.arrays(), theirs.arrays()
    assert found.keys() == expected.keys()
    for each in "histories", "chance", "players":
        np.testing.assert_array_equal(found[each], expected[each])
    for each in (name for name in found if name.endswith("exp_avg")):
        np.testing.assert_allclose(found[each], expected[each], atol=1e-4)


def test_ppo_resumes_and_its_network_plays_anywhere(gpu):
    spec = "ppo(width=8,games=8,steps=4,device=cuda)"
    skull_spiel.solve("tiny_truco", spec, iterations=1, checkpoint="run.npz")
    resumed = skull_spiel.solve("tiny_truco", spec, iterations=2, checkpoint="run.npz")
    unbroken = skull_spiel.solve("tiny_truco", spec, iterations=2)
    assert resumed.exploitability == pytest.approx(unbroken.exploitability, abs=1e-5)
    resumed.save("network.npz")
    loaded = skull_spiel.load_policy("network.npz")
    assert skull_spiel.exploitability("tiny_truco", loaded) == pytest.approx(resumed.exploitability)
    assert choose(loaded.game, "ppo(device=cuda)").spec == "ppo(games=16384)"


@pytest.mark.slow
@pytest.mark.parametrize("opponent", ["random", "network"])
def test_a_response_trains_there(gpu, opponent):
    ours, theirs = (
        skull_spiel.exploitability_lower_bound(
            "hanafuda", opponent, iterations=1, response=f"ppo(games=8,steps=4,device={each})"
        )
        for each in ("cuda", "cpu")
    )
    assert ours.returns[0].mean == pytest.approx(theirs.returns[0].mean, abs=0.1)


@pytest.mark.parametrize("name", ["tiny_truco", "leduc_poker"])
def test_a_tensor_policy_is_handed_tensors_there(gpu, name):
    import torch

    game = pyspiel.load_game(name)
    shape = game.observation_tensor_size(), game.num_distinct_actions()
    weights, places = torch.randn(shape, generator=torch.Generator().manual_seed(0)), set()

    def function(observation, mask):
        places.add(getattr(getattr(observation, "device", None), "type", "numpy"))
        observation, mask = torch.as_tensor(observation), torch.as_tensor(mask)
        return (observation @ weights.to(mask.device)).masked_fill(~mask, -1e9).softmax(dim=1)

    expected = skull_spiel.exploitability(game, skull_spiel.TensorPolicy(game, function))
    places.clear()
    policy = skull_spiel.TensorPolicy(game, function, device="cuda")
    for _ in range(2):
        assert skull_spiel.exploitability(game, policy) == pytest.approx(expected, abs=1e-5)
    assert skull_spiel.match(game, [policy, "random"], games=10, workers=1).games == 10
    assert places == {gpu.name}


def test_too_little_memory_is_refused_with_the_cure(gpu, monkeypatch):
    monkeypatch.setattr(gpu, "free_bytes", lambda self: 1000)
    with pytest.raises(ValueError, match=r"GPU's memory.*fewer"):
        skull_spiel.VectorEnv("truco", 100, device="cuda")
    with pytest.raises(ValueError, match=r"GPU's memory.*Leave out device"):
        skull_spiel.solve("tiny_truco", "cfr(device=cuda)")
    with pytest.raises(ValueError, match=r"GPU's memory.*Lower games"):
        skull_spiel.solve("truco", "ppo(device=cuda,games=8)")


def test_without_a_gpu_each_call_is_refused_at_once(monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for call in (
        lambda: skull_spiel.VectorEnv("truco", 2, device=" CUDA:0"),
        lambda: skull_spiel.solve("truco", "cfr_plus(device=cuda)"),
        lambda: skull_spiel.solve("truco", "ppo(device=cuda)"),
        lambda: skull_spiel.TensorPolicy("truco", print, device=torch.device("cuda")),
    ):
        with pytest.raises(ValueError, match=r"no CUDA GPU.*Leave out device"):
            call()


@pytest.mark.slow
def test_the_cpus_calls_import_nothing_for_a_gpu():
    run_code(
        "import sys, skull_spiel\n"
        "skull_spiel.solve('kuhn_poker', iterations=1)\n"
        "skull_spiel.VectorEnv('tiny_truco', 2).reset()\n"
        "assert not {'torch', 'numba.cuda'} & sys.modules.keys()"
    )
