"""PPO in self-play, as a solver."""

from collections.abc import Iterator

import numpy as np
import pyspiel
import torch

from skull_spiel.algorithms.game_access import compiled_game, limits
from skull_spiel.algorithms.learning.device_rollouts import playground_for
from skull_spiel.algorithms.learning.earlier import EarlierVersions, Scorekeeper
from skull_spiel.algorithms.learning.options import Options, require_room
from skull_spiel.algorithms.learning.ppo import Ppo
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.network import NetworkPolicy
from skull_spiel.algorithms.policies.seating import Seating
from skull_spiel.algorithms.runtime import batches
from skull_spiel.algorithms.solvers.solver import Schedule, Solver
from skull_spiel.algorithms.storage import files
from skull_spiel.algorithms.trees.building import can_walk
from skull_spiel.algorithms.trees.size import histories_within
from skull_spiel.games.core.contract import Array
from skull_spiel.system.interrupts import interrupt_deferred

_STREAMS = ("chance", "players")


class SelfPlay(Solver):
    schedule = Schedule(
        mark_growth=1.5, first_proof=150, default_seconds=120.0, default_target_share=None
    )

    def __init__(
        self,
        game: pyspiel.Game,
        options: Options,
        seed: int,
        most_bytes: int,
        start: BatchedPolicy | None,
    ) -> None:
        super().__init__(game)
        self._options, self._seed = options, seed
        engine = compiled_game.engine_of(game)
        require_room(engine, options, most_bytes)
        self._earlier = EarlierVersions(game, options.view, seed)
        # In a share of the games it has only one seat, against an earlier version of itself.
        games, seats = np.arange(options.games)[:, None], np.arange(game.num_players())
        sides = (games % len(seats) == seats) | (games >= options.earlier * options.games)
        playground = playground_for(
            game, options, seed, self._earlier, sides, lambda: self._earlier.playing
        )
        self._ppo = Ppo(playground, options, seed, start)
        self._batch = self._ppo.playground.batch
        self.can_measure = can_walk(game)
        if not histories_within(game, limits.SMALL):  # each point takes seconds
            self.schedule = self.schedule._replace(first_mark=5, mark_growth=4)
        self._keeper = Scorekeeper(self.average_policy(), options.games, seed)
        self.scores, self._keeps_scores = self._keeper.scores, False

    def aim_at(self, target: float | None, is_measured: bool) -> None:
        self._keeps_scores = not is_measured

    @property
    def iterations(self) -> int:
        return self._ppo.iterations

    def advance(self, most: int) -> None:
        ppo = self._ppo
        with interrupt_deferred():
            if self._options.earlier:
                self._earlier.begin(ppo.iterations, ppo.actor.layers(), ppo.playground.seating)
            ppo.iterate()
            if self._keeps_scores and ppo.iterations.bit_count() == 1:
                self._keeper.add(ppo.iterations, self.average_policy())

    def average_policy(self) -> NetworkPolicy:
        options = self._options
        steps = self.iterations * options.games * options.steps
        training = {"options": options._asdict(), "seed": self._seed, "steps": steps}
        layers, seating = self._ppo.average.layers(), self._ppo.playground.seating
        return NetworkPolicy(self.game, layers, options.view, training, seating)

    def arrays(self) -> dict[str, Array]:
        self._ppo.playground.fetch()
        batch, statuses = self._batch, self._batch.games.statuses
        return {
            "iterations": np.array([self.iterations], np.int64),
            "histories": np.concatenate([batch.history(row) for row in batch.rows]),
            "moves": statuses["moves"].copy(),
            **self._ppo.playground.seating.arrays(),
            **self._earlier.arrays(),
            **self._keeper.arrays(),
            **{name: statuses[name]["state"].copy() for name in _STREAMS},
            **{name: tensor.detach().cpu().numpy() for name, tensor in self._tensors()},
        }

    def restore(self, saved: files.Saved) -> None:
        batch = self._batch
        self._ppo.iterations = saved.count("iterations")
        self._ppo.playground.seating = Seating.read(saved, batch.engine.definition)
        if self._options.earlier:
            self._earlier.restore(saved, self.iterations, self._ppo.actor.layers())
        ends = np.cumsum(saved.array("moves", np.int64, batch.rows.shape))
        histories = np.split(saved.array("histories", np.int32), ends[:-1])
        # The compiled rules trust their caller, and OpenSpiel's states do not.
        states = (batches.state_after(self.game, each) for each in histories)
        saved.require(all(state.is_player_node() for state in states), "a game awaits no player")
        batch.restore(histories)
        batch.set_streams(*(saved.array(name, np.uint64, batch.rows.shape) for name in _STREAMS))
        self._ppo.playground.send()
        for name, tensor in self._tensors():
            values = saved.array(name, np.float32, tuple(tensor.shape))
            tensor.detach().copy_(torch.from_numpy(values.copy()))
        self._keeper.restore(saved, self.average_policy())

    def _tensors(self) -> Iterator[tuple[str, torch.Tensor]]:
        """The networks' weights, and Adam's state for each."""
        for name, weights in self._ppo.networks.named_parameters():
            yield name, weights
            for part, tensor in self._ppo.optimiser.state.get(weights, {}).items():
                yield f"{name}.{part}", tensor.view(-1)
