"""Ctrl-C is safe while compiling, and can always stop the program."""

import signal
import time
from pathlib import Path

import pyspiel
import pytest

import skull_spiel
from skull_spiel.api.shipped import SOLVERS
from skull_spiel.games.core import compiled
from skull_spiel.system import stopping
from tests.support import run_code


def press(point):
    signal.raise_signal(signal.SIGINT)


def test_a_second_ctrl_c_ends_a_loop_of_calls(monkeypatch):
    with pytest.warns(RuntimeWarning, match="The program goes on"):
        assert skull_spiel.solve("kuhn_poker", callback=press).stopped_by == "interrupt"
    with pytest.raises(KeyboardInterrupt):
        skull_spiel.solve("kuhn_poker", callback=press)
    monkeypatch.setattr(stopping, "INSIST_SECONDS", 0)
    for _ in range(2):
        with pytest.warns(RuntimeWarning, match="The program goes on"):
            skull_spiel.solve("kuhn_poker", callback=press)


def test_ctrl_c_inside_llvm_waits_for_it():
    code = """
    import gc, signal, sys
    from skull_spiel.games.core import compiled
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def watch(frame, event, argument):
        if event == "return" and frame.f_back and frame.f_back.f_code.co_name == "link_modules":
            if getattr(getattr(frame.f_locals.get("self"), "_cfn", None), "__name__", "") == NAME:
                sys.setprofile(None)
                signal.raise_signal(signal.SIGINT)

    NAME = "LLVMPY_LinkModules"
    inner = compiled(lambda number: number + 1)
    outer = compiled(lambda number: 2 * inner(number))
    sys.setprofile(watch)
    try:
        outer(1)
    except KeyboardInterrupt:
        gc.collect()
        print("stopped", outer(1))
    """
    assert run_code(code, SKULL_SPIEL_CACHE=str(Path.cwd())).stdout == "stopped 4\n"


def test_compiling_is_not_on_a_solvers_clock(monkeypatch):
    class Compiles(pyspiel.CFRSolver):
        def evaluate_and_update_policy(self, opaque=iter(())):  # noqa: B008
            began = time.perf_counter()
            compiled(lambda number, opaque=opaque: number + 1)(1, 0)
            spent.append(time.perf_counter() - began)

    spent = []
    monkeypatch.setitem(SOLVERS, "compiles", lambda game, seed: Compiles(game))
    assert skull_spiel.solve("kuhn_poker", "compiles", iterations=5).seconds < sum(spent) / 2
