"""A `GameBatch` whose games are played on a device. A seed gives the same games as on the CPU."""

import numpy as np
import pyspiel
import torch
from torch import Tensor

from skull_spiel.algorithms.gpu import batch_kernels as kernels
from skull_spiel.algorithms.gpu.batch_kernels import FAILED, ILLEGAL, SOUND, Held, Step
from skull_spiel.algorithms.gpu.device import Device, Work, most_marks
from skull_spiel.algorithms.runtime.batch_kernels import NO_MOVE, Games
from skull_spiel.algorithms.runtime.batches import (
    INFORMATION_STATE,
    POSITION,
    GameBatch,
    bytes_a_game,
    illegal_action,
    most_ones,
    state_after,
    view_size,
)
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.jit.failures import RulesError


def bytes_on_device(engine: Engine, view: str | None, copies: int) -> int:
    """For each game, with so many float32 copies of its tensor."""
    seen = copies * view_size(engine, view) + _room_for_ones(engine, view) if view else 0
    return bytes_a_game(engine) + np.dtype(np.float32).itemsize * seen


def _room_for_ones(engine: Engine, view: str) -> int:
    return most_ones(engine, view) - most_ones(engine, POSITION) + most_marks(engine) + 1


class DeviceBatch:
    """Its methods are `GameBatch`'s, with tensors. `send` and `fetch` copy all the games."""

    def __init__(self, device: Device, host: GameBatch, game: pyspiel.Game) -> None:
        self.device, self.engine, self._host, self._game = device, host.engine, host, game
        self.rows = device.tensor(host.rows)
        self._tables = device.tensor(np.frombuffer(host.engine.definition.tables, np.uint8))
        # All but the records and the flag.
        arrays = {name: getattr(host.games, name) for name in Games._fields[1:-1]}
        self._tensors = {
            name: device.zeros(each.shape, each.dtype.name) for name, each in arrays.items()
        }
        games = host.games._replace(statuses=device.records(host.statuses), **self._tensors)
        self.faults = device.zeros(len(host.rows), "int64")
        self.held = Held(
            device.records(device.engine_record(host.engine, self._tables)),
            device.records(np.zeros(1, np.uint64)),
            games,
            self.faults,
        )

    to_act = property(lambda self: self.held.games.positions[:, 0])
    legal = property(lambda self: self.held.games.legal)
    returns = property(lambda self: self.held.games.returns)

    def send(self, games_too: bool = True) -> None:
        """The host's games, or only its random numbers."""
        self.device.fill(self.held.games.statuses, self._host.statuses)
        for name, own in self._tensors.items() if games_too else ():
            own.copy_(torch.from_numpy(getattr(self._host.games, name)))

    def fetch(self) -> None:
        self._host.statuses[:] = self.device.fetch(self.held.games.statuses)
        for name, own in self._tensors.items():
            torch.from_numpy(getattr(self._host.games, name)).copy_(own)

    def history(self, row: int) -> Array:
        moves = self.device.fetch(self.held.games.statuses)["moves"][row]
        return self._tensors["histories"][row, :moves].cpu().numpy()

    def bind(self, body: object, count: int, *arguments: object) -> Work:
        return self.device.bind(body, self.engine, count, self.held, *arguments)  # type: ignore[arg-type]

    def start(self, rows: Tensor) -> None:
        self.play(rows, torch.full_like(rows, NO_MOVE), is_new=True)

    def play(self, rows: Tensor, actions: Tensor, is_new: bool = False) -> None:
        self.bind(kernels.play, len(rows), rows, actions, is_new)()
        self.require_sound()

    def draw(self, rows: Tensor, probabilities: Tensor) -> Tensor:
        actions, chances = torch.empty_like(rows), probabilities.detach().float().contiguous()
        self.bind(kernels.choose, len(rows), rows, chances, actions)()
        if (actions == NO_MOVE).any():
            raise ValueError("a network's probabilities are not numbers: its training has diverged")
        return actions

    def observe(self, rows: Tensor, view: str, players: Tensor) -> Tensor:
        """As bytes. No game may be in `rows` twice."""
        tensors = self.device.zeros((len(rows), view_size(self.engine, view)), "uint8")
        self.observer(rows, view, players.contiguous(), tensors)()
        return tensors

    def observer(self, rows: Tensor, view: str, players: Tensor, tensors: Tensor) -> Work:
        ones = self.device.zeros((len(rows), _room_for_ones(self.engine, view)), "int32")
        words = view != POSITION, view == INFORMATION_STATE
        return self.bind(kernels.observe, len(rows), rows, players, words, ones, tensors)

    def require_sound(self) -> None:
        """The CPU can say what went wrong, so the game's next steps are tried there."""
        for row in (self.faults == FAILED).nonzero()[:1, 0].tolist():
            state = state_after(self._game, self.history(row))
            for each in state, *map(state.child, state.legal_actions()):
                each.information_state_tensor(0)
            raise RulesError(
                f"The game's rules failed on the GPU, or passed a limit, after {state.history()}"
            )


class DeviceEnv:
    """`VectorEnv`'s steps. Nothing waits for the device, so a fault is heard of a little later."""

    def __init__(self, batch: DeviceBatch, view: str | None) -> None:
        self.batch, device, games = batch, batch.device, len(batch.rows)
        self._step = step = Step(
            device.zeros(games, "int64"),
            device.zeros(games, "int64"),
            device.zeros((games, batch.engine.definition.players), "float32"),
            device.zeros(games, "bool"),
            device.zeros(1, "int64"),
        )
        self._players, self._heard = device.zeros(games, "int64"), device.beside(step.worst)
        self._tensors = device.zeros(
            (games, view_size(batch.engine, view) if view else 0), "float32"
        )
        observe = batch.observer(batch.rows, view, self._players, self._tensors) if view else None
        check = batch.bind(kernels.check, games, step)
        move, self._deal = (
            batch.bind(kernels.step_or_restart, games, step, each) for each in (False, True)
        )

        def look() -> None:
            self._players.copy_(batch.to_act)
            if observe:
                self._tensors.zero_()
                observe()
            self._note_faults()
            self._heard.copy_(step.worst, non_blocking=True)

        def advance() -> None:
            check()
            self._note_faults()
            move()
            look()

        self._look, self._advance = look, device.as_graph(advance)

    def _note_faults(self) -> None:
        torch.amax(self.batch.faults, 0, keepdim=True, out=self._step.worst)

    def reset(self) -> tuple[Tensor, ...]:
        self._deal()
        self._look()
        self.require_sound()
        return self._copies()

    def step(self, actions: object) -> tuple[Tensor, ...]:
        if self._heard.item() != SOUND:
            self.require_sound()
        is_foreign = hasattr(actions, "__dlpack__") and not isinstance(actions, Tensor | np.ndarray)
        given = torch.from_dlpack(actions) if is_foreign else torch.as_tensor(actions)
        shape = self._step.actions.shape
        if given.shape != shape or given.is_floating_point() or given.dtype == torch.bool:
            raise ValueError(
                f"step takes one whole action id for each game, which is the shape {tuple(shape)}; "
                f"not {given.dtype} values of the shape {tuple(given.shape)}"
            )
        self._step.actions.copy_(given)
        self._advance()
        return self._copies()

    def _copies(self) -> tuple[Tensor, ...]:
        """A `Batch`'s fields."""
        fields = (
            self._players,
            self._tensors,
            self.batch.legal,
            self._step.rewards,
            self._step.terminated,
        )
        return tuple(each.clone() for each in fields)

    def require_sound(self) -> None:
        """It waits for the device. After an illegal action, the games go on from before it."""
        faults = self.batch.faults
        try:
            self.batch.require_sound()
            for row in (faults == ILLEGAL).nonzero()[:1, 0].tolist():
                legal = self.batch.legal[row].cpu().numpy()
                raise illegal_action(self._step.refused[row].item(), row, legal)
        finally:
            for marks in faults, self._step.worst, self._heard:
                marks.zero_()
