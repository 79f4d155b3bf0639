"""What our solvers share. `register_solver` describes every member that `solve` looks for."""

from abc import ABC, abstractmethod

import pyspiel
from open_spiel.python.policy import Policy

from skull_spiel.algorithms.support.compiled_game import is_ours
from skull_spiel.algorithms.trees.size_estimate import estimate_histories, roughly
from skull_spiel.games.core import registry


class Solver(ABC):
    """A solver that works in slices. Its attributes are also the defaults for any other."""

    # Exploitability is measured after this many iterations, and then each time that they have
    # grown by this factor. Fixed marks make a run to a target repeat exactly.
    first_mark = 1
    mark_growth = 1.25
    # Where the caller sets no limit, it runs this long, or to this share of the payoff range.
    default_seconds: float | None = 30.0
    default_target_share: float | None = 1e-4

    can_measure = True
    # Whether to sample how often self-play meets a state that the policy lacks.
    reports_unvisited = False
    # Set when more iterations would add nothing.
    is_finished = False

    @property
    @abstractmethod
    def iterations(self) -> int:
        """How many are complete."""

    @property
    def is_between_iterations(self) -> bool:
        return True

    @abstractmethod
    def advance(self, most: int) -> None:
        """Works for a moment, so that Ctrl-C and clocks get their turn, on `most` iterations."""

    @abstractmethod
    def average_policy(self) -> Policy:
        """The answer so far."""

    def evaluate_and_update_policy(self) -> None:
        """One iteration."""
        before = self.iterations
        while self.iterations == before:
            self.advance(1)
            if getattr(self, "is_full", False):
                raise MemoryError(f"the solver reached memory_mb after {before:,} iterations")


class TooLargeError(ValueError):
    """A tree cannot be walked."""


def sampler_for(game: pyspiel.Game) -> str:
    return "outcome_mccfr" if is_ours(game) else "openspiel_outcome_mccfr"


def too_large(game: pyspiel.Game, method: str, limit: int, instead: str) -> TooLargeError:
    """The refusal of a tree with more than `limit` histories."""
    estimate = estimate_histories(game)
    size = f"an estimated {roughly(estimate)}" if estimate > limit else "more"
    tiny = f"tiny_{game.get_type().short_name}"
    smaller = f"{tiny}, smaller parameters" if tiny in registry.listings() else "smaller parameters"
    return TooLargeError(
        f"{game} is too large for {method}, which can take {roughly(limit)} histories: "
        f"it has {size}. Use {smaller}, or {instead}."
    )
