"""Two-player Skull & Roses by value iteration over a grid of beliefs, from the last score back.

A player has at most two hands at the start of a round, so a belief is one number for each player:
the probability of their second hand.
"""

import functools

import numpy as np
import pyspiel
from open_spiel.python.observation import make_observation

import skull_spiel


class Score:
    """The start of a round. `values` is player 0's value, by both beliefs."""

    def __init__(self, state, known, grid, iterations):
        self.ahead, self.grid, self.iterations = skull_spiel.lookahead(state), grid, iterations
        names = [str(leaf.hands) for leaf in self.ahead.leaves]
        for name, leaf in zip(names, self.ahead.leaves, strict=True):
            if name not in known:
                known[name] = Score(leaf.state, known, grid, iterations)
        self.later, self.solve = [known[name] for name in names], functools.cache(self.solve)
        self.tables = np.array([score.values for score in self.later])
        first, second = (np.linspace(0, len(hands) - 1, grid) for hands in self.ahead.hands)
        self.values = [[self.solve(one, other).value[0] for other in second] for one in first]

    def solve(self, *beliefs):
        pairs = zip(beliefs, self.ahead.hands, strict=True)
        ranges = [[1 - belief, belief][: len(hands)] for belief, hands in pairs]
        return self.ahead.solve(ranges, self.leaf_values, iterations=self.iterations)

    def leaf_values(self, ranges):
        """A later score's value is bilinear within a cell of its grid. Carried on to a belief of 0
        or 1, it gives the value of each hand."""
        places = (1 - ranges[:, :, 0] / ranges.sum(axis=2)) * (self.grid - 1)
        cells, leaves = places.astype(int).clip(max=self.grid - 2), np.arange(len(self.later))
        (corner, across), (down, far) = (
            [self.tables[leaves, cells[0] + row, cells[1] + column] for column in (0, 1)]
            for row in (0, 1)
        )

        def value_at(first, second):
            x, y = first - cells[0], second - cells[1]
            return (1 - x) * (corner + y * (across - corner)) + x * (down + y * (far - down))

        ends = np.array([[0], [self.grid - 1]])[: ranges.shape[2]]
        return value_at(ends, places[1]).T, -value_at(places[0], ends).T


def first_score(game, grid=5, iterations=100):
    return Score(pyspiel.load_game(game).new_initial_state(), {}, grid, iterations)


class ReSolving:
    """Solves each round again, from the beliefs that its own play has led to. That is not safe."""

    def __init__(self, game, first):
        kind = pyspiel.IIGObservationType(
            perfect_recall=True, private_info=pyspiel.PrivateInfoType.NONE
        )
        self.observer, self.first = make_observation(pyspiel.load_game(game), kind), first
        self.after, self.endings = functools.cache(self.after), functools.cache(self.endings)

    def rounds(self, state):
        """What an onlooker saw in each round that is over."""
        return tuple(self.observer.string_from(state, 0).split("|")[1:-1])

    def endings(self, score):
        return {self.rounds(leaf.state)[-1]: leaf.number for leaf in score.ahead.leaves}

    def after(self, rounds):
        if not rounds:
            return self.first, self.first.solve(0.0, 0.0)
        score, result = self.after(rounds[:-1])
        leaf = self.endings(score)[rounds[-1]]
        beliefs = 1 - result.leaf_ranges[:, leaf, 0] / result.leaf_ranges[:, leaf].sum(axis=1)
        return score.later[leaf], score.later[leaf].solve(*beliefs.round(2))

    def action_probabilities(self, state):
        return self.after(self.rounds(state))[1].policy.action_probabilities(state)


if __name__ == "__main__":
    print("The value of skull_roses:", first_score("skull_roses").values[0][0])
    policy = ReSolving("small_skull_roses", first_score("small_skull_roses"))
    print("Re-solving is exploitable by", skull_spiel.exploitability("small_skull_roses", policy))
