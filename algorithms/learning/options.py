"""The solver `ppo` and its options. PyTorch is imported only when it is called."""

import importlib.util
from typing import Any, NamedTuple

import pyspiel

from skull_spiel.algorithms.runtime.batches import VIEWS
from skull_spiel.algorithms.support import compiled_game, memory
from skull_spiel.algorithms.support.extras import install_command
from skull_spiel.algorithms.support.results import require_positive
from skull_spiel.algorithms.support.specs import read_choice
from skull_spiel.games.core.contract import require_range

MAX_WIDTH, MAX_DEPTH, MAX_EPOCHS = 8192, 16, 100
MAX_STEPS_AN_ITERATION = 1 << 20


class Options(NamedTuple):
    width: int
    depth: int
    entropy: float
    magnet: float
    view: str
    learning_rate: float
    decay: int
    gae_lambda: float
    games: int
    steps: int
    epochs: int
    device: str

    def checked(self) -> "Options":
        require_range("width", self.width, 1, MAX_WIDTH)
        require_range("depth", self.depth, 1, MAX_DEPTH)
        require_range("epochs", self.epochs, 1, MAX_EPOCHS)
        require_range("steps", self.steps, 1, MAX_STEPS_AN_ITERATION)
        require_range("games", self.games, 1, MAX_STEPS_AN_ITERATION // self.steps)
        require_positive("learning_rate", self.learning_rate)
        require_positive("decay", self.decay)
        for name in ("entropy", "magnet", "gae_lambda"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {getattr(self, name)}")
        if not has_torch():
            raise ValueError(f"ppo needs PyTorch: {install_command('learn')}")
        return self._replace(view=read_choice("view", self.view, VIEWS), device=self.device.lower())


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def ppo(
    game: pyspiel.Game,
    seed: int,
    width: int = 128,
    depth: int = 2,
    entropy: float = 0.05,
    magnet: float = 0.0,
    view: str = "position",
    learning_rate: float = 0.005,
    decay: int = 100,
    gae_lambda: float = 0.8,
    games: int = 1024,
    steps: int = 16,
    epochs: int = 1,
    device: str = "cpu",
    memory_mb: float | None = None,
) -> Any:
    """Trains a network by self-play, with proximal policy optimisation. It needs PyTorch."""
    given = locals()
    options = Options(*(given[name] for name in Options._fields)).checked()
    compiled_game.parameters_of(game)
    from skull_spiel.algorithms.learning.self_play import SelfPlay

    return SelfPlay(game, options, seed, memory.budget(memory_mb))
