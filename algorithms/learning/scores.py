"""Shows that a network learns, where nothing can measure it: it plays its own earlier versions."""

import numpy as np

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.policies.network import NetworkPolicy, arrays_of
from skull_spiel.algorithms.runtime.batches import GameBatch, in_seats
from skull_spiel.algorithms.solvers.solver import LearningScore
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array

# Keeps these deals apart from the training's.
_SCORING = 4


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
