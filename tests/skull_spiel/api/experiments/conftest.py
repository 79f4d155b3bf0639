from tests.skull_spiel.api.solvers.conftest import forget_solvers  # noqa: F401
