"""Moving through any OpenSpiel game in Python: at random, or everywhere."""

import itertools
import random
from collections.abc import Iterable, Iterator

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


def finish_at_random(state: pyspiel.State, rng: random.Random) -> list[float]:
    """Plays uniformly to the end, in place and in OpenSpiel's C++, and gives the returns."""
    seats = range(state.num_players())
    bots = [pyspiel.make_uniform_random_bot(seat, rng.getrandbits(_SEED_BITS)) for seat in seats]
    return pyspiel.evaluate_bots(state, bots, rng.getrandbits(_SEED_BITS))


def after(game: pyspiel.Game, history: Iterable[int]) -> pyspiel.State:
    state = game.new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


def line_of(game: pyspiel.Game, history: Iterable[int]) -> Iterator[pyspiel.State]:
    """The start, and the state after each of these actions."""
    return itertools.accumulate(history, pyspiel.State.child, initial=game.new_initial_state())
