"""The line of play that a search is looking at, in a game of two players who see everything.

A ply is a number of moves below the root. The searcher, MAX, moves at the even ones: where a player
moves twice running, the other is given a forced `PASS` between. Values are the searcher's payoffs,
scaled so that the best is `WIN`. An unfinished position is worth the game's `estimate`, or a draw.
"""

from typing import NamedTuple

import numpy as np
import pyspiel

from skull_spiel.algorithms.game_access import compiled_game
from skull_spiel.algorithms.runtime.position_stack import make_child
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.engine import ENGINE, Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import below
from skull_spiel.games.core.words import NEWS
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import call, copy_into
from skull_spiel.games.jit.signals import hear_signals

GAMES = "skull_spiel's two-player games without chance or hidden cards"
WIN, DRAW, LOSS = 1.0, 0.0, -1.0
PASS = -1
UNLIMITED = 2**62
# Ctrl-C is heard after this many moves.
_SLICE = 1 << 14

_STATUS = record_type(
    engine=ENGINE,
    estimate=np.int64,  # an address, or 0
    best_payoff=np.float64,
    horizon=np.int64,
    has_guessed=np.int64,
    # Whether a finished game was worth something between a win, a draw and a loss.
    has_margins=np.int64,
    nodes=np.int64,
    budget=np.int64,
    steps=np.int64,
    payoffs=(np.float64, 2),
    news=NEWS,
)


class Variation(NamedTuple):
    # One record. As an array it reaches compiled code several times sooner.
    status: Array
    positions: Array
    moves: Array
    # The best action so far at each ply.
    favourites: Array


class Finding(NamedTuple):
    """What one search found."""

    action: int
    # For the player who searched.
    value: float
    # Whether the value is that of perfect play, and no guess.
    is_exact: bool
    # How many moves ahead it looked.
    depth: int
    nodes: int


class BudgetSpent(Exception):
    """Unwinds a search that has visited all the nodes that it may."""


def is_searchable(game: pyspiel.Game) -> bool:
    kind = game.get_type()
    return bool(
        compiled_game.is_ours(game)
        and game.num_players() == 2
        and kind.chance_mode == pyspiel.GameType.ChanceMode.DETERMINISTIC
        and kind.information == pyspiel.GameType.Information.PERFECT_INFORMATION
    )


def new_variation(engine: Engine) -> Variation:
    """Room for any search in this game. Keep the engine alive with it."""
    definition, status = engine.definition, np.zeros(1, _STATUS)
    status["engine"] = engine.record
    status["estimate"] = getattr(engine.estimator, "address", 0)
    status["best_payoff"] = max(definition.max_return, -definition.min_return)
    plies = 2 * definition.max_decisions + 1
    positions = np.empty((plies, engine.record.position_size), np.int64)
    return Variation(status, positions, np.empty(plies, OPTIONS), np.empty(plies, np.int64))


@compiled
def begin(variation: Variation, history: Array, random: Record) -> None:
    """Puts the root after these actions.

    Its moves are shuffled, so the first of the best is a fair pick among them.
    """
    status, root, moves = variation.status[0], variation.positions[0], variation.moves[0]
    dispatch.start(status.engine, root, status.news)
    for action in history:
        dispatch.apply(status.engine, root, action, status.news)
    dispatch.list_options(status.engine, root, moves)
    for last in range(moves.count - 1, 0, -1):
        _swap(moves, last, below(random, last + 1))
    for ply in range(len(variation.moves)):
        variation.favourites[ply] = moves.actions[0]
    status.nodes, status.budget, status.has_margins = 0, UNLIMITED, False


@compiled
def _swap(moves: Record, first: int, second: int) -> None:
    moves.actions[first], moves.actions[second] = moves.actions[second], moves.actions[first]


@compiled
def is_max(ply: int) -> bool:
    return ply % 2 == 0


@inlined
def is_over(variation: Variation, ply: int) -> bool:
    return variation.positions[ply, 0] == GAME_OVER


@inlined
def is_leaf(variation: Variation, ply: int) -> bool:
    return ply == variation.status[0].horizon or is_over(variation, ply)


@inlined
def value_for_max(variation: Variation, ply: int) -> float:
    """The payoff of a finished game, and otherwise a guess."""
    status, position = variation.status[0], variation.positions[ply]
    if is_over(variation, ply):
        dispatch.returns(status.engine, position, status.payoffs)
        status.has_margins |= 0 < abs(status.payoffs[0]) < status.best_payoff
    else:
        status.has_guessed = True
        if not status.estimate:
            return DRAW
        call(status.estimate, (position, status.engine.tables, status.payoffs))
    return status.payoffs[variation.positions[0, 0]] / status.best_payoff


@inlined
def value_for_mover(variation: Variation, ply: int) -> float:
    value = value_for_max(variation, ply)
    return value if is_max(ply) else -value


@inlined
def list_moves(variation: Variation, ply: int) -> int:
    """Returns how many there are. Below the root, the mover's two killer moves come first."""
    moves = variation.moves[ply]
    if (variation.positions[ply, 0] == variation.positions[0, 0]) != is_max(ply):
        moves.count, moves.actions[0] = 1, PASS
    elif ply > 0:
        dispatch.list_options(variation.status[0].engine, variation.positions[ply], moves)
        place = _bring_forward(moves, variation.favourites[ply], 0)
        if ply + 2 < len(variation.moves):
            _bring_forward(moves, variation.favourites[ply + 2], place)
    return moves.count


@compiled
def _bring_forward(moves: Record, action: int, place: int) -> int:
    """Moves the action up to this place, if it is there to move. Returns the next free place."""
    for move in range(place, moves.count):
        if moves.actions[move] == action:
            _swap(moves, place, move)
            return place + 1
    return place


@inlined
def action_of(variation: Variation, ply: int, move: int) -> int:
    return variation.moves[ply].actions[move]


@inlined
def prefer(variation: Variation, ply: int, move: int) -> None:
    """Notes the best move so far: at the root the choice, and below it the killer move."""
    variation.favourites[ply] = action_of(variation, ply, move)


@inlined
def visit(variation: Variation, ply: int, move: int) -> None:
    """Puts a listed move's position at the next ply, and counts it as a node."""
    status = variation.status[0]
    if status.nodes >= status.budget:
        raise BudgetSpent
    status.nodes += 1
    play(variation, ply, action_of(variation, ply, move))


@inlined
def play(variation: Variation, ply: int, action: int) -> None:
    status, positions = variation.status[0], variation.positions
    status.steps += 1
    if status.steps % _SLICE == 0:
        hear_signals()
    if action == PASS:
        copy_into(positions[ply + 1], positions[ply])
    else:
        make_child(status.engine, positions, ply, action, status.news)
