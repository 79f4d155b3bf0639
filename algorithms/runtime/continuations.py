"""Copies of some games of a batch, played on from where those stand."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from skull_spiel.algorithms.runtime.batches import (
    GameBatch,
    Games,
    bytes_a_game,
    make_move,
    mark_legal,
)
from skull_spiel.algorithms.runtime.playouts import draw_outcome, play_out
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.words import CHAPTER_MARK
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.intrinsics import copy_into, scratch

# A policy's probabilities, by game and action, in these games. Each offers a choice.
Asker: TypeAlias = Callable[[GameBatch, Array], Array]

# In place of an action: the game only plays on.
NO_MOVE = -1
# A batch has at most so many games, and spans about so many bytes, of which it uses few.
MAX_GAMES, MAX_BYTES = 4096, 200_000_000


def games_a_batch(engine: Engine) -> int:
    """At least one for each action."""
    fitting = min(MAX_GAMES, MAX_BYTES // bytes_a_game(engine))
    return max(fitting, len(engine.definition.action_names))


class Continuations(GameBatch):
    """With `one_chapter`, a game is set aside as soon as a new chapter begins."""

    def copy_from(self, source: GameBatch, originals: Array) -> Array:
        """Fills the first rows, and returns them. Copies of one game share its random numbers."""
        _copy(source.games, originals, self.games)
        return self.rows[: len(originals)]

    def advance(self, rows: Array, actions: Array, one_chapter: bool = False) -> Array:
        """Plays the actions, and then chance and forced moves. Returns the rows with a choice."""
        waiting = np.empty_like(rows)
        count = _advance(self.engine.record, self.games, rows, actions, one_chapter, waiting)
        return waiting[:count]

    def follow(self, rows: Array, ask: Asker, one_chapter: bool = False) -> int:
        """From their choices on, all players follow a policy. Returns how often it was asked."""
        asked = 0
        while len(rows):
            asked += len(rows)
            rows = self.advance(rows, self.draw(rows, ask(self, rows)), one_chapter)
        return asked

    def finish_at_random(self, rows: Array) -> int:
        """Like `follow` for uniform play, but much faster. It leaves only the returns."""
        return _finish_at_random(self.engine.record, self.games, rows)


@inlined
def begins_chapter(games: Games, row: int, log_start: int) -> bool:
    """Whether the log has a chapter's mark from here on."""
    found = False
    for index in range(log_start, games.statuses[row].log_end):
        found |= games.logs[row, index] == CHAPTER_MARK
    return found


@compiled
def _copy(source: Games, originals: Array, games: Games) -> None:
    for row in range(len(originals)):
        original = originals[row]
        status = source.statuses[original]
        copy_into(games.statuses[row], status)
        copy_into(games.positions[row], source.positions[original])
        copy_into(games.logs[row], source.logs[original][: status.log_end])
        copy_into(games.histories[row], source.histories[original][: status.moves])


@compiled
def _advance(
    engine: Record, games: Games, rows: Array, actions: Array, one_chapter: bool, waiting: Array
) -> int:
    options, count = scratch(OPTIONS), 0
    for index in range(len(rows)):
        row = rows[index]
        status, position = games.statuses[row], games.positions[row]
        options.count, options.actions[0] = actions[index] != NO_MOVE, actions[index]
        while True:
            log_start = status.log_end
            for move in range(options.count):
                make_move(engine, games, row, options.actions[move])
            if dispatch.to_act(position) == GAME_OVER:
                dispatch.returns(engine, position, games.returns[row])
                break
            if one_chapter and begins_chapter(games, row, log_start):
                break
            if not _find_moves(engine, position, status.chance, options):
                mark_legal(games.legal[row], options)
                waiting[count] = row
                count += 1
                break
    return count


@inlined
def _find_moves(engine: Record, position: Array, random: Record, options: Record) -> bool:
    """Offers the next moves that nobody chooses. If there are none, it offers the choice."""
    is_chance = dispatch.to_act(position) == CHANCE
    if is_chance and dispatch.draw_outcomes(engine, position, random, options):
        return True
    dispatch.list_options(engine, position, options)
    if is_chance:
        options.actions[0] = options.actions[draw_outcome(options, random)]
        options.count = 1
    return options.count == 1


@compiled
def _finish_at_random(engine: Record, games: Games, rows: Array) -> int:
    moves = 0
    for row in rows:
        decisions, _, _ = play_out(engine, games.positions[row], games.statuses[row].chance)
        dispatch.returns(engine, games.positions[row], games.returns[row])
        moves += decisions
    return moves
