"""What the two searches share: the value of a leaf, and the limit on their size."""

import math

from skull_spiel.games.core.contract import Position
from skull_spiel.games.hanafuda.parameters import MAX_HAND_SIZE, PLAYERS, Parameters
from skull_spiel.games.hanafuda.scoring import score
from skull_spiel.games.jit.compiling import compiled

# The hand steps of the longest game.
MAX_DEPTH = PLAYERS * MAX_HAND_SIZE
# For one move, which then takes minutes.
MAX_LEAVES = 10**10


@compiled
def lead_of(position: Position, seat: int) -> int:
    return score(position.pile[seat]) - score(position.pile[1 - seat])


def hand_step_lines(parameters: Parameters, depth: int, opposing_cards: int) -> float:
    """Roughly, the ways to play the first `depth` hand steps."""
    captures_a_card = max(1, parameters.table_size / len(parameters.month_names))
    hands = parameters.hand_size, opposing_cards
    steps = range(min(depth, PLAYERS * parameters.hand_size))
    return math.prod((hands[step % PLAYERS] - step // PLAYERS) * captures_a_card for step in steps)


def unseen_at_start(parameters: Parameters) -> int:
    return parameters.deck.bit_count() - parameters.table_size - parameters.hand_size


def require_feasible(search: str, leaves: float) -> None:
    if leaves > MAX_LEAVES:
        raise ValueError(
            f"{search} would visit about {leaves:.1e} leaves for one move of this game, "
            f"and the limit is {MAX_LEAVES:.0e}"
        )
