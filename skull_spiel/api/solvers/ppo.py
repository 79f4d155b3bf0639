"""The solver `ppo`. PyTorch is imported only when it is called."""

from collections.abc import Iterator
from typing import Any

import pyspiel

from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.learning.options import Options
from skull_spiel.algorithms.policies.network import NetworkPolicy
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.api.saved_policies import load_for
from skull_spiel.system import memory
from skull_spiel.system.interrupts import interrupt_deferred

# In a small game the aim is an equilibrium, which needs a perfect memory and steady steps. In a
# large one it is strong play, soon.
DEFAULTS_IF_SMALL_AND_IF_LARGE: dict[str, tuple[object, object]] = {
    "view": ("information_state", "position"),
    "entropy": (0.2, 0.05),
    "barrier": (0.3, 0.0),
    "magnet": (0.5, 0.0),
    "learning_rate": (0.004, 0.005),
    "decay": (50, 100),
    "gae_lambda": (0.9, 0.8),
}
WIDTH, DEPTH = 128, 2


def ppo(
    game: pyspiel.Game,
    seed: int,
    width: int = WIDTH,
    depth: int = DEPTH,
    entropy: float | None = None,
    barrier: float | None = None,
    magnet: float | None = None,
    view: str | None = None,
    learning_rate: float | None = None,
    decay: int | None = None,
    gae_lambda: float | None = None,
    games: int = 1024,
    steps: int = 16,
    epochs: int = 1,
    device: str = "cpu",
    memory_mb: float | None = None,
    earlier: float = 0.0,
    threads: int = 1,
    start: str = "",
) -> Solver:
    """Trains a network by self-play, with proximal policy optimisation. It needs PyTorch."""
    given = locals()
    compiled_game.parameters_of(game)
    policy = load_for(game, start) if start else None
    if isinstance(policy, NetworkPolicy) and (width, depth, view) == (WIDTH, DEPTH, None):
        given |= policy.shape
    is_large = histories_within(game, limits.SMALL) is None
    values: Iterator[Any] = (
        DEFAULTS_IF_SMALL_AND_IF_LARGE[name][is_large] if given[name] is None else given[name]
        for name in Options._fields
    )
    options = Options(*values).checked()
    with interrupt_deferred():
        from skull_spiel.algorithms.learning.self_play import SelfPlay

    return SelfPlay(game, options, seed, memory.budget(memory_mb), policy)
