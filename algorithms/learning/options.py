"""The solver `ppo` and its options. PyTorch is imported only when it is called."""

import importlib.util
from typing import Any, NamedTuple

import pyspiel

from skull_spiel.algorithms.runtime.batches import VIEWS
from skull_spiel.algorithms.support import compiled_game, memory
from skull_spiel.algorithms.support.extras import install_command
from skull_spiel.algorithms.support.results import require_positive
from skull_spiel.algorithms.support.specs import read_choice
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import require_range

MAX_WIDTH, MAX_DEPTH, MAX_EPOCHS = 8192, 16, 100
MAX_STEPS_AN_ITERATION = 1 << 20
SMALL_GAME_HISTORIES = 1_000_000
# In a small game the aim is an equilibrium, which needs a perfect memory and steady steps. In a
# large one it is strong play, soon.
DEFAULTS_IF_SMALL_AND_IF_LARGE: dict[str, tuple[Any, Any]] = {
    "view": ("information_state", "position"),
    "entropy": (0.2, 0.05),
    "barrier": (0.3, 0.0),
    "magnet": (0.5, 0.0),
    "learning_rate": (0.004, 0.005),
    "decay": (50, 100),
    "gae_lambda": (0.9, 0.8),
}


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

    def checked(self) -> "Options":
        require_range("width", self.width, 1, MAX_WIDTH)
        require_range("depth", self.depth, 1, MAX_DEPTH)
        require_range("epochs", self.epochs, 1, MAX_EPOCHS)
        require_range("steps", self.steps, 1, MAX_STEPS_AN_ITERATION)
        require_range("games", self.games, 1, MAX_STEPS_AN_ITERATION // self.steps)
        require_positive("learning_rate", self.learning_rate)
        require_positive("decay", self.decay)
        for name in ("entropy", "barrier", "magnet", "earlier", "gae_lambda"):
            value = getattr(self, name)
            if isinstance(value, str) or not 0 <= value <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {value}")
        if not has_torch():
            raise ValueError(f"ppo needs PyTorch: {install_command('learn')}")
        return self._replace(view=read_choice("view", self.view, VIEWS), device=self.device.lower())


def responder_defaults(game: pyspiel.Game, opponent_is_quick: bool) -> Options:
    """A responder's opponent stands still, so it can take larger steps than self-play can."""
    history = compiled_game.engine_of(game).record["history"]
    return Options(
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
        games=1024 if opponent_is_quick else 64,
        steps=16 if opponent_is_quick else 8,
        epochs=1,
        device="cpu",
    )


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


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
) -> Any:
    """Trains a network by self-play, with proximal policy optimisation. It needs PyTorch."""
    given = locals()
    compiled_game.parameters_of(game)
    is_large = histories_within(game, SMALL_GAME_HISTORIES) is None
    values = (
        DEFAULTS_IF_SMALL_AND_IF_LARGE[name][is_large] if given[name] is None else given[name]
        for name in Options._fields
    )
    options = Options(*values).checked()
    from skull_spiel.algorithms.learning.self_play import SelfPlay

    return SelfPlay(game, options, seed, memory.budget(memory_mb))
