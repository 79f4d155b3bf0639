"""A best response to a stored strategy over the whole game, carried back round by round.

It uses only the rounds and the plans, never the solver's floors. At the start of a plan, what the
responder can win is a convex function of one number, their belief about the opponent's type. So
chords between sampled beliefs lie above it, and tangents bound how far.

Where a strategy mixes plans, the responder is told which is in force. That can only help them, so
the figure is still an upper bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.per_game.skull_roses.plans import Plan, continuing_ends
from skull_spiel.algorithms.per_game.skull_roses.rounds import PLAYERS, TYPES, Round
from skull_spiel.algorithms.reporting.progress import Progress
from skull_spiel.algorithms.statistics.estimates import Estimate
from skull_spiel.games.core.contract import Array

# Beliefs are added until chords and tangents are this close, or there are too many.
TOLERANCE = 1e-11
MAX_BELIEFS = 200
# Closer beliefs would make chords of rounding errors.
LEAST_SPACING = 1e-7


class Ceiling(NamedTuple):
    """The most that each type of responder can win against a plan, by belief."""

    # Where one chord gives way to the next.
    joints: Array
    # By chord and responder's type: the chord's height at beliefs 0 and 1.
    chords: Array
    # How far above the truth it may be.
    error: float


@dataclass(frozen=True)
class Certificate:
    # By responding seat, the most that they can win.
    ceilings: tuple[float, ...]
    # Proven bounds, not sampled ones. The mean is the upper.
    exploitability: Estimate


def certify(rounds: Sequence[Round], strategies: Sequence[Sequence[Plan]]) -> Certificate:
    """Each player's plans start with the first round's, and come before their successors."""
    is_mixed = any(len({plan.round for plan in plans}) < len(plans) for plans in strategies)
    heights, error = [], 0.0
    with Progress("certifying", sum(map(len, strategies)), "plans") as bar:
        for player in reversed(range(PLAYERS)):
            plans, ceilings = strategies[player], dict[int, Ceiling]()
            for number in reversed(range(len(plans))):
                backup = _Backup(rounds[plans[number].round], player, plans[number], ceilings)
                ceilings[number] = backup.ceiling(refine=not is_mixed)
                bar.update()
            heights.append(float(ceilings[0].chords[-1, 1, 1]))
            error += ceilings[0].error / PLAYERS
    high = max(0.0, sum(heights) / PLAYERS)
    low = 0.0 if is_mixed else max(0.0, high - error)
    return Certificate(tuple(heights), Estimate(high, low, high))


class _Backup:
    """The responder's best play through one round, given the ceilings of the next plans."""

    def __init__(self, round: Round, player: int, plan: Plan, ceilings: dict[int, Ceiling]) -> None:
        side, self._responder = round.sides[player], round.sides[1 - player]
        self._belief, self._has_secret = plan.belief, side.has_secret
        arrivals = plan.arrivals(side)
        # Whatever a type may reach that has no next plan, the responder is taken to win outright.
        stranded = np.setdiff1d(continuing_ends(round, side), plan.ends)
        returns = np.repeat(round.returns_of(1 - player), TYPES)
        returns[stranded] = 1
        self._at_once = (arrivals * returns[:, None]).reshape(-1, TYPES, TYPES).sum(axis=1)
        # For each next plan: the outcomes that lead to it, and the chance by type after and before.
        self._onward, chances = [], arrivals[plan.ends] * plan.switches()[:, None]
        for successor in np.unique(plan.successors):
            own = plan.successors == successor
            outcomes, places = np.unique(plan.ends[own] // TYPES, return_inverse=True)
            moved = np.zeros((len(outcomes), TYPES, TYPES))
            np.add.at(moved, (places, plan.ends[own] % TYPES), chances[own])
            self._onward.append((ceilings[successor], outcomes, moved))

    def tangents(self, beliefs: Array) -> Array:
        """By belief and responder's type: what the best play there wins against each type."""
        mixes = np.column_stack([1 - beliefs, beliefs])
        shape = len(self._at_once), TYPES, len(beliefs), TYPES
        won = np.broadcast_to(self._at_once[:, None, None, :], shape).copy()
        for ceiling, outcomes, moved in self._onward:
            after = moved @ mixes.T
            totals = after.sum(axis=1)
            later_beliefs = after[:, 1] / np.where(totals > 0, totals, 1)
            chords = ceiling.chords[np.searchsorted(ceiling.joints, later_beliefs)]
            won[outcomes] += chords.transpose(0, 2, 1, 3) @ moved[:, None]
        values = self._responder.ends.T @ won.reshape(len(won) * TYPES, -1)
        by_type = self._responder.respond(values.reshape(-1, len(beliefs), TYPES), mixes)
        return by_type.transpose(1, 0, 2)

    def ceiling(self, refine: bool) -> Ceiling:
        error = max((ceiling.error for ceiling, _, _ in self._onward), default=0.0)
        if not self._has_secret:
            return Ceiling(np.empty(0), self.tangents(np.ones(1)), error)
        inside = [self._belief] if LEAST_SPACING < self._belief < 1 - LEAST_SPACING else []
        beliefs = np.array([0.0, *inside, 1.0])
        tangents = self.tangents(beliefs)
        while True:
            chords = _chords(beliefs, tangents)
            crossings, gaps = _gaps(beliefs, tangents, chords)
            room = np.minimum(crossings - beliefs[:-1], beliefs[1:] - crossings)
            worst = np.argsort(-gaps)[: MAX_BELIEFS - len(beliefs)]
            worst = worst[
                (gaps[worst] > max(TOLERANCE, gaps.max() / 10)) & (room[worst] > LEAST_SPACING / 2)
            ]
            if not refine or not len(worst):
                return Ceiling(beliefs[1:-1], chords, error + float(gaps.max()))
            beliefs = np.append(beliefs, crossings[worst])
            tangents = np.concatenate([tangents, self.tangents(crossings[worst])])
            order = np.argsort(beliefs)
            beliefs, tangents = beliefs[order], tangents[order]


def _height(lines: Array, beliefs: Array) -> Array:
    return lines[..., 0] + (lines[..., 1] - lines[..., 0]) * beliefs


def _chords(beliefs: Array, tangents: Array) -> Array:
    heights = _height(tangents, beliefs[:, None])
    slopes = np.diff(heights, axis=0) / np.diff(beliefs)[:, None]
    at_zero = heights[:-1] - slopes * beliefs[:-1, None]
    return np.stack([at_zero, at_zero + slopes], axis=-1)


def _gaps(beliefs: Array, tangents: Array, chords: Array) -> tuple[Array, Array]:
    """For each chord: where its tangents cross, and the most that it is above them."""
    left, right = tangents[:-1], tangents[1:]
    apart = left - right
    turn = apart[..., 0] - apart[..., 1]
    crossings = apart[..., 0] / np.where(turn > 0, turn, np.inf)
    crossings = np.clip(crossings, beliefs[:-1, None], beliefs[1:, None])
    gaps = _height(chords, crossings) - np.maximum(
        _height(left, crossings), _height(right, crossings)
    )
    chord, worse_type = np.arange(len(gaps)), gaps.argmax(axis=1)
    # Sampling right beside an end would gain nothing.
    margin = np.minimum(LEAST_SPACING, np.diff(beliefs) / 2)
    chosen = np.clip(crossings[chord, worse_type], beliefs[:-1] + margin, beliefs[1:] - margin)
    return chosen, np.maximum(gaps[chord, worse_type], 0)
