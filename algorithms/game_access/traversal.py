"""Moving through any OpenSpiel game in Python: at random, or everywhere."""

import random
from collections.abc import Iterator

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


def walk(state: pyspiel.State) -> Iterator[pyspiel.State]:
    """Every history from this one on, parents first."""
    waiting = [iter([state])]
    while waiting:
        if (node := next(waiting[-1], None)) is None:
            waiting.pop()
        else:
            yield node
            waiting.append(map(node.child, node.legal_actions()))
