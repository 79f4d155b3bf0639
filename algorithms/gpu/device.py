"""A CUDA device: PyTorch holds its arrays, and Numba compiles its kernels.

A kernel is a compiled function of an index and some arrays. The tests run the same functions on
the CPU, with a subclass that replaces the methods here.
"""

import functools
import importlib.util
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from skull_spiel.algorithms.arguments.checks import install_command
from skull_spiel.algorithms.gpu.tensors import DeviceTensors
from skull_spiel.games.core import options, tensors
from skull_spiel.games.core.contract import Array, record_type
from skull_spiel.games.core.engine import ENGINE, Engine
from skull_spiel.games.jit.cuda import CHANCE_RULE, Function, Transplant, cuda

THREADS_A_BLOCK = 64
# An array of records on the device, which only kernels and `fetch` read.
Records: TypeAlias = Tensor
Work: TypeAlias = Callable[[], object]


class Device:
    name = "cuda"

    def __init__(self) -> None:
        if not torch.cuda.is_available():
            raise ValueError(
                "PyTorch finds no CUDA GPU here. Leave out device, or use a machine that has one "
                "and a PyTorch that was built for CUDA"
            )
        if not importlib.util.find_spec("numba_cuda"):
            raise ValueError(f"device=cuda needs numba-cuda: {install_command('gpu')}")

    def require_room(self, needed: float, what: str, cure: str) -> None:
        if needed > (free := self.free_bytes()):
            raise ValueError(
                f"{what} would take {needed / 1e9:,.1f} GB of the GPU's memory, and "
                f"{free / 1e9:,.1f} GB is free. {cure}"
            )

    def free_bytes(self) -> float:
        unused = torch.cuda.memory_reserved() - torch.cuda.memory_allocated()
        return torch.cuda.mem_get_info()[0] + unused

    def tensor(self, array: Array) -> Tensor:
        """A copy."""
        return torch.tensor(array, device=self.name)

    def sparse(self, tensors: csr_array) -> DeviceTensors:
        counts = np.diff(tensors.indptr)
        is_set = np.arange(counts.max(initial=0)) < counts[:, None]
        places = np.zeros(is_set.shape, np.int32)
        entries = np.zeros(is_set.shape, bool if (tensors.data == 1).all() else np.float32)
        places[is_set], entries[is_set] = tensors.indices, tensors.data
        return DeviceTensors(self.tensor(places), self.tensor(entries), tensors.shape[1])

    def zeros(self, shape: int | tuple[int, ...], kind: str = "float64") -> Tensor:
        return torch.zeros(shape, dtype=getattr(torch, kind), device=self.name)

    def beside(self, tensor: Tensor) -> Tensor:
        """Room on the host, to which the tensor can be copied without waiting."""
        return torch.zeros_like(tensor, device="cpu").pin_memory()

    def records(self, array: Array) -> Records:
        return cuda().to_device(array)

    def fetch(self, records: Records) -> Array:
        torch.cuda.synchronize()
        return records.copy_to_host()

    def fill(self, records: Records, array: Array) -> None:
        torch.cuda.synchronize()
        records.copy_to_device(array)

    def engine_record(self, engine: Engine, tables: Tensor) -> Array:
        """The engine's record, as kernels read it, in an array."""
        record = np.frombuffer(engine.record.tobytes(), ENGINE).copy()
        for name in vars(engine.definition.rules).keys() & {*(ENGINE.names or ())}:
            record[name] = name == CHANCE_RULE
        record["tables"] = tables.data_ptr()
        return record

    def bind(self, body: Function, engine: Engine | None, count: int, *arguments: object) -> Work:
        """What calls `body(index, *arguments)` for each index below `count`, all at once."""
        if not count:
            return lambda: None
        kernel = kernel_of(body, engine)
        blocks = -(-count // THREADS_A_BLOCK)
        given = self._given(arguments)

        def launch() -> None:
            stream = cuda().external_stream(torch.cuda.current_stream().cuda_stream)
            kernel[blocks, THREADS_A_BLOCK, stream](count, given)  # type: ignore[index]

        return launch

    def _given(self, argument: object) -> object:
        if isinstance(argument, tuple):
            return getattr(argument, "_make", tuple)(map(self._given, argument))
        return self._as_array(argument) if isinstance(argument, Tensor) else argument

    def _as_array(self, tensor: Tensor) -> object:
        return cuda().as_cuda_array(tensor, sync=False)

    def as_graph(self, work: Work) -> Work:
        """Launches take longer than small kernels, so after its first time they are replayed."""
        graph: torch.cuda.CUDAGraph | None = None

        def run() -> None:
            nonlocal graph
            if graph is not None:
                graph.replay()
                return
            work()
            torch.cuda.synchronize()
            with torch.cuda.graph(captured := torch.cuda.CUDAGraph()):
                work()
            graph = captured

        return run


def most_marks(engine: Engine) -> int:
    """The rules may mark a place twice."""
    return int(
        min(2 * (engine.definition.max_marks or engine.record.pieces_size), tensors.MAX_ONES)
    )


def transplant_for(engine: Engine, kind: type[Transplant] = Transplant) -> Transplant:
    """The CPU's records take 32 kB a thread, so these have the same fields, sized for the game."""
    definition, marks = engine.definition, most_marks(engine)
    moves = min(
        max(len(definition.action_names), len(definition.chance_names), 1), options.MAX_OPTIONS
    )
    constants = {(options.__name__, "MAX_OPTIONS"): moves, (tensors.__name__, "MAX_ONES"): marks}
    records = {
        options.OPTIONS: record_type(
            count=np.int64, actions=(np.int64, moves), chances=(np.float64, moves)
        ),
        tensors.TENSOR: record_type(offset=np.int64, count=np.int64, ones=(np.int32, marks)),
    }
    return kind(definition.rules, constants, records)


_transplant = functools.lru_cache(maxsize=8)(
    lambda engine: transplant_for(engine) if engine else Transplant()
)


@functools.lru_cache(maxsize=64)
def kernel_of(body: Function, engine: Engine | None) -> Function:
    return _transplant(engine).kernel(body)
