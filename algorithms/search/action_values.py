"""The mean returns of weighted simulations, with intervals, gathered in constant memory."""

import math

import numpy as np

from skull_spiel.algorithms.search.lookahead import Simulations
from skull_spiel.algorithms.statistics.estimates import Estimate, RatioTally


class ActionValues:
    def __init__(self) -> None:
        self.simulations = 0
        # Weights are kept as shares of the largest so far, as their squares could underflow.
        self._tally, self._log_unit = RatioTally(), -math.inf

    def add(self, batch: Simulations) -> None:
        log_unit = max(self._log_unit, batch.log_weights.max())
        self._shrink(math.exp(self._log_unit - log_unit))
        weights = np.exp(batch.log_weights - log_unit)[:, None]
        self._tally.add_many(weights * batch.returns, weights)
        self._log_unit = log_unit
        self.simulations += len(weights)

    @property
    def effective_simulations(self) -> float:
        """How many of equal weight would say as much."""
        weights = self._tally.bottoms
        return float(np.sum(weights.total**2 / weights.squares))

    def estimate(self, least: float, most: float) -> Estimate:
        """Each of its figures is an array by action. The returns lie in this range."""
        return self._tally.estimate_within(least, most)

    def _shrink(self, factor: float) -> None:
        self._tally.products *= factor**2
        for sums in (self._tally.tops, self._tally.bottoms):
            sums.total, sums.largest = sums.total * factor, sums.largest * factor
            sums.squares *= factor**2
