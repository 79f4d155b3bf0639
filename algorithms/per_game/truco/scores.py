"""A match as a table of scores, each with proven bounds on what it is worth to the mão.

Nothing hidden outlives a hand. So a hand is a game of its own, paid with the worth of later scores.
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.per_game.truco.public.passes import Passes
from skull_spiel.algorithms.per_game.truco.public.vector_cfr import VectorCfr
from skull_spiel.algorithms.per_game.truco.public_states import solved_tree
from skull_spiel.algorithms.per_game.truco.variants import PAULISTA, Rankings, variant_of
from skull_spiel.algorithms.storage import files
from skull_spiel.algorithms.trees.building import TooLargeError
from skull_spiel.games.core.contract import Array
from skull_spiel.games.truco.parameters import Parameters
from skull_spiel.games.truco.paulista import parameters as paulista

MAX_SCORES = 20_000
# A hand is first measured after this share of the iterations that the ranking before it took, and
# then each time that they have grown by this factor.
FIRST_SHARE, GROWTH = 0.4, 1.2
# It gets at least the first so many iterations, and up to the second if they cost so few slots.
LEAST_ITERATIONS, CHEAP_ITERATIONS, CHEAP_SLOTS = 8, 100, 50_000_000
# What float32 may add to a bound, and how many times as long a hand may take when solved again.
ROUNDING, PATIENCE = 1e-7, 20


class Score(NamedTuple):
    mao: int
    other: int
    # How many may still be played, or 0 if the target is the only limit.
    hands: int


class Worth(NamedTuple):
    """The mão's return from here on: against a best response, in self-play, and as a responder."""

    low: float
    value: float
    high: float

    @property
    def exploitability(self) -> float:
        return max(0.0, (self.high - self.low) / 2)


class SolvedHand(NamedTuple):
    """Under one ranking of the cards."""

    worth: Worth
    iterations: int


class ScoreTable:
    def __init__(self, parameters: Parameters | paulista.Parameters) -> None:
        self.parameters, self.rankings = parameters, Rankings(parameters)
        # By score and ranking. A score comes after all those that it leads to.
        self.solved: dict[Score, list[SolvedHand]] = {}

    def score(self, mao: int, other: int, hands: int) -> Score:
        most_hands = 2 * self.parameters.target - mao - other - 1
        return Score(mao, other, hands * (hands < most_hands))

    def outcomes(self, score: Score) -> dict[int, tuple[float, Score | None]]:
        """By the points that the mão wins, rising: their reward, and the score that follows."""
        rules, variant = self.parameters, variant_of(self.parameters)
        stakes = [value for value in variant.hand_values if value <= rules.top_value]
        if variant is PAULISTA and rules.target - 1 in (score.mao, score.other):
            stakes = [1, paulista.ONZE_VALUE]
        outcomes: dict[int, tuple[float, Score | None]] = {}
        for points in sorted([*stakes, *(-stake for stake in stakes)]):
            mao = min(score.mao + max(points, 0), rules.target)
            other = min(score.other + max(-points, 0), rules.target)
            is_over = rules.target in (mao, other) or score.hands == 1
            reward = np.sign(mao - other) * is_over
            if rules.payoff == "points":
                reward = (mao - score.mao) - (other - score.other)
            later = None if is_over else self.score(other, mao, max(score.hands - 1, 0))
            outcomes[points] = float(reward), later
        return outcomes

    def later(self, score: Score) -> list[Score]:
        return [later for _, later in self.outcomes(score).values() if later]

    def scores_from(self, start: Score) -> list[Score]:
        """Each comes after all those that it leads to."""
        found, newest = {start}, {start}
        while newest := {later for score in newest for later in self.later(score)} - found:
            found |= newest
            if len(found) > MAX_SCORES:
                raise TooLargeError(f"public_cfr takes a match of up to {MAX_SCORES:,} scores")
        return sorted(found, key=lambda score: (-score.mao - score.other, score))

    def worth(self, score: Score) -> Worth:
        worths = np.array([hand.worth for hand in self.solved[score]])
        return Worth(*map(math.fsum, worths.T * self.rankings.chances))

    def payoffs(self, score: Score) -> dict[int, Worth]:
        """By the points that the mão wins.

        The moves that a hand's tree lacks are no better than others only if more points never
        hurt. So a bound is loosened where that is needed to make it so.
        """
        outcomes, worths = self.outcomes(score), []
        for reward, later in outcomes.values():
            theirs = self.worth(later) if later else Worth(0, 0, 0)
            worths.append((reward - theirs.high, reward - theirs.value, reward - theirs.low))
        lows, values, highs = zip(*worths, strict=True)
        lows = tuple(itertools.accumulate(lows[::-1], min))[::-1]
        return dict(
            zip(outcomes, map(Worth, lows, values, itertools.accumulate(highs, max)), strict=True)
        )

    def solve(
        self, score: Score, threads: int, allowed: float | None = None
    ) -> Iterator[tuple[SolvedHand, Array] | None]:
        """Solves the hand under each ranking, to this exploitability, or else as it was before.

        It yields None after an iteration, and each result with a strategy that does not last.
        """
        tree, payoffs = solved_tree(self.parameters, (score.mao, score.other)), self.payoffs(score)
        low, value, high = (
            tree.paying(dict(zip(payoffs, column, strict=True)))
            for column in zip(*payoffs.values(), strict=True)
        )
        least = max(LEAST_ITERATIONS, min(CHEAP_ITERATIONS, CHEAP_SLOTS // tree.size))
        cfr, done, first_count = VectorCfr(tree.size), 0, 0
        for ranking, deck in enumerate(self.rankings.decks):
            passes, mark = Passes(value._replace(deck=deck), threads), int(FIRST_SHARE * done)
            mark = self.solved[score][ranking].iterations if allowed is None else max(least, mark)
            # Each ranking starts from the regrets of the one before, at the first one's count.
            cfr.iterations, cfr.average[:], done, is_enough = first_count, 0, 0, False
            while not is_enough:
                while done < mark:
                    cfr.iterate(passes)
                    done += 1
                    yield None
                floor = -passes.best_return(cfr.average, 1, low)
                ceiling = passes.best_return(cfr.average, 0, high)
                if allowed is None:
                    is_enough = _keeps_bounds(floor, ceiling, done, self.solved[score][ranking])
                else:
                    is_enough = (ceiling - floor) / 2 <= allowed
                mark = math.ceil(mark * GROWTH)
            first_count = first_count or done
            yield SolvedHand(Worth(floor, passes.value(cfr.average), ceiling), done), cfr.average

    def arrays(self) -> dict[str, Array]:
        hands = [hand for hands in self.solved.values() for hand in hands]
        return {
            "scores": np.array(list(self.solved), np.int64).ravel(),
            "worths": np.array([hand.worth for hand in hands], np.float64).ravel(),
            "hand_iterations": np.array([hand.iterations for hand in hands], np.int64),
        }

    def read(self, saved: files.Saved) -> None:
        rankings, scores = len(self.rankings.decks), saved.array("scores", np.int64)
        count, spare = divmod(len(scores), len(Score._fields))
        saved.require(not spare, "scores is misshapen")
        worths = saved.array("worths", np.float64, (count * rankings * len(Worth._fields),))
        iterations = saved.array("hand_iterations", np.int64, (count * rankings,))
        saved.require((iterations > 0).all(), "a hand has no iterations")
        rows = map(Worth._make, worths.reshape(-1, len(Worth._fields)).tolist())
        hands = list(map(SolvedHand, rows, iterations.tolist()))
        for number, score in enumerate(
            map(Score._make, scores.reshape(-1, len(Score._fields)).tolist())
        ):
            saved.require(
                min(score) >= 0 and max(score[:2]) < self.parameters.target,
                "a score is out of range",
            )
            saved.require(self.solved.keys() >= {*self.later(score)}, "a later score is missing")
            self.solved[score] = hands[number * rankings :][:rankings]


def _keeps_bounds(low: float, high: float, iterations: int, before: SolvedHand) -> bool:
    """The proof of earlier scores rests on the stored bounds, so a strategy must keep them."""
    if low >= before.worth.low - ROUNDING and high <= before.worth.high + ROUNDING:
        return True
    if iterations > PATIENCE * before.iterations:
        raise ValueError(
            f"a hand that was solved again is worth from {low:.6f} to {high:.6f}, and its table "
            f"promises from {before.worth.low:.6f} to {before.worth.high:.6f}"
        )
    return False
