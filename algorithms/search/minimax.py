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
from skull_spiel.games.compiling import compiled


@compiled
def minimax(line: Variation, ply: int) -> float:
    if is_leaf(line, ply):
        return value_for_max(line, ply)
    best = LOSS if is_max(ply) else WIN
    for move in range(list_moves(line, ply)):
        visit(line, ply, move)
        value = minimax(line, ply + 1)
        if value > best if is_max(ply) else value < best:
            best = value
            prefer(line, ply, move)
    return best


@compiled
def negamax(line: Variation, ply: int) -> float:
    if is_leaf(line, ply):
        return value_for_mover(line, ply)
    best = LOSS
    for move in range(list_moves(line, ply)):
        visit(line, ply, move)
        value = -negamax(line, ply + 1)
        if value > best:
            best = value
            prefer(line, ply, move)
    return best


@compiled
def alpha_beta(line: Variation, ply: int, alpha: float, beta: float) -> float:
    """Knuth and Moore (1975). A result at or beyond an end of the window is only a bound."""
    if is_leaf(line, ply):
        return value_for_mover(line, ply)
    for move in range(list_moves(line, ply)):
        visit(line, ply, move)
        value = -alpha_beta(line, ply + 1, -beta, -alpha)
        if value > alpha:
            alpha = value
            prefer(line, ply, move)
        if alpha >= beta:
            break
    return alpha


def aspiration(line: Variation, guess: float, window: float) -> float:
    """Alpha-beta near a guess, and again in full if the value is not there."""
    alpha, beta = max(guess - window, LOSS), min(guess + window, WIN)
    value = alpha_beta(line, 0, alpha, beta)
    if value <= alpha or value >= beta:
        return alpha_beta(line, 0, LOSS, WIN)
    return value


@compiled
def scout(line: Variation, ply: int) -> float:
    """Pearl (1980): after the first child, evaluate only those that TEST shows to be better."""
    if is_leaf(line, ply):
        return value_for_max(line, ply)
    best = LOSS if is_max(ply) else WIN
    for move in range(list_moves(line, ply)):
        visit(line, ply, move)
        if move == 0 or (
            exceeds(line, ply + 1, best, False)
            if is_max(ply)
            else not exceeds(line, ply + 1, best, True)
        ):
            best = scout(line, ply + 1)
            prefer(line, ply, move)
        if best == (WIN if is_max(ply) else LOSS):
            break
    return best


@compiled
def exceeds(line: Variation, ply: int, bound: float, or_equals: bool) -> bool:
    """Scout's TEST, for `>` or `>=`. MAX needs one child to say yes, and MIN needs them all."""
    if is_leaf(line, ply):
        value = value_for_max(line, ply)
        return value >= bound if or_equals else value > bound
    for move in range(list_moves(line, ply)):
        visit(line, ply, move)
        if exceeds(line, ply + 1, bound, or_equals) == is_max(ply):
            prefer(line, ply, move)
            return is_max(ply)
    return not is_max(ply)


@compiled
def negascout(line: Variation, ply: int, alpha: float, beta: float) -> float:
    """Reinefeld (1983): alpha-beta, with an empty window as its TEST."""
    if is_leaf(line, ply):
        return value_for_mover(line, ply)
    for move in range(list_moves(line, ply)):
        visit(line, ply, move)
        ceiling = beta if move == 0 else np.nextafter(alpha, WIN)
        value = -negascout(line, ply + 1, -ceiling, -alpha)
        if ceiling <= value < beta:
            value = -negascout(line, ply + 1, -beta, -alpha)
        if value > alpha:
            alpha = value
            prefer(line, ply, move)
        if alpha >= beta:
            break
    return alpha
