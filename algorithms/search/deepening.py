"""Iterative deepening under a budget."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from skull_spiel.algorithms.search.variation import LOSS, WIN, BudgetSpent, Finding, Variation

# Searches to the variation's horizon, given the values at the depths before.
Search: TypeAlias = Callable[[Variation, Sequence[float]], float]


def deepen(variation: Variation, search: Search, depths: Iterable[int], nodes: int) -> Finding:
    """The result of the deepest search that was finished. The first always is.

    It stops at an exact value. So if no depth is skipped, a winner takes a shortest way and a loser
    a longest.
    """
    status, favourites = variation.status, variation.favourites
    values: list[float] = []
    action = favourites.item(0)
    for depth in depths:
        status["horizon"], status["has_guessed"] = depth, False
        try:
            value = search(variation, values)
        except BudgetSpent:
            break
        values.append(value)
        # In a lost position, the last depth's move holds out longest.
        if value > LOSS:
            action = favourites.item(0)
        reached, is_exact = depth, value in (LOSS, WIN) or not status["has_guessed"][0]
        if is_exact:
            break
        status["budget"] = nodes
    # Adding zero turns negamax's -0.0 into 0.0.
    return Finding(action, values[-1] + 0.0, is_exact, reached, status["nodes"].item())
