"""Minimax and its pruning relatives. Each gives the same value, and prefers the same root move."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from skull_spiel.algorithms.search.variation import (
    LOSS,
    WIN,
    BudgetSpent,
    Finding,
    Variation,
    is_leaf,
    is_max,
    list_moves,
    prefer,
    value_for_max,
    value_for_mover,
    visit,
)
from skull_spiel.games.jit.compiling import compiled

# Searches to the variation's horizon, given the values at the depths before.
Search: TypeAlias = Callable[[Variation, Sequence[float]], float]


@compiled
def minimax(variation: Variation, ply: int) -> float:
    if is_leaf(variation, ply):
        return value_for_max(variation, ply)
    best = LOSS if is_max(ply) else WIN
    for move in range(list_moves(variation, ply)):
        visit(variation, ply, move)
        value = minimax(variation, ply + 1)
        if value > best if is_max(ply) else value < best:
            best = value
            prefer(variation, ply, move)
    return best


@compiled
def negamax(variation: Variation, ply: int) -> float:
    if is_leaf(variation, ply):
        return value_for_mover(variation, ply)
    best = LOSS
    for move in range(list_moves(variation, ply)):
        visit(variation, ply, move)
        value = -negamax(variation, ply + 1)
        if value > best:
            best = value
            prefer(variation, ply, move)
    return best


@compiled
def alpha_beta(variation: Variation, ply: int, alpha: float, beta: float) -> float:
    """Knuth and Moore (1975). A result at or beyond an end of the window is only a bound."""
    if is_leaf(variation, ply):
        return value_for_mover(variation, ply)
    for move in range(list_moves(variation, ply)):
        visit(variation, ply, move)
        value = -alpha_beta(variation, ply + 1, -beta, -alpha)
        if value > alpha:
            alpha = value
            prefer(variation, ply, move)
        if alpha >= beta:
            break
    return alpha


def aspiration(variation: Variation, guess: float, window: float) -> float:
    """Alpha-beta near a guess, and again in full if the value is not there."""
    alpha, beta = max(guess - window, LOSS), min(guess + window, WIN)
    value = alpha_beta(variation, 0, alpha, beta)
    if value <= alpha or value >= beta:
        return alpha_beta(variation, 0, LOSS, WIN)
    return value


@compiled
def scout(variation: Variation, ply: int) -> float:
    """Pearl (1980): after the first child, evaluate only those that TEST shows to be better."""
    if is_leaf(variation, ply):
        return value_for_max(variation, ply)
    best = LOSS if is_max(ply) else WIN
    for move in range(list_moves(variation, ply)):
        visit(variation, ply, move)
        if move == 0 or (
            exceeds(variation, ply + 1, best, False)
            if is_max(ply)
            else not exceeds(variation, ply + 1, best, True)
        ):
            best = scout(variation, ply + 1)
            prefer(variation, ply, move)
        if best == (WIN if is_max(ply) else LOSS):
            break
    return best


@compiled
def exceeds(variation: Variation, ply: int, bound: float, or_equals: bool) -> bool:
    """Scout's TEST, for `>` or `>=`. MAX needs one child to say yes, and MIN needs them all."""
    if is_leaf(variation, ply):
        value = value_for_max(variation, ply)
        return value >= bound if or_equals else value > bound
    for move in range(list_moves(variation, ply)):
        visit(variation, ply, move)
        if exceeds(variation, ply + 1, bound, or_equals) == is_max(ply):
            prefer(variation, ply, move)
            return is_max(ply)
    return not is_max(ply)


@compiled
def negascout(variation: Variation, ply: int, alpha: float, beta: float) -> float:
    """Reinefeld (1983): alpha-beta, with an empty window as its TEST."""
    if is_leaf(variation, ply):
        return value_for_mover(variation, ply)
    for move in range(list_moves(variation, ply)):
        visit(variation, ply, move)
        ceiling = beta if move == 0 else np.nextafter(alpha, WIN)
        value = -negascout(variation, ply + 1, -ceiling, -alpha)
        if ceiling <= value < beta:
            value = -negascout(variation, ply + 1, -beta, -alpha)
        if value > alpha:
            alpha = value
            prefer(variation, ply, move)
        if alpha >= beta:
            break
    return alpha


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
