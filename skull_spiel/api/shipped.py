"""The solvers and certifiers that ship, with those that each game declares."""

import pyspiel

from skull_spiel.algorithms.arguments.registry import Registry
from skull_spiel.algorithms.evaluation.certifiers import Certifier
from skull_spiel.algorithms.solvers import averaging, cfr, mccfr, openspiel
from skull_spiel.algorithms.solvers.linear_program import LinearProgram
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.api.per_game import PER_GAME
from skull_spiel.api.solvers.ppo import ppo

_SOLVERS: tuple[type[Solver], ...] = (
    *cfr.SOLVERS,
    *(averaging.MagneticMirrorDescent, averaging.FictitiousPlay, LinearProgram),
    *(mccfr.ExternalMccfr, mccfr.OutcomeMccfr),
    *openspiel.SOLVERS,
)
SOLVERS = Registry[object](
    "algorithm",
    ("game", "seed"),
    {
        **{solver.name: solver for solver in _SOLVERS},
        **{name: solver for game in PER_GAME for name, solver in game.solvers.items()},
        "ppo": ppo,
    },
)
CERTIFIERS = [certifier for game in PER_GAME for certifier in game.certifiers]


def certifier_for(game: pyspiel.Game) -> Certifier | None:
    return next((each for each in CERTIFIERS if each.covers(game)), None)
