"""Sampled figures with 95% intervals, gathered in constant memory.

However alike the samples are, a rare extreme may have been missed. So each end of an interval is
found after adding one unseen sample at that extreme: it is a quantile of the mean under random
(Dirichlet) weights, as in Gaffke (2005), taken from the beta distribution with the same mean and
variance. For samples of 0 and 1 this is Clopper and Pearson's interval, and for large samples it
nears Student's.

A tally given arrays with further axes keeps a separate sample for each, as simulations need.
"""

import math
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from skull_spiel.algorithms.reporting.results import Printable, pickled_by_name
from skull_spiel.games.core.contract import Array

# One number, or an array with one for each sample.
Figure: TypeAlias = float | Array

Z_95 = 1.959963984540054
_TAIL = 0.025


@pickled_by_name
@dataclass(frozen=True, repr=False)
class Estimate(Printable):
    """A sampled or proven figure. A format, as in `f"{estimate:.1%}"`, applies to all three.

    Attributes:
        mean: The figure, or NaN if there was nothing to measure.
        low: The low end of its 95% interval, or its proven lower bound.
        high: The high end.
    """

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        if math.isnan(self.mean):
            return "n/a"
        width = self.high - self.low
        if width == 0 and self.mean != round(self.mean, 3):
            return format(self, "z.6g")
        digits = min(max(2 - math.ceil(math.log10(width)), 0), 9) if 0 < width < math.inf else 3
        return format(self, f"z.{digits}f")

    def __format__(self, spec: str) -> str:
        if not spec or math.isnan(self.mean):
            return str(self)
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def __float__(self) -> float:
        return self.mean


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def share_of(successes: float, trials: float) -> Estimate:
    """Clopper and Pearson's interval, for independent trials."""
    return Tally(trials, successes, successes).estimate_within(0, 1)


@dataclass
class Tally:
    """The mean of independent samples."""

    count: float = 0
    total: float = 0.0
    squares: float = 0.0
    largest: float = 0.0

    def add(self, value: float) -> None:
        self.add_many(np.array([value]))

    def add_many(self, values: Array) -> None:
        values = np.asarray(values, float)
        self.count += len(values)
        self.total += values.sum(axis=0)
        self.squares += (values * values).sum(axis=0)
        self.largest = np.maximum(self.largest, values.max(axis=0, initial=0))

    def add_sums(self, count: float, total: float, squares: float) -> None:
        self.count, self.total = self.count + count, self.total + total
        self.squares += squares

    def standard_error(self) -> float:
        if self.count < 2:
            return math.inf
        spread = max(0.0, self.squares - self.total**2 / self.count) / (self.count - 1)
        return math.sqrt(spread / self.count)

    def estimate(self) -> Estimate:
        """Student's interval, which is sound only for samples that are nearly normal."""
        from scipy.special import stdtrit

        if not self.count:
            return UNKNOWN
        mean, degrees = float(self.total / self.count), self.count - 1
        margin = float(stdtrit(degrees, 1 - _TAIL)) * self.standard_error() if degrees else math.inf
        return Estimate(mean, mean - margin, mean + margin)

    def estimate_within(self, low: float, high: float) -> Estimate:
        """For samples known to lie in a range."""
        return self._over_ones().estimate_within(low, high)

    def estimate_positive(self, limit: float = math.inf) -> Estimate:
        """For samples that are never negative, and whose limit may be far off or unknown."""
        return self._over_ones().estimate(limit)

    def _over_ones(self) -> "RatioTally":
        return RatioTally(
            self, Tally(self.count, self.count, self.count, 1), self.total, self.count
        )


@dataclass
class RatioTally:
    """A total over a total, such as wins over decided games, from independent groups."""

    tops: Tally = field(default_factory=Tally)
    bottoms: Tally = field(default_factory=Tally)
    products: float = 0.0
    # Those that add something to either total.
    groups: float = 0

    def add(self, top: float, bottom: float) -> None:
        self.add_many(np.array([top]), np.array([bottom]))

    def add_many(self, tops: Array, bottoms: Array) -> None:
        self.tops.add_many(tops)
        self.bottoms.add_many(bottoms)
        self.products += np.multiply(tops, bottoms, dtype=float).sum(axis=0)
        self.groups += np.logical_or(tops, bottoms).sum(axis=0)

    def proportion(self, most_trials: float = 0) -> Estimate:
        """For counts of successes and trials. Give the most trials in a group, if it is known."""
        return self.estimate_within(0, 1, most_trials)

    def estimate_within(self, low: float, high: float, largest_bottom: float = 0) -> Estimate:
        """For groups whose own ratios are known to lie in a range."""
        size = np.maximum(largest_bottom, self.bottoms.largest)
        return self._between(low, high, size, size)

    @np.errstate(all="ignore")
    def estimate(self, limit: float = math.inf) -> Estimate:
        """For tops that are never negative.

        Where a group's ratio has no nearer `limit`, the unseen group's top is taken to be the
        mean one plus the largest one seen, and at least 1. Few groups say little about the
        largest, so it is stretched as Student's interval stretches a variance.
        """
        from scipy.special import stdtrit

        stretch = (stdtrit(np.maximum(self.groups - 1, 1), _TAIL) / Z_95) ** 2
        mean_top, size = (np.divide(each.total, self.groups) for each in (self.tops, self.bottoms))
        top = np.maximum(mean_top + stretch * self.tops.largest, 1)
        # A game's declared limit is not always true.
        high = np.minimum(top / size, np.maximum(limit, self.tops.largest / size))
        return self._between(0, high, self.bottoms.largest, size)

    @np.errstate(all="ignore")
    def _between(self, low: Figure, high: Figure, low_size: Figure, high_size: Figure) -> Estimate:
        """The ends, each after adding an unseen group of that size at its extreme."""
        from scipy.special import betaincinv

        mean = np.divide(self.tops.total, self.bottoms.total)
        mean = np.where(self.bottoms.total > 0, mean, np.nan)
        ends = []
        for extreme, size, level in (low, low_size, _TAIL), (high, high_size, 1 - _TAIL):
            bottom = self.bottoms.total + size
            ratio = np.divide(self.tops.total + extreme * size, bottom)
            residuals = (
                self.tops.squares - 2 * ratio * self.products + ratio**2 * self.bottoms.squares
            )
            residuals = np.maximum(residuals, 0) + (size * (extreme - ratio)) ** 2
            variance = residuals / bottom**2 * (self.groups + 1) / (self.groups + 2)
            # The beta distribution on the range that has this mean and variance.
            place = (ratio - low) / (high - low)
            weight = np.maximum((ratio - low) * (high - ratio) / variance - 1, 1)
            end = low + (high - low) * betaincinv(place * weight, (1 - place) * weight, level)
            # It has no spread where all samples lie at the extreme.
            ends.append(np.where(np.isfinite(end), end, extreme))
        figures: Any = mean, np.minimum(ends[0], mean), np.maximum(ends[1], mean)
        return Estimate(*(figure if figure.ndim else float(figure) for figure in figures))
