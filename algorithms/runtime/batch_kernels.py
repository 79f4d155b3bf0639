"""The arrays of a batch of games, and the compiled loops over them."""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.runtime.keys import Key, key_in
from skull_spiel.algorithms.runtime.playouts import draw_outcome, play_out
from skull_spiel.algorithms.runtime.position_stack import (
    TOO_MANY_MOVES,
    TOO_MANY_WORDS,
    PositionStack,
)
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import CHANCE, GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import RANDOM, scramble, uniform
from skull_spiel.games.core.words import CHAPTER_MARK, NEWS
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.failures import RulesError
from skull_spiel.games.jit.intrinsics import copy_into, scratch

# In place of an action: the game only plays on.
NO_MOVE = -1
# Where a game that ends before a choice is dealt again, that is done up to so many times.
MAX_DEALS = 10_000
# Each game has its own random numbers, so it does not depend on the others, or on threads.
STATUS = record_type(
    deals=np.int64, log_end=np.int64, moves=np.int64, chance=RANDOM, players=RANDOM
)


class Games(NamedTuple):
    """A row a game."""

    statuses: Array
    positions: Array
    logs: Array
    histories: Array
    legal: Array
    # Those of the row's latest finished game.
    returns: Array
    # Whether a player's only legal action is played inside, as chance is.
    skips_forced: bool


class Advance(NamedTuple):
    """How a game goes on to its next choice."""

    # Whether chance uses the rule `random_outcomes`.
    draws_quickly: bool
    skips_forced: bool
    # Whether the game is set aside as soon as a new chapter begins.
    one_chapter: bool
    # By row, the seed of the present chapter's chance. With none, one stream runs on.
    chapter_seeds: Array


@compiled
def begin_games(engine: Record, games: Games, rows: Array) -> None:
    for row in rows:
        begin_game(engine, games, row)


@compiled
def replay(engine: Record, games: Games, row: int, history: Array) -> None:
    begin_game(engine, games, row)
    for action in history:
        make_move(engine, games, row, action)


@inlined
def begin_game(engine: Record, games: Games, row: int) -> None:
    news, status = scratch(NEWS), games.statuses[row]
    status.deals += 1
    status.log_end = status.moves = 0
    dispatch.start(engine, games.positions[row], news)
    _log(games, row, news)


@inlined
def make_move(engine: Record, games: Games, row: int, action: int) -> None:
    news, status = scratch(NEWS), games.statuses[row]
    if status.moves == engine.max_moves:
        raise RulesError(TOO_MANY_MOVES)
    dispatch.apply(engine, games.positions[row], action, news)
    games.histories[row, status.moves] = action
    status.moves += 1
    _log(games, row, news)


@inlined
def _log(games: Games, row: int, news: Record) -> None:
    status = games.statuses[row]
    if status.log_end + news.count > games.logs.shape[1]:
        raise RulesError(TOO_MANY_WORDS)
    for index in range(news.count):
        games.logs[row, status.log_end + index] = news.entries[index]
    status.log_end += news.count


@inlined
def begins_chapter(games: Games, row: int, log_start: int) -> bool:
    """Whether the log has a chapter's mark from here on."""
    found = False
    for index in range(log_start, games.statuses[row].log_end):
        found |= games.logs[row, index] == CHAPTER_MARK
    return found


@compiled
def copy_games(source: Games, originals: Array, games: Games) -> None:
    for row in range(len(originals)):
        _copy_game(source, originals[row], games, row)


@inlined
def _copy_game(source: Games, original: int, games: Games, row: int) -> None:
    status = source.statuses[original]
    copy_into(games.statuses[row], status)
    copy_into(games.positions[row], source.positions[original])
    copy_into(games.logs[row], source.logs[original][: status.log_end])
    copy_into(games.histories[row], source.histories[original][: status.moves])


@compiled
def spread_decisions(engine: Record, games: Games, history: Array) -> int:
    """Puts one game in a row for each of its decisions, and returns how many they are."""
    options, row = scratch(OPTIONS), 0
    begin_game(engine, games, row)
    for action in history:
        if dispatch.to_act(games.positions[row]) != CHANCE:
            dispatch.list_options(engine, games.positions[row], options)
            mark_legal(games.legal[row], options)
            _copy_game(games, row, games, row + 1)
            row += 1
        make_move(engine, games, row, action)
    return row


@compiled
def advance(
    engine: Record, games: Games, rows: Array, actions: Array, how: Advance, waiting: Array
) -> int:
    options, count = scratch(OPTIONS), 0
    for index in range(len(rows)):
        if advance_game(engine, games, rows[index], actions[index], how, options):
            waiting[count] = rows[index]
            count += 1
    return count


@inlined
def advance_game(
    engine: Record, games: Games, row: int, action: int, how: Advance, options: Record
) -> bool:
    """Whether it stops at a choice. `max_moves` bounds its loop."""
    status, position = games.statuses[row], games.positions[row]
    options.count, options.actions[0] = action != NO_MOVE, action
    while True:
        log_start = status.log_end
        for move in range(options.count):
            make_move(engine, games, row, options.actions[move])
        if dispatch.to_act(position) == GAME_OVER:
            dispatch.returns(engine, position, games.returns[row])
            return False
        if (how.one_chapter or len(how.chapter_seeds)) and begins_chapter(games, row, log_start):
            if how.one_chapter:
                return False
            status.chance.state = scramble(how.chapter_seeds[row])
            how.chapter_seeds[row] = status.chance.state
        if not _find_moves(engine, position, status.chance, how, options):
            mark_legal(games.legal[row], options)
            return True


@inlined
def _find_moves(
    engine: Record, position: Array, random: Record, how: Advance, options: Record
) -> bool:
    """Offers the next moves that nobody chooses. If there are none, it offers the choice."""
    is_chance = dispatch.to_act(position) == CHANCE
    if (
        is_chance
        and how.draws_quickly
        and dispatch.draw_outcomes(engine, position, random, options)
    ):
        return True
    dispatch.list_options(engine, position, options)
    if is_chance:
        options.actions[0] = options.actions[draw_outcome(options, random)]
        options.count = 1
    return is_chance or (how.skips_forced and options.count == 1)


@compiled
def finish_at_random(engine: Record, games: Games, rows: Array) -> int:
    moves = 0
    for row in rows:
        decisions, _, _ = play_out(engine, games.positions[row], games.statuses[row].chance)
        dispatch.returns(engine, games.positions[row], games.returns[row])
        moves += decisions
    return moves


@compiled
def write_keys(
    engine: Record, games: Games, rows: Array, key: Key, by_word: Array, keys: Array
) -> None:
    for number, row in enumerate(rows):
        log, actions = games.logs[row][: games.statuses[row].log_end], 0
        for is_legal in games.legal[row]:
            actions += is_legal
        remembered = log[views.memory_start(engine, log, key.perfect_recall) :]
        keys[number] = key_in(engine, key, games.positions[row], remembered, by_word, actions)


@inlined
def copy_from_stack(
    stack: PositionStack, level: int, options: Record, games: Games, row: int
) -> None:
    """All that the views need, which leaves out the history."""
    copy_into(games.positions[row], stack.positions[level])
    games.statuses[row].log_end = stack.memories[level].log_end
    for index in range(stack.memories[level].log_end):
        games.logs[row, index] = stack.log[index]
    mark_legal(games.legal[row], options)


@inlined
def mark_legal(legal: Array, options: Record) -> None:
    for action in range(len(legal)):
        legal[action] = False
    for index in range(options.count):
        legal[options.actions[index]] = True


@compiled
def list_ones(
    engine: Record,
    games: Games,
    rows: Array,
    players: Array,
    has_words: bool,
    perfect_recall: bool,
    ones: Array,
    starts: Array,
    seen: Array,
) -> bool:
    count = 0
    for number in range(len(rows)):
        row, player, listed = rows[number], players[number], ones[count:]
        log = games.logs[row][: games.statuses[row].log_end * has_words]
        length = views.list_ones(engine, games.positions[row], log, player, perfect_recall, listed)
        if length == views.MISFIT:
            return False
        # The rules may mark a place twice, and a sparse matrix would add the two.
        for place in listed[:length]:
            ones[count] = place
            if place < engine.pieces_size:
                count -= seen[place] == number + 1
                seen[place] = number + 1
            count += 1
        starts[number + 1] = count
    return True


@compiled
def draw(statuses: Array, rows: Array, probabilities: Array, actions: Array) -> None:
    for index in range(len(rows)):
        left, actions[index] = uniform(statuses[rows[index]].players), NO_MOVE
        for action in range(probabilities.shape[1]):
            # If rounding leaves something over, the last possible action takes it.
            if probabilities[index, action] > 0:
                actions[index] = action
                left -= probabilities[index, action]
                if left < 0:
                    break
