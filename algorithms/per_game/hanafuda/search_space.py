"""The Amê slides' estimate of the nodes in a search (Cruz et al., 2015)."""

import math

from skull_spiel.algorithms.arguments.checks import as_count

# The slides' options at a ply.
OWN_OPTIONS = 21
OPPOSING_OPTIONS = 36


def search_space(depth: int, as_printed: bool = False) -> int:
    """As printed, the second sum runs to ⌈depth / 2⌉, which is a ply too deep at odd depths."""
    depth = as_count("depth", depth)
    own_plies = math.ceil(depth / 2)
    opposing_plies = own_plies if as_printed else depth // 2
    a_round = OWN_OPTIONS * OPPOSING_OPTIONS
    after_own = sum(OWN_OPTIONS * a_round**rounds for rounds in range(own_plies))
    return after_own + sum(a_round**rounds for rounds in range(opposing_plies + 1))
