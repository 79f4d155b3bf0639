"""With `--gpu` these tests run on one. Otherwise the CPU runs the same kernels, one by one."""

import contextlib
import random

import numpy as np
import pytest

from skull_spiel.games.jit.failures import RulesError
from tests.support import NO_TORCH


def stand_in():
    from skull_spiel.algorithms.gpu.device import Device

    class StandIn(Device):
        name = "cpu"

        def __init__(self):
            pass

        def free_bytes(self):
            return 8e9

        def beside(self, tensor):
            return tensor.clone()

        def records(self, array):
            return array.copy()

        def fetch(self, records):
            return records.copy()

        def fill(self, records, array):
            records[:] = array

        def engine_record(self, engine, tables):
            return np.frombuffer(engine.record.tobytes(), engine.record.dtype).copy()

        def _as_array(self, tensor):
            assert tensor.is_contiguous()
            return tensor.numpy()

        def compiled(self, body, engine):
            return body

        def bind(self, body, engine, count, *arguments):
            """As on a GPU, threads run in any order, and an error ends one in silence."""
            run, given = self.compiled(body, engine), self._given(arguments)

            def launch():
                for index in random.Random(0).sample(range(count), count):
                    with contextlib.suppress(RulesError):
                        run(index, *given)

            return launch

        def as_graph(self, work):
            return work

    return StandIn


@pytest.fixture
def gpu(request, monkeypatch):
    """The class of the device that `device="cuda"` gives."""
    pytest.importorskip("torch", reason=NO_TORCH)
    from skull_spiel.algorithms.gpu import device

    if not request.config.getoption("--gpu"):
        monkeypatch.setattr(device, "Device", stand_in())
    return device.Device
