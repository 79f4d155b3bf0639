"""A search's score for every legal action, in one of our games that hides nothing."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.search import ismcts, minimax
from skull_spiel.algorithms.search.variation import (
    LOSS,
    WIN,
    BudgetSpent,
    begin,
    is_searchable,
    new_variation,
)
from skull_spiel.games.core.contract import Array
from skull_spiel.games.core.randomness import new_random
from skull_spiel.games.core.snapshot import Snapshot

# Alpha-beta looks at so many positions in place of one simulation.
NODES_A_SIMULATION = 30
LEAST_NODES = 10_000
# A search that only the clock limits keeps to this many simulations of `ismcts`.
MOST_VISITS = 1_000_000


class Scores(NamedTuple):
    """The arrays go by legal action."""

    search: str
    # The work so far, in simulations of each action.
    simulations: int
    values: Array
    is_proven: Array
    is_chosen: Array


def better_scores(game: pyspiel.Game, snapshot: Snapshot, seed: int) -> Iterator[Scores]:
    """The best scores so far, again and again, until more work would add nothing."""
    return (_by_alpha_beta if is_searchable(game) else _by_ismcts)(snapshot, seed)


def _by_alpha_beta(snapshot: Snapshot, seed: int) -> Iterator[Scores]:
    """Each action has a whole window of its own, so that its value is more than a bound."""
    variation, actions = new_variation(snapshot.engine), snapshot.legal_actions()
    begin(variation, np.array(snapshot.history, np.int64), new_random(seed))
    status, root = variation.status[0], variation.moves[0]
    values, proven_at, root["count"] = np.zeros(len(actions)), np.zeros(len(actions)), 1
    scores = None
    for depth in itertools.count(1):
        waiting, status["horizon"] = np.flatnonzero(proven_at == 0).tolist(), depth
        while waiting:
            index = waiting[-1]
            root["actions"][0], status["has_guessed"] = actions[index], False
            if scores:
                done = int(status["nodes"]) // (NODES_A_SIMULATION * len(actions))
                yield (scores := scores._replace(simulations=max(done, 1)))
                # One action may take very long, so it is given up and begun again with more room.
                status["budget"] = status["nodes"] * 3 // 2 + LEAST_NODES
            with contextlib.suppress(BudgetSpent):
                values[index] = minimax.alpha_beta(variation, 0, LOSS, WIN)
                proven_at[index] = depth * (abs(values[index]) == WIN or not status["has_guessed"])
                waiting.pop()
        # A winner takes a shortest way, and a loser a longest.
        merits = values + np.trunc(values) / np.maximum(proven_at, 1)
        payoffs, done = values * status["best_payoff"], scores.simulations if scores else 1
        name = f"alpha_beta(depth={depth})"
        scores = Scores(name, done, payoffs, proven_at > 0, merits == merits.max())
        if proven_at.all():
            yield scores
            return


def _by_ismcts(snapshot: Snapshot, seed: int) -> Iterator[Scores]:
    for visits, totals in ismcts.tallies(snapshot, MOST_VISITS, 1.0, new_random(seed)):
        done, is_proven = int(visits.mean()), np.zeros(len(visits), bool)
        name = f"ismcts(simulations={visits.sum():.0f})"
        yield Scores(name, done, totals / visits, is_proven, visits == visits.max())
