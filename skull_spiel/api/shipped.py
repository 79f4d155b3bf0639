"""The solvers by name, `register_solver`, and what each game declares about solving it."""

from collections.abc import Callable

import pyspiel

from skull_spiel.algorithms.arguments.registry import Registry
from skull_spiel.algorithms.evaluation.certifiers import Certifier
from skull_spiel.algorithms.per_game import Solvable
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


def solvable(game: pyspiel.Game) -> Solvable | None:
    return next(filter(None, (each.solvable(game) for each in PER_GAME)), None)


def register_solver(name: str, factory: Callable[..., object]) -> None:
    """Adds a solver that specs can name, in `solve`, in its checkpoints and in the command.

    A solver is anything with OpenSpiel's `evaluate_and_update_policy()` and `average_policy()`.
    These further members are all optional:

    - `arrays()` and `restore(saved)` give it checkpoints. The first returns its whole state as a
      dict of NumPy arrays, and the second finds each again as `saved[name]`.
    - `bounds()` returns proven bounds on the game's value for player 0, the lower one first.
    - `measure()` returns each player's value and the exploitability, in place of our walk of the
      tree. `can_measure = False` turns measuring off.
    - `current_policy()` returns the latest iterate, for `make_solver` and callbacks.
    - `is_deterministic = True`, on the factory, says that it ignores its seed, so that
      `experiment` runs it only once.
    - `is_finished`, once true, ends the run.
    - `is_full`, once true, stops the run by `memory`. A solver without it is stopped when the
      process has grown by `memory_mb`.
    - `advance(most)`, with the count `iterations`, is called in place of
      `evaluate_and_update_policy()`. It works for a moment, on `most` iterations at most. If it
      returns inside one, `is_between_iterations` must be false.
    - `time_limit` is set to the run's `seconds`, for a solver that must watch the clock itself.
    - `first_mark` and `mark_growth` place the points of the curve: after that many iterations, and
      then each time that they have grown by that factor.
    - `default_seconds` and `default_target_share`, a share of the payoff range, are its limits
      where the caller sets none.

    Args:
        name: Letters, digits and `_`. A name that ships with skull_spiel is refused. One of your
            own may be registered again.
        factory: A function or class `(game, seed, ...)` that makes a solver. Each further
            parameter needs a default, and is an option of the spec, of its default's type. Options
            named `memory_mb` and `key` also receive the arguments of `solve` with those names. A
            checkpoint may be resumed with another `memory_mb`, `device` or `threads`.
    """
    SOLVERS.register(name, factory)
