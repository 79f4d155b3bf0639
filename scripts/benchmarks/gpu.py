"""A GPU against one core, in wall time. Without one, these rows measure nothing."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import pyspiel

import skull_spiel
from scripts.benchmarks.harness import (
    ROUND_SECONDS,
    ROUNDS,
    Outcome,
    Row,
    Work,
    compare_rates,
    iterating,
    solver_for,
    timed,
)
from scripts.benchmarks.learning import CARD_GAMES
from skull_spiel.algorithms.gpu.choice import gpu_named
from skull_spiel.algorithms.learning.options import GAMES_ON_A_GPU
from skull_spiel.games.core.contract import Array

STEPS = 20


def rows() -> Iterator[Row]:
    measures: dict[str, Callable[[], Outcome]] = {
        **{
            f"VectorEnv on {name}": partial(_race, partial(_stepping, name), "steps", 100)
            for name in CARD_GAMES
        },
        "ppo on truco": partial(_race, _learning, "steps", 30),
        "cfr_plus on medium_skull_roses": partial(_race, _solving, "iterations", 50),
        "a linear policy measured again on medium_skull_roses": _measured_again,
    }
    return (Row(f"gpu {name}", partial(_if_there_is_one, each)) for name, each in measures.items())


def _if_there_is_one(measure: Callable[[], Outcome]) -> Outcome:
    try:
        gpu_named("cuda")
    except ValueError as error:
        return Outcome(str(error).partition(".")[0])
    return measure()


def _race(make: Callable[[str], Work], unit: str, target: float) -> Outcome:
    def rate(work: Work) -> float:
        units, began = 0.0, time.perf_counter()
        while time.perf_counter() < began + ROUND_SECONDS:
            units += work()
        return units / (time.perf_counter() - began)

    ours, peer = make("cuda"), make("cpu")
    ours(), ours(), peer()
    return compare_rates([(rate(ours), rate(peer)) for _ in range(ROUNDS)], unit, target)


def _stepping(name: str, device: str) -> Work:
    """Each takes its first legal action, which costs next to nothing on either."""
    env = skull_spiel.VectorEnv(
        name, GAMES_ON_A_GPU, view="position", device=device, sparse=device == "cpu"
    )
    batch = env.reset()

    def work() -> int:
        nonlocal batch
        for _ in range(STEPS):
            legal = batch.legal_action_mask
            batch = env.step((legal if device == "cpu" else legal.byte()).argmax(1))  # type: ignore[attr-defined]
        int(batch.current_player[0])  # it waits for the device
        return STEPS * env.games

    return work


def _learning(device: str) -> Work:
    solver = solver_for(pyspiel.load_game("truco"), f"ppo(device={device})")

    def work() -> int:
        before = solver.average_policy().training["steps"]  # type: ignore[attr-defined]
        solver.advance(1)
        return solver.average_policy().training["steps"] - before  # type: ignore[attr-defined]

    return work


def _solving(device: str) -> Work:
    return iterating(pyspiel.load_game("medium_skull_roses"), f"cfr_plus(device={device})")


def _measured_again() -> Outcome:
    import torch

    game = pyspiel.load_game("medium_skull_roses")
    shape = game.information_state_tensor_size(), game.num_distinct_actions()
    weights = torch.randn(shape).to(gpu_named("cuda").name)  # type: ignore[union-attr]

    def linear(tensors: Array, legal: Array) -> Array:
        return torch.where(legal, tensors @ weights, -torch.inf).softmax(dim=1)

    policy = skull_spiel.TensorPolicy(game, linear, "information_state", device="cuda")
    _, second = (
        timed(lambda: skull_spiel.exploitability(game, policy), time.perf_counter) for _ in range(2)
    )
    return Outcome(f"{second:.2f} s, target 1 s", second, second < 1, is_cost=True)
