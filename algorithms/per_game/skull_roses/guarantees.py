"""One player's guarantees, and the linear program that finds a new one.

A guarantee is a plan and two numbers: what it earns at least against each opposing type, if the
player's own type follows the plan's belief. That holds even if the opponent knows the plan.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skull_spiel.algorithms.per_game.skull_roses.plans import Plan, continuing_ends
from skull_spiel.algorithms.per_game.skull_roses.rounds import OVER, TYPES, Round, Side
from skull_spiel.games.core.contract import Array

# Smaller probabilities are the linear program's rounding.
NEGLIGIBLE = 1e-11
# A new guarantee must gain this much where it was sought.
LEAST_GAIN = 1e-10


class Guarantee(NamedTuple):
    plan: Plan
    floors: Array
    # The probability of the opponent's type 1 against which it was sought.
    opposing_belief: float


class Splits(NamedTuple):
    """The ways to go on: pairs of an outcome and a guarantee of the round that follows it."""

    outcomes: Array
    numbers: Array
    # By end and split: the split's own types, and its floors against the opponent's.
    types: sparse.csr_array
    floors: sparse.csr_array


def _mix(belief: float) -> Array:
    return np.array([1 - belief, belief])


class Guarantees:
    def __init__(self, rounds: Sequence[Round], player: int) -> None:
        self._rounds, self._player = rounds, player
        self.all: list[Guarantee] = []
        # By round, the numbers of those that are still the best somewhere.
        self.in_use: list[list[int]] = [[] for _ in rounds]

    def floor(self, round: int, belief: float, opposing_belief: float) -> float:
        """The most that the guarantees promise at these beliefs."""
        return self.best_mix(round, belief, opposing_belief)[0]

    def floors(self, round: int, beliefs: Array, opposing_beliefs: Array) -> Array:
        """The same for every pair of these beliefs."""
        own, floors = self._facts(np.array(self.in_use[round]))
        worths = floors @ np.array([1 - opposing_beliefs, opposing_beliefs])
        return np.array([_blends(own, worths, belief)[0].max(axis=0) for belief in beliefs])

    def best_mix(self, round: int, belief: float, opposing_belief: float) -> tuple[float, int, int]:
        """The best blend of two guarantees that has this belief: its worth, and their numbers."""
        numbers = np.array(self.in_use[round])
        beliefs, floors = self._facts(numbers)
        worths = floors @ _mix(opposing_belief)[:, None]
        blends, low, high = _blends(beliefs, worths, belief)
        best = blends.argmax()
        return float(blends.max()), int(numbers[low[best]]), int(numbers[high[best]])

    def add(self, new: Guarantee) -> None:
        """Keeps it if it helps, and retires those that then help nowhere they were sought."""
        round, belief = new.plan.round, new.plan.belief
        in_use = self.in_use[round]
        if belief in (0, 1) and all(self.all[each].plan.belief != belief for each in in_use):
            in_use.append(len(self.all))
            self.all.append(new)
            return
        if (
            new.floors @ _mix(new.opposing_belief)
            < self.floor(round, belief, new.opposing_belief) + LEAST_GAIN
        ):
            return
        in_use.append(len(self.all))
        self.all.append(new)
        sought = {
            (each.plan.belief, each.opposing_belief)
            for each in self.all
            if each.plan.round == round
        }
        self.in_use[round] = sorted(
            {n for point in sought for n in self.best_mix(round, *point)[1:]}
        )

    def uniform(self, number: int, belief: float) -> Guarantee:
        """What playing this round at random guarantees: a start, which needs no program."""
        side, splits = self._rounds[number].sides[self._player], self._splits(number)
        chances = side.normalised(np.zeros(side.sequences))
        return self._guarantee(
            number, belief, 0.5 if self._other(number).has_secret else 1.0, chances, splits, None
        )

    def seek(self, number: int, belief: float, opposing_belief: float) -> tuple[Guarantee, Array]:
        """The best guarantee at these beliefs, and the opponent's best answer as chances of ends.

        This is the sequence-form program of Koller, Megiddo and von Stengel (1996), in which the
        player also splits each outcome's probability among the next round's guarantees.
        """
        round, splits = self._rounds[number], self._splits(number)
        side, other = round.sides[self._player], self._other(number)
        own_flow, other_flow = _flow(side), _flow(other)
        going_on = continuing_ends(round, side)
        # The unknowns: own sequences, splits, and the worth of each opposing state.
        plays, worths = side.sequences + len(splits.numbers), other_flow.shape[0]
        equations = sparse.block_array(
            [[own_flow, None], [side.ends[going_on], -splits.types[going_on]]]
        )
        earned = other.ends.T @ sparse.hstack(
            [self._final_returns(number) @ side.ends, splits.floors]
        )
        costs, totals = np.zeros(plays + worths), np.zeros(equations.shape[0])
        costs[plays : plays + TYPES], totals[:TYPES] = -_mix(opposing_belief), _mix(belief)
        from scipy.optimize import linprog  # it is slow to import

        answer = linprog(
            costs,
            A_ub=sparse.hstack([-earned, other_flow.T]),
            b_ub=np.zeros(other.sequences),
            A_eq=sparse.hstack([equations, sparse.csr_array((len(totals), worths))]),
            b_eq=totals,
            bounds=np.repeat([(0, np.inf), (-np.inf, np.inf)], [plays, worths], axis=0),
            method="highs-ds",
        )
        if not answer.success:
            raise RuntimeError(f"the linear program for {round.score} failed: {answer.message}")
        found = np.where(answer.x[:plays] > NEGLIGIBLE, answer.x[:plays], 0)
        chances, weights = side.normalised(found[: side.sequences]), found[side.sequences :]
        guarantee = self._guarantee(number, belief, opposing_belief, chances, splits, weights)
        return guarantee, other.ends @ np.maximum(-answer.ineqlin.marginals, 0)

    def _guarantee(
        self,
        number: int,
        belief: float,
        opposing_belief: float,
        chances: Array,
        splits: Splits,
        weights: Array | None,
    ) -> Guarantee:
        """Works out the floors afresh, so that they owe nothing to the program's tolerances."""
        round = self._rounds[number]
        side, other = round.sides[self._player], self._other(number)
        reach = side.reach(chances, belief)
        arrived, going_on = side.ends @ reach, continuing_ends(round, side)
        weights = np.zeros(len(splits.numbers)) if weights is None else weights.copy()
        # An end that has no split yet goes to a guarantee for its type alone.
        for end in going_on[(arrived > 0)[going_on] & (splits.types @ weights == 0)[going_on]]:
            row = slice(*splits.types.indptr[end : end + 2])
            weights[splits.types.indices[row][splits.types.data[row].argmax()]] += arrived[end]
        # Probability that the splits miss or invent can cost at most its own amount.
        error = np.abs(splits.types @ weights - arrived)[going_on].sum()
        earned = self._final_returns(number) @ arrived + splits.floors @ weights
        floors = _least(other, earned) - error

        sequences = TYPES + np.flatnonzero(reach[TYPES:] > 0)
        switches = sparse.coo_array(splits.types * weights)
        used = np.flatnonzero((switches.data > 0) & (arrived[switches.row] > 0))
        used = used[np.lexsort((switches.col[used], switches.row[used]))]
        ends, shares = switches.row[used].astype(np.int64), switches.data[used]
        plan = Plan(
            number,
            belief,
            sequences,
            chances[sequences],
            ends,
            splits.numbers[switches.col[used]],
            shares,
        )
        return Guarantee(plan._replace(shares=plan.switches()), floors, opposing_belief)

    def _splits(self, number: int) -> Splits:
        round = self._rounds[number]
        is_possible = (np.diff(round.sides[self._player].ends.indptr) > 0).reshape(-1, TYPES)
        outcomes, numbers = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for following in np.unique(round.following[round.following != OVER]):
            leading, in_use = np.flatnonzero(round.following == following), self.in_use[following]
            outcomes.append(np.repeat(leading, len(in_use)))
            numbers.append(np.tile(in_use, len(leading)))
        outcome, chosen = np.concatenate(outcomes), np.concatenate(numbers)
        distinct, places = np.unique(chosen, return_inverse=True)
        beliefs, floors = (each[places] for each in self._facts(distinct))
        types = np.column_stack([1 - beliefs, beliefs])
        fits = (is_possible[outcome] | (types == 0)).all(axis=1)
        outcome, chosen = outcome[fits], chosen[fits]

        def by_end(values: Array) -> sparse.csr_array:
            rows = outcome[:, None] * TYPES + np.arange(TYPES)
            places = rows.ravel(), np.repeat(np.arange(len(chosen)), TYPES)
            return sparse.csr_array((values[fits].ravel(), places), (is_possible.size, len(chosen)))

        return Splits(outcome, chosen, by_end(types), by_end(floors))

    def _final_returns(self, number: int) -> sparse.csr_array:
        """From the chances of own ends to the final return against each opposing end."""
        returns = sparse.diags_array(self._rounds[number].returns_of(self._player))
        return sparse.csr_array(sparse.kron(returns, np.ones((TYPES, TYPES))))

    def _other(self, number: int) -> Side:
        return self._rounds[number].sides[1 - self._player]

    def _facts(self, numbers: Array) -> tuple[Array, Array]:
        chosen = [self.all[number] for number in numbers]
        floors = np.array([each.floors for each in chosen]).reshape(-1, TYPES)
        return np.array([each.plan.belief for each in chosen]), floors


def floors_of(rounds: Sequence[Round], player: int, plans: Sequence[Plan]) -> Array:
    """Those of a stored strategy's plans, each of which comes before its successors."""
    floors = np.zeros((len(plans), TYPES))
    for number, plan in reversed(list(enumerate(plans))):
        round = rounds[plan.round]
        arrived = plan.arrivals(round.sides[player]) @ _mix(plan.belief)
        at_once = round.returns_of(player) * arrived.reshape(-1, TYPES).sum(axis=1)
        earned, onward = np.outer(at_once, np.ones(TYPES)), arrived[plan.ends] * plan.switches()
        np.add.at(earned, plan.ends // TYPES, onward[:, None] * floors[plan.successors])
        floors[number] = _least(round.sides[1 - player], earned.ravel())
    return floors


def best_blend(
    beliefs: Array, floors: Array, belief: float, opposing_belief: float
) -> tuple[float, Array]:
    """The most that these guarantees promise at this belief, and each one's share by own type."""
    blends, low, high = _blends(beliefs, floors @ _mix(opposing_belief)[:, None], belief)
    shares = np.zeros(len(beliefs))
    if not len(blends):
        return -np.inf, np.outer(_mix(belief), shares)
    pair = np.unique([low[blends.argmax()], high[blends.argmax()]])
    shares[pair] = abs(beliefs[pair[::-1]] - belief) if len(pair) > 1 else 1
    return float(blends.max()), shares * [1 - beliefs, beliefs]


def _least(other: Side, earned: Array) -> Array:
    """What each opposing type can hold a player to, given the earnings at each of its ends."""
    return -other.respond(-(other.ends.T @ earned)[:, None, None], np.ones((1, 1))).ravel()


def _flow(side: Side) -> sparse.csr_array:
    """A row for each type, then one for each state: its sequences less their parent."""
    states = TYPES + np.arange(len(side.keys))
    rows = np.concatenate([np.arange(TYPES), TYPES + side.infostate_of, states])
    columns = np.concatenate([np.arange(side.sequences), side.parents])
    signs = np.repeat([1.0, -1.0], [side.sequences, len(states)])
    return sparse.csr_array((signs, (rows, columns)), (TYPES + len(states), side.sequences))


def _blends(beliefs: Array, worths: Array, belief: float) -> tuple[Array, Array, Array]:
    """Every way to have this belief with one guarantee or two: its worths, and their indices."""
    is_exact = np.diag(beliefs == belief)
    low, high = np.nonzero(is_exact | ((beliefs[:, None] < belief) & (belief < beliefs)))
    share = (belief - beliefs[low]) / np.where(low == high, 1, beliefs[high] - beliefs[low])
    return worths[low] + share[:, None] * (worths[high] - worths[low]), low, high
