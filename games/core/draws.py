"""How a resampler says that it drew a step otherwise than chance would.

An array of draws has, for each step of the resampled history, the probability with which the
resampler wrote it, given the steps before. A search divides by it, to weigh the history fairly.
"""

from skull_spiel.games.core.contract import Array
from skull_spiel.games.jit.compiling import compiled

# Such a step of chance came up in proportion to its chance, and such a player's move was known.
UNREPORTED = 0.0


@compiled
def report_draw(draws: Array, step: int, probability: float) -> None:
    """`actions[step]` was drawn with this probability. Callers who weigh nothing give no room."""
    if not 0 < probability <= 1:
        raise ValueError("a resampler's draw must have a probability above 0, and at most 1")
    if step < len(draws):
        draws[step] = probability
