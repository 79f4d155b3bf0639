"""The base of all solvers. A user's is wrapped as one: see `foreign.py`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import pyspiel

from skull_spiel.algorithms.evaluation import best_response
from skull_spiel.algorithms.evaluation.best_response import Measurement
from skull_spiel.algorithms.policies.base import AnyPolicy, BatchedPolicy
from skull_spiel.algorithms.policies.rows import Rows
from skull_spiel.algorithms.runtime.abstractions import AnyKey
from skull_spiel.algorithms.storage.files import Saved
from skull_spiel.games.core.contract import Array


class LearningScore(NamedTuple):
    """A policy's mean return in one seat, with an earlier version of itself in the others."""

    iterations: int
    against_start: float
    against_half: float

    def __str__(self) -> str:
        return f"mean return {self.against_start:+.2f} against its start"


class Schedule(NamedTuple):
    """When a run measures a solver, and when it stops by default."""

    # Exploitability is measured after this many iterations, and then each time that they have
    # grown by this factor. Fixed points make a run to a target repeat exactly.
    first_mark: int = 1
    mark_growth: float = 1.25
    # Where only a certifier can measure it: the iterations that take ten times as long as a proof.
    first_proof: int | None = None
    # Where the caller sets no limit, it runs this long, or to this share of the payoff range.
    default_seconds: float | None = 30.0
    default_target_share: float | None = 1e-4
    # The count at which it will be finished, if that is known.
    last_iteration: int | None = None


class Solver(ABC):
    """It works in slices. Its options are the arguments of `__init__` after `game` and `seed`.

    The first line of a subclass's docstring is what `skull-spiel list` shows.
    """

    name: ClassVar[str]
    # Whether it ignores its seed, so that an experiment runs it only once.
    is_deterministic: ClassVar[bool] = False

    schedule = Schedule()
    # Set to the run's `seconds`, for a solver that must watch the clock itself.
    time_limit = math.inf

    # What a sampler's table tells states apart by.
    key: AnyKey | None = None
    can_measure = can_checkpoint = True
    # What shows that it learns, where nothing can measure it.
    scores: Sequence[LearningScore] = ()
    # Set when more iterations would add nothing.
    is_finished = False
    # Whether it has reached `memory_mb`. With None, the run watches the process grow instead.
    is_full: bool | None = None

    def __init__(self, game: pyspiel.Game) -> None:
        self.game, self._iterations, self._is_under_way = game, 0, False

    @property
    def iterations(self) -> int:
        """How many are complete."""
        return self._iterations

    @property
    def is_between_iterations(self) -> bool:
        return not self._is_under_way

    @property
    def has_answer(self) -> bool:
        """Whether its policy so far can play the whole game."""
        return True

    @property
    def note(self) -> str | None:
        """What the reader of its result should know."""
        return None

    def aim_at(self, target: float | None, is_measured: bool) -> None:  # noqa: B027
        """It is told the run's target, and whether it has a curve, after any `restore`."""

    @abstractmethod
    def advance(self, most: int) -> None:
        """Works for a moment, so that Ctrl-C and clocks get their turn, on `most` iterations."""

    def evaluate_and_update_policy(self) -> None:
        """One iteration."""
        before = self.iterations
        while self.iterations == before:
            self.advance(1)
            if self.is_full:
                raise MemoryError(f"the solver reached memory_mb after {before:,} iterations")

    @abstractmethod
    def average_policy(self) -> BatchedPolicy:
        """The answer so far."""

    def first_policy(self) -> BatchedPolicy:
        """Before any iteration, one of the kind that it will give."""
        return self.average_policy()

    def current_policy(self) -> BatchedPolicy | None:
        """The latest iterate, if there is such a thing."""
        return None

    def regrets(self) -> Rows | None:
        return None

    def for_caller(self, policy: BatchedPolicy) -> AnyPolicy:
        """One of its policies, in the form that the caller gets."""
        return policy

    def measure(self) -> Measurement:
        return best_response.measure(*best_response.on_tree(self.average_policy()))

    def bounds(self) -> tuple[float, float] | None:
        """Proven bounds on the game's value for player 0."""
        return None

    def arrays(self) -> dict[str, Array]:
        """Its whole state, for a checkpoint."""
        raise NotImplementedError

    def restore(self, saved: Saved) -> None:
        raise NotImplementedError
