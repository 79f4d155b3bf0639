"""Exact evaluators: they prove bounds on exploitability in games that are too large to walk."""

from abc import ABC, abstractmethod

import pyspiel

from skull_spiel.algorithms.policies.base import BatchedPolicy
from skull_spiel.algorithms.statistics.estimates import Estimate


class Certifier(ABC):
    # The games and the policies that it takes, in words.
    games: str
    policies: str
    # Whether its two bounds are always equal.
    is_exact = False
    takes_uniform = True

    @abstractmethod
    def covers(self, game: pyspiel.Game) -> bool: ...

    @abstractmethod
    def takes_its_kind(self, policy: BatchedPolicy) -> bool:
        """Whether it takes the policy, and would whatever its probabilities were."""

    def takes(self, policy: BatchedPolicy) -> bool:
        return (self.takes_uniform and policy.is_uniform) or self.takes_its_kind(policy)

    @abstractmethod
    def bounds(self, policy: BatchedPolicy) -> Estimate:
        """Proven bounds on the policy's exploitability. The mean is the upper one."""
