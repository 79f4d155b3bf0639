"""A strategy as a list of plans. A plan says how to play one round, and which plan comes next."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from skull_spiel.algorithms.per_game.skull_roses.rounds import OVER, TYPES, Round, Side
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.storage import files
from skull_spiel.games.core.contract import Array


@pickled_by_name
class Plan(NamedTuple):
    round: int
    # The probability of type 1 among those who follow it.
    belief: float
    # The probability of each action that it may take; at other states it plays uniformly.
    sequences: Array
    chances: Array
    # After each end that it may reach, the number of each next plan and its probability.
    ends: Array
    successors: Array
    shares: Array

    def behaviour(self, side: Side) -> Array:
        """Each action's probability, by sequence."""
        weights = np.zeros(side.sequences)
        weights[self.sequences] = self.chances
        return side.normalised(weights)

    def switches(self) -> Array:
        """`shares`, summing to 1 at each end whatever rounding they were stored with."""
        return self.shares / np.bincount(self.ends, self.shares)[self.ends]

    def arrivals(self, side: Side) -> Array:
        """The plan's own part of the chance of each end, for each type at the start."""
        reach = side.reach(self.behaviour(side))
        return side.ends @ (reach[:, None] * (side.type_of[:, None] == np.arange(TYPES)))


def continuing_ends(round: Round, side: Side) -> Array:
    """The ends that this player can reach and after which the game goes on."""
    is_possible = np.diff(side.ends.indptr) > 0
    return np.flatnonzero(is_possible & (np.repeat(round.following, TYPES) != OVER))


def reachable(plans: Sequence[Plan], first: int) -> list[Plan]:
    """The plans that can follow the first, renumbered so that each comes before its successors."""
    found, waiting = {first}, [first]
    while waiting:
        new = set(plans[waiting.pop()].successors.tolist()) - found
        found |= new
        waiting += new
    kept = sorted(found, key=lambda number: (plans[number].round, number))
    renumbered = np.zeros(len(plans), np.int64)
    renumbered[kept] = range(len(kept))
    return [plans[old]._replace(successors=renumbered[plans[old].successors]) for old in kept]


def onward(plan: Plan, side: Side, plans: int) -> sparse.csr_array:
    """For each type at the start, the chance of going on to each (outcome, next plan, type)."""
    outcomes, types = np.divmod(plan.ends, TYPES)
    columns = (outcomes * plans + plan.successors) * TYPES + types
    chances = plan.arrivals(side)[plan.ends] * plan.switches()[:, None]
    places = np.tile(np.arange(TYPES), len(columns)), np.repeat(columns, TYPES)
    return sparse.csr_array((chances.ravel(), places), (TYPES, side.ends.shape[0] * plans))


def plan_arrays(plans: Sequence[Plan], prefix: str, precision: type) -> dict[str, Array]:
    """The plans' fields, joined end to end. Indices are stored as steps, which compress well."""
    arrays = {
        "rounds": np.array([plan.round for plan in plans], np.int32),
        "beliefs": np.array([plan.belief for plan in plans]),
        "choice_counts": np.array([len(plan.sequences) for plan in plans], np.int32),
        "switch_counts": np.array([len(plan.ends) for plan in plans], np.int32),
        "successors": np.concatenate([plan.successors for plan in plans]).astype(np.int32),
    }
    for name in ("sequences", "ends"):
        steps = [np.diff(getattr(plan, name), prepend=0) for plan in plans]
        arrays[name] = np.concatenate(steps).astype(np.int32)
    for name in ("chances", "shares"):
        arrays[name] = np.concatenate([getattr(plan, name) for plan in plans]).astype(precision)
    return {prefix + name: values for name, values in arrays.items()}


def read_plans(
    saved: files.Saved, prefix: str, precision: type, rounds: Sequence[Round], player: int
) -> list[Plan]:
    numbers = saved.array(prefix + "rounds", np.int32).astype(np.int64)
    saved.require(len(numbers) and 0 <= numbers.min() <= numbers.max() < len(rounds), "a bad round")

    def split(name: str, counts_name: str, dtype: type, read_as: type) -> list[Array]:
        counts = saved.array(prefix + counts_name, np.int32, numbers.shape)
        saved.require((counts >= 0).all(), f"{counts_name} is negative")
        values: Array = saved.array(prefix + name, dtype, (counts.sum(),)).astype(read_as)
        return np.split(values, np.cumsum(counts)[:-1])

    fields: tuple[Iterable[Any], ...] = (
        numbers.tolist(),
        saved.array(prefix + "beliefs", np.float64, numbers.shape).tolist(),
        map(np.cumsum, split("sequences", "choice_counts", np.int32, np.int64)),
        split("chances", "choice_counts", precision, np.float64),
        map(np.cumsum, split("ends", "switch_counts", np.int32, np.int64)),
        split("successors", "switch_counts", np.int32, np.int64),
        split("shares", "switch_counts", precision, np.float64),
    )
    plans = list(map(Plan, *fields))
    for plan in plans:
        saved.require(_fits(plan, rounds[plan.round], player, numbers), "a plan is out of range")
    return plans


def _fits(plan: Plan, round: Round, player: int, rounds_of_plans: Array) -> bool:
    side = round.sides[player]
    limits = side.sequences, side.ends.shape[0], len(rounds_of_plans)
    indices = zip((plan.sequences, plan.ends, plan.successors), limits, strict=True)
    return bool(
        all(((each >= 0) & (each < limit)).all() for each, limit in indices)
        and 0 <= plan.belief <= 1
        and (np.append(plan.chances, plan.shares) > 0).all()
        and (rounds_of_plans[plan.successors] == round.following[plan.ends // TYPES]).all()
    )
