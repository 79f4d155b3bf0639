"""A response is a batch player that can be trained. `harness.py` lists the kinds."""

from abc import ABC, abstractmethod
from typing import ClassVar

from skull_spiel.algorithms.arguments.specs import read_options
from skull_spiel.algorithms.responses.opponent import Opponent
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.games.core.contract import Array


class Response(ABC):
    # As `response=` names it, and as a result does.
    spec: ClassVar[str]
    name: ClassVar[str]
    # The share of a time limit that goes to its training, or else its trial. The rest is scoring.
    training_share = 0.7
    # A slow one plays one game at a time, on any worker, and has the luck taken out of its score.
    # It learns nothing, so its trial takes the place of training.
    is_slow = False

    def __init__(self, opponent: Opponent, sides: Array, seed: int) -> None:
        """`sides` has a row for each seat or team that responds, with its seats marked."""
        self.opponent, self.sides, self.seed = opponent, sides, seed
        # What its moves have cost, beyond the harness's own work.
        self.work = 0

    @classmethod
    def from_spec(cls, spec: str, opponent: Opponent, sides: Array, seed: int) -> "Response":
        read_options(spec, {})
        return cls(opponent, sides, seed)

    @staticmethod
    @abstractmethod
    def suits(opponent: Opponent) -> bool:
        """Whether it is tried by default."""

    def train(self) -> None:  # noqa: B027
        """Improves it a little, on every side."""

    @abstractmethod
    def __call__(self, batch: AnyBatch, rows: Array) -> Array:
        """An action for each of these games, from what the acting player knows."""
