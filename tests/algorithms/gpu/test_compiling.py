"""The rules' copies for a GPU compile and link for one, and play as they should."""

import functools
from types import SimpleNamespace

import numba
import pytest

import skull_spiel
from tests.algorithms.gpu.test_device import same_batches
from tests.games.every_game import FULL_SIZE
from tests.support import ROOT

pytestmark = pytest.mark.slow
HOPPER = 9, 0


@pytest.fixture
def stand_in(gpu):
    if gpu.name == "cuda":
        pytest.skip("the other tests run these on the GPU itself")
    return gpu


@pytest.fixture
def linked(stand_in, monkeypatch):
    """Every kernel that is bound is also compiled and linked, which needs no driver."""
    pytest.importorskip("numba_cuda", reason="scripts/test --full installs it")
    from cuda.bindings import nvjitlink
    from numba.cuda import compiler, dispatcher
    from numba.cuda.typing.typeof import typeof

    from skull_spiel.algorithms.gpu.device import kernel_of
    from skull_spiel.games.jit.cuda import cuda

    for module in compiler, dispatcher:
        monkeypatch.setattr(
            module, "get_current_device", lambda: SimpleNamespace(compute_capability=HOPPER)
        )
    sizes, bind = {}, stand_in.bind

    def link_and_bind(self, body, engine, count, *arguments):
        if body.__name__ not in sizes:
            signature = typeof(count), typeof(self._given(arguments))
            text = (
                cuda()
                .compile_ptx(kernel_of(body, engine).py_func, signature, cc=HOPPER)[0]
                .encode()
            )
            linker = nvjitlink.create(1, ["-arch=sm_90"])
            nvjitlink.add_data(linker, nvjitlink.InputType.PTX, text, len(text), "kernel")
            nvjitlink.complete(linker)
            sizes[body.__name__] = nvjitlink.get_linked_cubin_size(linker)
        return bind(self, body, engine, count, *arguments)

    monkeypatch.setattr(stand_in, "bind", link_and_bind)
    return sizes


@pytest.mark.parametrize("name", [*FULL_SIZE, "example_kuhn"])
def test_every_games_kernels_link(linked, name):
    if name == "example_kuhn":
        skull_spiel.register_game(ROOT / "docs" / "examples" / "kuhn.py")
    skull_spiel.VectorEnv(name, 2, device="cuda")
    assert linked.keys() == {"observe", "check", "step_or_restart"} and all(linked.values())


def test_the_solvers_kernels_link(linked):
    skull_spiel.solve("tiny_skull_roses", "hs_dcfr(device=cuda)", iterations=1)
    skull_spiel.make_solver(
        "ppo(games=2,steps=2,device=cuda)", "tiny_skull_roses"
    ).evaluate_and_update_policy()
    cfr = {"_count", "_gather", "_learn", "_spread", "_follow", "_maximise"}
    assert linked.keys() == cfr | {"play", "choose", "observe"} and all(linked.values())


@pytest.mark.parametrize("name", FULL_SIZE)
def test_the_copies_with_direct_calls_and_small_records_play_the_same(stand_in, name, monkeypatch):
    from skull_spiel.algorithms.gpu import device
    from skull_spiel.games.jit.cuda import Transplant

    class ForTheCpu(Transplant):
        intrinsic = staticmethod(numba.extending.intrinsic)
        jit = staticmethod(numba.njit(error_model="numpy", boundscheck=True))

    transplant = functools.cache(lambda engine: device.transplant_for(engine, ForTheCpu))
    monkeypatch.setattr(
        stand_in, "compiled", lambda self, body, engine: transplant(engine).copy(body)
    )
    monkeypatch.delattr(stand_in, "engine_record")
    assert same_batches(name, "information_state", 8, 300) > 0
