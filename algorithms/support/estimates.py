"""Sampled figures with 95% intervals, gathered in constant memory."""

import math
from dataclasses import dataclass, field

from skull_spiel.algorithms.support.results import Printable
from skull_spiel.games.core.contract import Array

Z_95 = 1.959963984540054


@dataclass(frozen=True, repr=False)
class Estimate(Printable):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        if math.isnan(self.mean):
            return "n/a"
        width = self.high - self.low
        digits = min(max(2 - math.ceil(math.log10(width)), 0), 9) if 0 < width < math.inf else 3
        return format(self, f".{digits}f")

    def __format__(self, spec: str) -> str:
        if not spec or math.isnan(self.mean):
            return str(self)
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def __float__(self) -> float:
        return self.mean


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


def around(mean: float, standard_error: float, samples: float) -> Estimate:
    """Student's interval. One sample says nothing about the spread."""
    from scipy.special import stdtrit

    margin = float(stdtrit(samples - 1, 0.975)) * standard_error if samples > 1 else math.inf
    return Estimate(mean, mean - margin, mean + margin)


def wilson(share: float, trials: float) -> Estimate:
    """The interval of a proportion (Wilson, 1927), which stays sound near 0 and 1."""
    pull = Z_95**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(
        share, max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))
    )


@dataclass
class Tally:
    """The mean of independent samples."""

    count: float = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, value: float) -> None:
        self.count += 1
        self.total += value
        self.squares += value * value

    def add_many(self, values: Array) -> None:
        self.count += len(values)
        self.total += float(values.sum())
        self.squares += float((values * values).sum())

    def standard_error(self) -> float:
        if self.count < 2:
            return math.inf
        spread = max(0.0, self.squares - self.total**2 / self.count) / (self.count - 1)
        return math.sqrt(spread / self.count)

    def estimate(self) -> Estimate:
        if not self.count:
            return UNKNOWN
        return around(self.total / self.count, self.standard_error(), self.count)

    def estimate_within(self, low: float, high: float) -> Estimate:
        """For samples known to lie in a range.

        However alike they are, a rare extreme may have been missed, so the interval always
        allows for as many of those as a sample of this size misses one time in forty.
        """
        found = self.estimate()
        missed = 1 - 0.025 ** (1 / self.count)
        return Estimate(
            found.mean,
            max(low, min(found.low, found.mean - missed * (found.mean - low))),
            min(high, max(found.high, found.mean + missed * (high - found.mean))),
        )


@dataclass
class RatioTally:
    """A total over a total, such as wins over decided games, from independent groups."""

    tops: Tally = field(default_factory=Tally)
    bottoms: Tally = field(default_factory=Tally)
    products: float = 0.0

    def add(self, top: float, bottom: float) -> None:
        self.tops.add(top)
        self.bottoms.add(bottom)
        self.products += top * bottom

    def add_many(self, tops: Array, bottoms: Array) -> None:
        self.tops.add_many(tops)
        self.bottoms.add_many(bottoms)
        self.products += float((tops * bottoms).sum())

    def estimate(self) -> Estimate:
        if not self.bottoms.total:
            return UNKNOWN
        ratio = self.tops.total / self.bottoms.total
        return around(ratio, math.sqrt(self._variance(ratio)), self.tops.count)

    def proportion(self) -> Estimate:
        """For counts of successes and trials: Wilson's interval, at the effective sample size."""
        if not self.bottoms.total:
            return UNKNOWN
        share = self.tops.total / self.bottoms.total
        variance = self._variance(share)
        # Where the groups show no spread, count each as one trial.
        groups = self.bottoms.total**2 / self.bottoms.squares
        return wilson(share, share * (1 - share) / variance if 0 < variance < math.inf else groups)

    def _variance(self, ratio: float) -> float:
        """By the delta method."""
        groups = self.tops.count
        if groups < 2:
            return math.inf
        residual = self.tops.squares - 2 * ratio * self.products + ratio**2 * self.bottoms.squares
        if residual <= 1e-12 * self.tops.squares:  # rounding
            return 0.0
        return residual * groups / (groups - 1) / self.bottoms.total**2
