"""How to play a round without a plan, as one must after a move that no plan makes.

Each round is solved by CFR+ at a grid of public beliefs, from the last round back. The players
tremble (Selten, 1975), so every state is reached and learns an answer. Nothing here is certified.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skull_spiel.algorithms.per_game.skull_roses.rounds import PLAYERS, TYPES, Round, Side
from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled

# The probabilities of type 1 at which a round is solved. A *case* has one for each player.
BELIEFS = np.linspace(0, 1, 5)
MIXES = np.column_stack([1 - BELIEFS, BELIEFS])
CERTAIN = len(BELIEFS) - 1
GRID = (len(BELIEFS),) * PLAYERS
# The first iterations' bad moves would outweigh the trembles in an average.
ITERATIONS, UNAVERAGED = 60, 20
# The chance of a move at random, and of a type that was ruled out.
TREMBLE = 0.01


class Situation(NamedTuple):
    round: int
    # Each player's place in `BELIEFS`.
    case: tuple[int, ...]


class Recovery:
    def __init__(self, rounds: Sequence[Round]) -> None:
        self._rounds = rounds
        # Player 0's return by the two types, round and case. The extra round is `OVER`.
        self._values = np.zeros((TYPES, TYPES, len(rounds) + 1, *GRID))
        # By round and player: the reach of each sequence, and the belief after each outcome.
        self._reach: dict[int, list[Array]] = {}
        self._beliefs_after: dict[int, list[Array]] = {}
        for number in reversed(range(len(rounds))):
            self._solve(number)

    def situation(self, public_keys: Iterable[int]) -> Situation:
        """What an onlooker makes of the rounds that ended so."""
        number, case = 0, (CERTAIN,) * PLAYERS
        for key in public_keys:
            outcome = np.searchsorted(self._rounds[number].public_keys, key)
            case = tuple(int(each[outcome][case]) for each in self._beliefs_after[number])
            number = int(self._rounds[number].following[outcome])
        return Situation(number, case)

    def weights(self, player: int, situation: Situation, sequences: slice) -> Array:
        """Those of one state's actions, without the trembles."""
        first, second = situation.case
        reach = self._reach[situation.round][player][sequences, first, second]
        return np.where(reach > TREMBLE * reach.sum(), reach, 0)

    def value(self, player: int, situation: Situation) -> float:
        first, second = situation.case
        by_types = self._values[:, :, situation.round, first, second]
        value = float(MIXES[first] @ by_types @ MIXES[second])
        return -value if player else value

    def _solve(self, number: int) -> None:
        round = self._rounds[number]
        axes = (BELIEFS if side.has_secret else 1 for side in round.sides)
        cases = np.meshgrid(*axes, indexing="ij")
        first, second = learners = list(map(_Learner, round.sides, cases))
        for iteration in range(ITERATIONS):
            returns = self._returns(round, [each.arrivals for each in learners])
            weight = max(0, iteration - UNAVERAGED)
            # The axes are the two types, outcome and case.
            first.learn(np.einsum("aboc,boc->aoc", returns, second.arrivals), weight)
            second.learn(-np.einsum("aboc,aoc->boc", returns, first.arrivals), weight)
        arrivals = [each.ends(each.total) for each in learners]
        returns, shape = self._returns(round, arrivals), cases[0].shape
        values = np.einsum("saoc,aboc,tboc->stc", first.by_type(), returns, second.by_type())
        self._values[:, :, number] = values.reshape(TYPES, TYPES, *shape)

        def on_grid(by_case: Array) -> Array:
            return np.broadcast_to(by_case.reshape(-1, *shape), (len(by_case), *GRID))

        self._reach[number] = [on_grid(each.total) for each in learners]
        self._beliefs_after[number] = [on_grid(_nearest_beliefs(each)) for each in arrivals]

    def _returns(self, round: Round, arrivals: Sequence[Array]) -> Array:
        """Player 0's, by the two types afterwards, outcome and case."""
        first, second = map(_nearest_beliefs, arrivals)
        places = (round.following[:, None] * len(BELIEFS) + first) * len(BELIEFS) + second
        return self._values.reshape(TYPES, TYPES, -1).take(places, axis=2) + round.returns[:, None]


def _nearest_beliefs(arrivals: Array) -> Array:
    """By outcome and case."""
    return np.rint(CERTAIN * arrivals[1] / arrivals.sum(axis=0)).astype(int)


class _Learner:
    """One player's CFR+ in one round. The last axis of each array is the case."""

    def __init__(self, side: Side, beliefs: Array) -> None:
        # Arrays with the type first are several times quicker to multiply.
        by_type = sparse.vstack([side.ends[each::TYPES] for each in range(TYPES)])
        self._side, self._to_ends, self._to_sequences = side, by_type, by_type.T
        self._regrets, self._reach, self.total = np.zeros((3, side.sequences, beliefs.size))
        self._reach[:TYPES] = np.maximum([1 - beliefs.ravel(), beliefs.ravel()], TREMBLE)
        self._chances = np.outer(side.normalised(np.ones(side.sequences)), np.ones(beliefs.size))
        self.learn(self.ends(self.total), weight=0)

    def learn(self, earned: Array, weight: int) -> None:
        """Takes a step, given the counterfactual value of each type and outcome."""
        side, values = self._side, self._to_sequences @ earned.reshape(-1, earned.shape[-1])
        _match_regrets(side.parents, side.starts, values, self._regrets, self._chances)
        _tremble(side.parents, side.starts, self._chances, self._reach)
        self.total += weight * self._reach
        self.arrivals = self.ends(self._reach)

    def ends(self, reach: Array) -> Array:
        """By type afterwards and outcome."""
        return (self._to_ends @ reach).reshape(TYPES, -1, reach.shape[1])

    def by_type(self) -> Array:
        """The average strategy's `ends`, given each type at the start."""
        types = self._side.type_of[:, None]
        return np.array(
            [self.ends(self.total * (types == each) / self.total[each]) for each in range(TYPES)]
        )


@compiled
def _match_regrets(
    parents: Array, starts: Array, values: Array, regrets: Array, chances: Array
) -> None:
    for infostate in range(len(parents) - 1, -1, -1):
        sequences = range(starts[infostate], starts[infostate + 1])
        for case in range(values.shape[1]):
            worth = total = 0.0
            for sequence in sequences:
                worth += chances[sequence, case] * values[sequence, case]
            values[parents[infostate], case] += worth
            for sequence in sequences:
                regret = regrets[sequence, case] + values[sequence, case] - worth
                regrets[sequence, case] = max(0.0, regret)
                total += regrets[sequence, case]
            if total > 0:
                for sequence in sequences:
                    chances[sequence, case] = regrets[sequence, case] / total


@compiled
def _tremble(parents: Array, starts: Array, chances: Array, reach: Array) -> None:
    for infostate in range(len(parents)):
        sequences = range(starts[infostate], starts[infostate + 1])
        for sequence in sequences:
            for case in range(reach.shape[1]):
                chance = (1 - TREMBLE) * chances[sequence, case] + TREMBLE / len(sequences)
                reach[sequence, case] = reach[parents[infostate], case] * chance
