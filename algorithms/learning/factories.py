"""The solver `ppo` and the trained responder. PyTorch is imported only when they are called."""

from collections.abc import Iterator
from typing import Any

import pyspiel

from skull_spiel.algorithms.arguments.specs import read_options
from skull_spiel.algorithms.bots.entrants import Entrant
from skull_spiel.algorithms.evaluation.responses.responder import Responder
from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.learning.options import Options
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.algorithms.trees.size import histories_within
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


def ppo(
    game: pyspiel.Game,
    seed: int,
    width: int = 128,
    depth: int = 2,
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
) -> Solver:
    """Trains a network by self-play, with proximal policy optimisation. It needs PyTorch."""
    given = locals()
    compiled_game.parameters_of(game)
    is_large = histories_within(game, limits.SMALL) is None
    values: Iterator[Any] = (
        DEFAULTS_IF_SMALL_AND_IF_LARGE[name][is_large] if given[name] is None else given[name]
        for name in Options._fields
    )
    options = Options(*values).checked()
    with interrupt_deferred():
        from skull_spiel.algorithms.learning.self_play import SelfPlay

    return SelfPlay(game, options, seed, memory.budget(memory_mb))


def trained_responder(opponent: Entrant, spec: str, seed: int) -> Responder:
    """A responder's opponent stands still, so it can take larger steps than self-play can."""
    history = compiled_game.engine_of(opponent.game).record["history"]
    is_quick = opponent.policy is not None and opponent.policy.is_quick
    defaults = Options(
        width=64,
        depth=2,
        entropy=0.3,
        barrier=0.0,
        magnet=0.0,
        earlier=0.0,
        # A memory pays, but not one so long that its words are written in binary.
        view="position" if history["is_binary"] else "information_state",
        learning_rate=0.02,
        decay=10,
        gae_lambda=0.95,
        games=1024 if is_quick else 64,
        steps=16 if is_quick else 8,
        epochs=1,
        device="cpu",
        threads=1,
    )
    # Its opponent is given, so it plays no earlier version of itself.
    offered = {name: value for name, value in defaults._asdict().items() if name != "earlier"}
    options = defaults._replace(**read_options(spec, offered)).checked()
    with interrupt_deferred():
        from skull_spiel.algorithms.learning.responder import TrainedResponse

    return TrainedResponse(opponent, options, seed)
