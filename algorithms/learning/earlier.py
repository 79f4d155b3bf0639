"""Earlier versions of a network, as opponents. They have bad habits for it to learn to punish."""

import numpy as np
import pyspiel

from skull_spiel.algorithms.policies.network import Layer, NetworkPolicy, arrays_of
from skull_spiel.algorithms.policies.seating import Seating
from skull_spiel.algorithms.runtime.batches import AnyBatch
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array

# Keeps these draws apart from the update's.
_CHOOSING = 1


class EarlierVersions:
    """The actor after 0, 1, 2, 4, 8 and so on iterations. One of them plays in each iteration."""

    def __init__(self, game: pyspiel.Game, view: str, seed: int) -> None:
        self._game, self._view, self._seed = game, view, seed
        self._versions: list[list[Layer]] = []
        self._playing: NetworkPolicy | None = None

    def begin(self, iteration: int, actor: list[Layer], seating: Seating) -> None:
        if len(self._versions) <= iteration.bit_length():
            self._versions.append(actor)
        rng = np.random.default_rng([self._seed, iteration, _CHOOSING])
        layers = self._versions[rng.integers(len(self._versions))]
        self._playing = NetworkPolicy(self._game, layers, self._view, {}, seating)

    def __call__(self, batch: AnyBatch, rows: Array) -> Array:
        if self._playing is None:  # an untrained actor plays uniformly
            return batch.draw(rows, batch.uniform(rows))
        return batch.draw(rows, self._playing.for_search()(batch, rows))

    def arrays(self) -> dict[str, Array]:
        named = (arrays_of(layers, f"earlier{n}.") for n, layers in enumerate(self._versions))
        return {name: values for arrays in named for name, values in arrays.items()}

    def restore(self, saved: files.Saved, iterations: int, actor: list[Layer]) -> None:
        count = iterations and (iterations - 1).bit_length() + 1
        self._versions = [[Layer(*map(np.copy, layer)) for layer in actor] for _ in range(count)]
        for name, values in self.arrays().items():
            values[:] = saved.array(name, np.float32, values.shape)
