"""What suits one game. Each folder's `shipped.py` declares, as `SHIPPED`, all that it adds."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import pyspiel

from skull_spiel.algorithms.bots.agent import Agent
from skull_spiel.algorithms.evaluation.certifiers import Certifier
from skull_spiel.algorithms.policies.base import StoredKind
from skull_spiel.algorithms.runtime.abstractions import Function
from skull_spiel.algorithms.solvers.solver import Solver
from skull_spiel.algorithms.statistics.estimates import Estimate


class Solvable(NamedTuple):
    """What there is for a game that is too large to walk, and can be solved all the same."""

    solver: str
    # What `solve` runs by default, unless that would take hours.
    default: str | None
    # If the solution ships: its bot, and proven bounds on player 0's value.
    bot: str | None = None
    value: Callable[[], Estimate] | None = None


class Shipped(NamedTuple):
    bots: tuple[type[Agent], ...] = ()
    solvers: Mapping[str, Callable[..., Solver]] = {}
    certifiers: tuple[Certifier, ...] = ()
    # The kinds of policy that have a file format of their own.
    policies: tuple[StoredKind, ...] = ()
    # Each abstraction, with a test of the games that `solve` uses it on by default.
    abstractions: Mapping[Function, Callable[[pyspiel.Game], bool]] = {}
    solvable: Callable[[pyspiel.Game], Solvable | None] = lambda game: None
