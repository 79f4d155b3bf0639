"""Random moves in any OpenSpiel game."""

import random

import pyspiel


def sample_chance(state: pyspiel.State, rng: random.Random) -> int:
    """Always uses one draw, so that games which share a seed stay in step."""
    outcomes, chances = zip(*state.chance_outcomes(), strict=True)
    return rng.choices(outcomes, chances)[0]


def random_action(state: pyspiel.State, rng: random.Random) -> int:
    """Chance by its probabilities, and players uniformly."""
    return (
        sample_chance(state, rng) if state.is_chance_node() else rng.choice(state.legal_actions())
    )
