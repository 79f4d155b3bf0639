"""A network's earlier versions: opponents with bad habits to punish, and a measure of progress."""

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.network import Layer, NetworkPolicy, arrays_of
from skull_spiel.algorithms.policies.seating import Seating
from skull_spiel.algorithms.runtime.batches import AnyBatch, GameBatch, in_seats
from skull_spiel.algorithms.solvers.solver import LearningScore
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array

# Keeps these draws apart from the update's.
_CHOOSING = 1
# Keeps these deals apart from the training's.
_SCORING = 4


class EarlierVersions:
    """The actor after 0, 1, 2, 4, 8 and so on iterations. One of them plays in each iteration."""

    def __init__(self, game: pyspiel.Game, view: str, seed: int) -> None:
        self._game, self._view, self._seed = game, view, seed
        self._versions: list[list[Layer]] = []
        self.playing: NetworkPolicy | None = None

    def begin(self, iteration: int, actor: list[Layer], seating: Seating) -> None:
        if len(self._versions) <= iteration.bit_length():
            self._versions.append(actor)
        rng = np.random.default_rng([self._seed, iteration, _CHOOSING])
        layers = self._versions[rng.integers(len(self._versions))]
        self.playing = NetworkPolicy(self._game, layers, self._view, {}, seating)

    def __call__(self, batch: AnyBatch, rows: Array) -> Array:
        if self.playing is None:  # an untrained actor plays uniformly
            return batch.draw(rows, batch.uniform(rows))
        return batch.draw(rows, self.playing.for_search()(batch, rows))

    def arrays(self) -> dict[str, Array]:
        named = (arrays_of(layers, f"earlier{n}.") for n, layers in enumerate(self._versions))
        return {name: values for arrays in named for name, values in arrays.items()}

    def restore(self, saved: files.Saved, iterations: int, actor: list[Layer]) -> None:
        count = iterations and (iterations - 1).bit_length() + 1
        self._versions = [[Layer(*map(np.copy, layer)) for layer in actor] for _ in range(count)]
        for name, values in self.arrays().items():
            values[:] = saved.array(name, np.float32, values.shape)


class Scorekeeper:
    """It is shown the network after each power of two of iterations."""

    def __init__(self, start: NetworkPolicy, games: int, seed: int) -> None:
        self.scores: list[LearningScore] = []
        self._half = self._start = start
        self._games, self._seed = max(games, start.game.num_players()), seed

    def add(self, iterations: int, policy: NetworkPolicy) -> None:
        won = (self._mean_return(policy, rival, iterations) for rival in (self._start, self._half))
        self.scores.append(LearningScore(iterations, *won))
        self._half = policy

    def arrays(self) -> dict[str, Array]:
        scores = np.array(self.scores, np.float64).ravel()
        return {"scores": scores, **arrays_of(self._half.layers, "half.")}

    def restore(self, saved: files.Saved, latest: NetworkPolicy) -> None:
        """If the checkpoint has no scores, its network stands in for the one at half."""
        self._half = latest
        if "scores" in saved.names:
            scores = saved.array("scores", np.float64)
            saved.require(len(scores) % len(LearningScore._fields) == 0, "its scores are misshapen")
            rows = scores.reshape(-1, len(LearningScore._fields)).tolist()
            self.scores[:] = [LearningScore(int(count), *won) for count, *won in rows]
            for name, values in arrays_of(latest.layers, "half.").items():
                values[:] = saved.array(name, np.float32, values.shape)

    def _mean_return(self, policy: NetworkPolicy, rival: NetworkPolicy, iterations: int) -> float:
        players = policy.game.num_players()
        batch = GameBatch(
            engine_of(policy.game), self._games // players * players, skips_forced=True
        )
        seats = batch.rows % players

        batch.seed(self._seed, _SCORING, iterations)
        batch.start(batch.rows)
        batch.play_out(
            batch.rows, in_seats(np.eye(players, dtype=bool)[seats], policy.play, rival.play)
        )
        return float(batch.returns[batch.rows, seats].mean())
