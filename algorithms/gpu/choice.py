"""Reads the option `device`, without importing PyTorch unless it names a GPU."""

import importlib.util
from typing import TYPE_CHECKING

from skull_spiel.algorithms.arguments.checks import install_command
from skull_spiel.algorithms.arguments.specs import read_choice
from skull_spiel.system.interrupts import interrupt_deferred

if TYPE_CHECKING:
    from skull_spiel.algorithms.gpu.device import Device

CPU, CUDA = "cpu", "cuda"


def gpu_named(name: object) -> "Device | None":
    """None for the CPU. It takes PyTorch's devices too."""
    if read_choice("device", str(name).strip().removesuffix(":0"), (CPU, CUDA)) == CPU:
        return None
    if not importlib.util.find_spec("torch"):
        raise ValueError(f"device=cuda needs PyTorch and numba-cuda: {install_command('gpu')}")
    with interrupt_deferred():
        from skull_spiel.algorithms.gpu import device

    return device.Device()
