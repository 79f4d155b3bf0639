"""A policy's value by sampling, where the tree cannot be walked."""

import random
from typing import Any

import pyspiel

from skull_spiel.algorithms.analysis.estimates import Estimate, Tally
from skull_spiel.algorithms.sampling import sample_chance
from skull_spiel.algorithms.solvers.policies import probabilities_at

MOVES = 100_000


def sample_self_play(
    game: pyspiel.Game, policy: Any, seed: int
) -> tuple[tuple[Estimate, ...], Estimate | None]:
    rng, moves = random.Random(seed), 0
    tallies = [Tally() for _ in range(game.num_players())]
    while moves < MOVES:
        state = game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(sample_chance(state, rng))
            else:
                chances = probabilities_at(policy, state)
                state.apply_action(rng.choices(state.legal_actions(), chances)[0])
        moves += state.move_number()
        for tally, payoff in zip(tallies, state.returns(), strict=True):
            tally.add(payoff)
    return tuple(tally.estimate() for tally in tallies), None
