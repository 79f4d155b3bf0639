"""The options of PPO, which can be checked without PyTorch."""

import importlib.util
from typing import NamedTuple

from skull_spiel.algorithms.arguments import specs
from skull_spiel.algorithms.arguments.checks import install_command, require_positive
from skull_spiel.algorithms.arguments.specs import read_choice
from skull_spiel.algorithms.gpu.choice import CUDA
from skull_spiel.algorithms.runtime import batches
from skull_spiel.algorithms.runtime.batches import VIEWS
from skull_spiel.games.core.contract import require_range
from skull_spiel.games.core.engine import Engine
from skull_spiel.system.cores import MAX_THREADS

MAX_WIDTH, MAX_DEPTH, MAX_EPOCHS = 8192, 16, 100
MAX_STEPS_AN_ITERATION = 1 << 20
GAMES_ON_A_GPU = 16_384
# A weight has a gradient, two moments and an average beside it, and a checkpoint copies them.
BYTES_A_WEIGHT = 10 * 4
# A million iterations keep 21 earlier versions, and a checkpoint copies those too.
EARLIER_BYTES_A_WEIGHT = 21 * 2 * 4


class Options(NamedTuple):
    width: int
    depth: int
    entropy: float
    barrier: float
    magnet: float
    earlier: float
    view: str
    learning_rate: float
    decay: int
    gae_lambda: float
    games: int
    steps: int
    epochs: int
    device: str
    threads: int

    def checked(self) -> "Options":
        require_range("width", self.width, 1, MAX_WIDTH)
        require_range("depth", self.depth, 1, MAX_DEPTH)
        require_range("epochs", self.epochs, 1, MAX_EPOCHS)
        require_range("steps", self.steps, 1, MAX_STEPS_AN_ITERATION)
        require_range("games", self.games, 1, MAX_STEPS_AN_ITERATION // self.steps)
        require_range("threads", self.threads, 1, MAX_THREADS)
        require_positive("learning_rate", self.learning_rate)
        require_positive("decay", self.decay)
        for name in ("entropy", "barrier", "magnet", "earlier", "gae_lambda"):
            value = getattr(self, name)
            if isinstance(value, str) or not 0 <= value <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {value}")
        if not has_torch():
            raise ValueError(f"ppo needs PyTorch: {install_command('learn')}")
        return self._replace(view=read_choice("view", self.view, VIEWS), device=self.device.lower())


def with_gpu_defaults(given: specs.Options) -> specs.Options:
    """They count as given, so that a checkpoint goes on with them on any device."""
    is_on_gpu = str(given.get("device")).lower().startswith(CUDA)
    return {"games": GAMES_ON_A_GPU, **given} if is_on_gpu else given


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def require_room(engine: Engine, options: Options, most_bytes: int) -> None:
    players, actions = engine.definition.players, len(engine.definition.action_names)
    views = [options.view, *["position"] * players]
    inputs = sum(batches.view_size(engine, view) for view in views)
    weights = options.width * (inputs + 2 * options.depth * options.width + actions)
    a_step = 4 * (options.depth * options.width + actions)
    a_game = batches.bytes_a_game(engine) + 4 * sum(batches.most_ones(engine, v) for v in views)
    a_weight = BYTES_A_WEIGHT + (EARLIER_BYTES_A_WEIGHT if options.earlier else 0)
    needed = a_weight * weights + options.games * (a_game + options.steps * a_step)
    if needed > most_bytes:
        raise ValueError(
            f"ppo needs about {needed / 1e6:,.0f} MB with these options, and may take "
            f"{most_bytes / 1e6:,.0f}: lower width, games or steps, or raise memory_mb"
        )
