"""Amê's Greedy, and its relatives that chase Shiko or Nanatan (Cruz et al., 2015)."""

from skull_spiel.games.cards.flower_cards import NO_CARD
from skull_spiel.games.core.contract import Position
from skull_spiel.games.hanafuda.matching import PLAYED, TAKEN, WILD_CARD
from skull_spiel.games.hanafuda.position import HAND_STEP
from skull_spiel.games.hanafuda.scoring import score
from skull_spiel.games.jit.compiling import compiled

# More than any pile is worth.
PRIORITY = 10_000


@compiled
def greedy_value(position: Position, action: int, targets: int) -> int:
    """A capture is worth the score that it leads to, but one with a target card comes first."""
    card, taken = PLAYED[action], TAKEN[action]
    if taken == NO_CARD:
        return -_gain(position.pile[0], card) - _gain(position.pile[1], card)
    captured = 1 << card | 1 << taken
    points = score(position.pile[position.to_act] | captured)
    if not captured & targets:
        return points
    if card == WILD_CARD and position.phase == HAND_STEP:
        return PRIORITY
    return 2 * PRIORITY + points


@compiled
def _gain(pile: int, card: int) -> int:
    return score(pile | 1 << card) - score(pile)
