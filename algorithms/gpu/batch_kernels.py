"""A batch's kernels, each for one game. They call the same steps as the CPU's loops.

An error ends a GPU's thread in silence. So a thread marks its game as failed, and clears the mark
when it is done.
"""

from typing import NamedTuple

from torch import Tensor

from skull_spiel.algorithms.runtime.batch_kernels import (
    MAX_DEALS,
    NO_MOVE,
    Advance,
    Games,
    advance_game,
    begin_game,
    draw,
)
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import GAME_OVER, Array
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.intrinsics import scratch

SOUND, ILLEGAL, FAILED = range(3)


class Held(NamedTuple):
    """What a batch keeps on the device."""

    # One of each.
    engine: Array
    no_seeds: Array
    games: Games
    # By game: `SOUND`, or what went wrong.
    faults: Array


class Step(NamedTuple):
    """What an environment's step takes and gives, by game; and the worst fault so far."""

    actions: Tensor
    refused: Tensor
    rewards: Tensor
    terminated: Tensor
    worst: Tensor


@compiled
def _move(held: Held, row: int, action: int, is_new: bool) -> None:
    how = Advance(False, held.games.skips_forced, False, held.no_seeds[:0])
    if is_new:
        begin_game(held.engine[0], held.games, row)
    advance_game(held.engine[0], held.games, row, action, how, scratch(OPTIONS))


@compiled
def play(index: int, held: Held, rows: Array, actions: Array, is_new: bool) -> None:
    held.faults[rows[index]] = FAILED
    _move(held, rows[index], actions[index], is_new)
    held.faults[rows[index]] = SOUND


@compiled
def choose(index: int, held: Held, rows: Array, probabilities: Array, actions: Array) -> None:
    end = index + 1
    draw(held.games.statuses, rows[index:end], probabilities[index:end], actions[index:end])


@compiled
def check(row: int, held: Held, step: Step) -> None:
    action, legal = step.actions[row], held.games.legal[row]
    if step.worst[0] == SOUND and not (0 <= action < len(legal) and legal[action]):
        held.faults[row], step.refused[row] = ILLEGAL, action


@compiled
def step_or_restart(row: int, held: Held, step: Step, resets: bool) -> None:
    """After a fault no game moves, until the host has heard of it."""
    games, is_over = held.games, False
    if step.worst[0] == SOUND:
        held.faults[row] = FAILED
        _move(held, row, NO_MOVE if resets else step.actions[row], resets)
        is_over = dispatch.to_act(games.positions[row]) == GAME_OVER
    step.terminated[row] = is_over and not resets
    for player in range(step.rewards.shape[1]):
        step.rewards[row, player] = games.returns[row, player] if step.terminated[row] else 0
    for _ in range(MAX_DEALS if step.worst[0] == SOUND else 0):
        if dispatch.to_act(games.positions[row]) != GAME_OVER:
            held.faults[row] = SOUND
            return
        _move(held, row, NO_MOVE, True)


@compiled
def observe(
    index: int,
    held: Held,
    rows: Array,
    players: Array,
    words: tuple[bool, bool],
    ones: Array,
    tensors: Array,
) -> None:
    """Into zeroed tensors. `words` says whether the view has any, and whether it has all."""
    row, games = rows[index], held.games
    if held.faults[row] == FAILED:
        return
    before, held.faults[row] = held.faults[row], FAILED
    log, listed = games.logs[row][: games.statuses[row].log_end * words[0]], ones[index]
    count = views.list_ones(
        held.engine[0], games.positions[row], log, players[index], words[1], listed
    )
    for number in range(count):
        tensors[index, listed[number]] = 1
    if count != views.MISFIT:
        held.faults[row] = before
