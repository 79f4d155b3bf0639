"""What `exploitability_lower_bound` needs of a response, and how it picks among several."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from skull_spiel.algorithms.statistics.estimates import Tally

# A response's lead over another differs from seat to seat by about this share of the payoff range.
SEATS_DIFFER_BY = 0.025
# A lead must be this many of the trial's standard errors, as the final interval is that wide too.
CAUTION = 0.5


class Response(Protocol):
    name: str
    # The share of a time limit that goes to `iterate`. The rest is for `score`.
    training_share: float
    # The least and the most that a game scores.
    limits: tuple[float, float]

    def iterate(self) -> None:
        """Improves it a little, in every seat."""

    def trial(self) -> list[Tally]:
        """By seat, the scores of a few games."""

    def score(self, tallies: Mapping[int, Tally]) -> None:
        """Plays fresh games in these seats, more for more iterations, and adds them as it goes."""


def best_by_seat(trials: Sequence[Sequence[Tally]], span: float) -> list[int]:
    """From each response's trial. Where a seat's games are few, the other seats' count too."""
    means = np.array([[each.total / max(each.count, 1) for each in trial] for trial in trials])
    errors = np.array([[min(each.standard_error(), span) for each in trial] for trial in trials])
    counts = np.array([[max(each.count, 1) for each in trial] for trial in trials])
    # A few games may all end alike, so each trial gets one more, as far off as games tend to be.
    errors = np.hypot(errors, np.median(errors * np.sqrt(counts), axis=1).max() / counts)
    leads = means - means[errors.sum(axis=1).argmin()]
    pooled, spread = leads.mean(axis=1, keepdims=True), (SEATS_DIFFER_BY * span) ** 2 or 1
    leads = pooled + (leads - pooled) * spread / (spread + errors**2)
    return (leads - CAUTION * errors / np.sqrt(means.shape[1])).argmax(axis=0).tolist()
