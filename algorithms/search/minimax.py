"""Minimax and its pruning relatives. Each gives the same value, and prefers the same root move."""

import numpy as np

from skull_spiel.algorithms.search.variation import (
    LOSS,
    WIN,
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
