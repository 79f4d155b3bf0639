"""How large a search is: the Amê slides' estimate (Cruz et al., 2015), and ours, with its limit."""

import math

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.games.hanafuda.parameters import MAX_HAND_SIZE, PLAYERS, Parameters

# The slides' options at a ply.
OWN_OPTIONS = 21
OPPOSING_OPTIONS = 36
# The hand steps of the longest game.
MAX_DEPTH = PLAYERS * MAX_HAND_SIZE
# For one move, which then takes minutes.
MAX_LEAVES = 10**10


def search_space(depth: int, as_printed: bool = False) -> int:
    """As printed, the second sum runs to ⌈depth / 2⌉, which is a ply too deep at odd depths."""
    depth = as_count("depth", depth)
    own_plies = math.ceil(depth / 2)
    opposing_plies = own_plies if as_printed else depth // 2
    a_round = OWN_OPTIONS * OPPOSING_OPTIONS
    after_own = sum(OWN_OPTIONS * a_round**rounds for rounds in range(own_plies))
    return after_own + sum(a_round**rounds for rounds in range(opposing_plies + 1))


def cut_leaves(parameters: Parameters, depth: int, is_open: bool) -> float:
    opposing_cards = parameters.hand_size if is_open else _unseen_at_start(parameters)
    return _hand_step_lines(parameters, depth + depth % PLAYERS, opposing_cards)


def expected_leaves(parameters: Parameters, depth: int, samples: int) -> float:
    stock = _unseen_at_start(parameters) - parameters.hand_size
    draws = math.perm(stock, min(depth, PLAYERS * parameters.hand_size))
    return samples * draws * _hand_step_lines(parameters, depth, parameters.hand_size)


def _hand_step_lines(parameters: Parameters, depth: int, opposing_cards: int) -> float:
    """Roughly, the ways to play the first `depth` hand steps."""
    captures_a_card = max(1, parameters.table_size / len(parameters.month_names))
    hands = parameters.hand_size, opposing_cards
    steps = range(min(depth, PLAYERS * parameters.hand_size))
    return math.prod((hands[step % PLAYERS] - step // PLAYERS) * captures_a_card for step in steps)


def _unseen_at_start(parameters: Parameters) -> int:
    return parameters.deck.bit_count() - parameters.table_size - parameters.hand_size


def require_feasible(search: str, leaves: float) -> None:
    if leaves > MAX_LEAVES:
        raise ValueError(
            f"{search} would visit about {leaves:.1e} leaves for one move of this game, "
            f"and the limit is {MAX_LEAVES:.0e}"
        )
