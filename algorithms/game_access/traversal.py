"""Moving through any OpenSpiel game in Python: at random, or everywhere."""

import random
from collections.abc import Callable, Iterator

import pyspiel

_SEED_BITS = 31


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


def random_playouts(
    game: pyspiel.Game, rng: random.Random
) -> Callable[[pyspiel.State], list[float]]:
    """Gives the returns after uniform play from a state, in OpenSpiel's C++."""
    seats = range(game.num_players())
    bots = [pyspiel.make_uniform_random_bot(seat, rng.getrandbits(_SEED_BITS)) for seat in seats]
    return lambda state: pyspiel.evaluate_bots(state.clone(), bots, rng.getrandbits(_SEED_BITS))
