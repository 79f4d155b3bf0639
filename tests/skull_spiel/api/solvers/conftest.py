import pytest

from skull_spiel.api.shipped import SOLVERS


@pytest.fixture
def forget_solvers():
    shipped = set(SOLVERS)
    yield
    for name in SOLVERS.keys() - shipped:
        del SOLVERS[name]
