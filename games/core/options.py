"""The list in which the rules offer legal actions and chance outcomes."""

import numpy as np

from skull_spiel.games.core.contract import Record, record_type
from skull_spiel.games.jit.compiling import compiled

MAX_OPTIONS = 1024
_TOO_MANY = f"a state may offer at most {MAX_OPTIONS} options"

# `bridge.cc` has the same layout.
OPTIONS = record_type(
    count=np.int64,
    actions=(np.int64, MAX_OPTIONS),
    chances=(np.float64, MAX_OPTIONS),
)


@compiled
def offer(options: Record, action: int) -> None:
    """Adds a legal action."""
    if options.count >= MAX_OPTIONS:
        raise IndexError(_TOO_MANY)
    options.actions[options.count] = action
    options.count += 1


@compiled
def offer_chance(options: Record, outcome: int, probability: float) -> None:
    """Adds a chance outcome."""
    offer(options, outcome)
    options.chances[options.count - 1] = probability
