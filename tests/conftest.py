import math
import signal

import pytest
from hypothesis import settings

import skull_spiel
from skull_spiel.system import stopping

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
# A job in the background starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the slow cases")
    parser.addoption("--gpu", action="store_true", help="run the GPU's tests on a real one")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        slow = [item for item in items if item.get_closest_marker("slow")]
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)


def pytest_runtest_setup(item):
    if item.get_closest_marker("native") and skull_spiel.backend() != "native":
        pytest.skip("too slow for the Python backend")


@pytest.fixture(autouse=True)
def work_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def forget_an_earlier_tests_ctrl_c():
    stopping.latest.warning = -math.inf
