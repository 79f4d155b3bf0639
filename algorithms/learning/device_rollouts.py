"""The same games and rollouts as `Playground`'s, kept on a GPU."""

import functools
from collections.abc import Callable

import pyspiel
import torch
from torch import Tensor

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.gpu.batch import DeviceBatch, bytes_on_device
from skull_spiel.algorithms.gpu.choice import CUDA, gpu_named
from skull_spiel.algorithms.gpu.device import Device
from skull_spiel.algorithms.learning.networks import Network
from skull_spiel.algorithms.learning.options import Options
from skull_spiel.algorithms.learning.rollouts import CRITIC_VIEW, Playground, log_policy
from skull_spiel.algorithms.learning.sparse import NO_OUTPUT, Dense
from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.policies.network import NetworkPolicy
from skull_spiel.algorithms.policies.seating import Seating
from skull_spiel.algorithms.runtime.batches import BatchPlayer
from skull_spiel.games.core.contract import Array

# A rollout's bytes are held twice while they are joined, and are then read as float32.
COPIES_A_STEP = 2


def playground_for(
    game: pyspiel.Game,
    options: Options,
    seed: int,
    opponent: BatchPlayer,
    sides: Array,
    policy_now: Callable[[], BatchedPolicy | None] | None,
) -> Playground:
    """`policy_now` gives the opponent's network, or None for uniform play. Others need the CPU."""
    gpu = gpu_named(options.device) if options.device.startswith(CUDA) else None
    if gpu and policy_now:
        return DevicePlayground(gpu, game, options, seed, opponent, sides, policy_now)
    return Playground(engine_of(game), options, seed, opponent, sides)


class Seats:
    """A `Seating` on the device."""

    def __init__(self, batch: DeviceBatch, seating: Seating) -> None:
        self._batch = batch
        arrays = seating.order, seating.inputs.argsort(axis=1), seating.outputs
        # By seat and input, the place that it comes from.
        self.order, self._sources, self._outputs = (
            batch.device.tensor(each).long() for each in arrays
        )

    def view(self, rows: Tensor, view: str, viewers: Tensor) -> Tensor:
        """Counted from the seat that acts."""
        tensors = self._batch.observe(rows, view, viewers)
        sources = self._sources[self._batch.to_act[rows]]
        tensors[:, : sources.shape[1]] = tensors.gather(1, sources)
        return tensors

    def seen(self, rows: Tensor, view: str) -> tuple[Dense, Dense]:
        """The actor's inputs, and by action its output or none."""
        seats = self._batch.to_act[rows]
        outputs = torch.where(self._batch.legal[rows], self._outputs[seats], NO_OUTPUT)
        return Dense(self.view(rows, view, seats)), Dense(outputs.int())


class DevicePlayground(Playground):
    """The first deal is the CPU's, and `send` moves the games."""

    def __init__(
        self,
        gpu: Device,
        game: pyspiel.Game,
        options: Options,
        seed: int,
        opponent: BatchPlayer,
        sides: Array,
        policy_now: Callable[[], BatchedPolicy | None],
    ) -> None:
        engine, views = engine_of(game), [options.view, *[CRITIC_VIEW] * game.num_players()]
        each = sum(bytes_on_device(engine, view, COPIES_A_STEP * options.steps) for view in views)
        gpu.require_room(options.games * each, "ppo", "Lower games or steps.")
        super().__init__(engine, options, seed, opponent, sides)
        self._on_gpu, self._policy_now = DeviceBatch(gpu, self.batch, game), policy_now
        self._games, self._opponent = self._on_gpu, self._reply  # type: ignore[assignment]
        self._is_own, self.device = gpu.tensor(self._is_own), gpu.name
        self._moved = functools.lru_cache(maxsize=1)(self._move)

    def fetch(self) -> None:
        self._on_gpu.fetch()

    def send(self) -> None:
        self._on_gpu.send()
        self._seating = Seats(self._on_gpu, self.seating)

    def _act(self, actor: Network) -> tuple[Dense, Dense, Tensor, Tensor]:
        batch, rows = self._on_gpu, self._on_gpu.rows
        observation, legal = self._seating.seen(rows, self._view)
        logs = log_policy(actor, observation, legal)
        actions = batch.draw(rows, logs.softmax(dim=1))
        batch.play(rows, actions)
        return observation, legal, actions, logs[rows, actions]

    def _seats(self) -> Tensor:
        return self._seating.order[self._on_gpu.to_act]

    def _states(self) -> Dense:
        rows = self._on_gpu.rows
        views = torch.stack(
            [self._seating.view(rows, CRITIC_VIEW, each) for each in self._seats().T], 1
        )
        self._on_gpu.require_sound()
        if self.seating.is_relative():  # what every player sees is kept in the first view alone
            views[:, 1:] -= views.amin(dim=1, keepdim=True)
        return Dense(views.flatten(1))

    def _reply(self, batch: DeviceBatch, rows: Tensor) -> Tensor:
        if not isinstance(policy := self._policy_now(), NetworkPolicy):
            legal = batch.legal[rows]
            return batch.draw(rows, legal / legal.sum(dim=1, keepdim=True))
        network, seats = self._moved(policy)
        return batch.draw(rows, log_policy(network, *seats.seen(rows, policy.view)).softmax(dim=1))

    def _move(self, policy: NetworkPolicy) -> tuple[Network, Seats]:
        sizes = [len(policy.layers[0].weights), *(len(layer.biases) for layer in policy.layers)]
        (network := Network(sizes, torch.Generator())).fill(policy.layers)
        return network.to(self.device), Seats(self._on_gpu, policy.seating)
