"""What one player knows, in any game: their words, their tensors, and a history that fits them."""

import numpy as np

from skull_spiel.games.core.contract import Array, Record, record_type
from skull_spiel.games.core.draws import UNREPORTED
from skull_spiel.games.core.tensors import MAX_ONES, TENSOR
from skull_spiel.games.core.words import CHAPTER_MARK, NEWS, WORD_BITS, hears, word_of
from skull_spiel.games.jit.compiling import allocating, compiled
from skull_spiel.games.jit.deferred import resolve
from skull_spiel.games.jit.intrinsics import ask, call, scratch

# In place of a count, where the game broke the sizes that it declared.
MISFIT = -1

_NO_DRAWS = record_type(of=(np.float64, 1))


@compiled
def recall(log: Array, player: int, words: Array) -> int:
    """Writes the words that the player heard, and returns how many."""
    count = 0
    for entry in log:
        if hears(player, entry):
            words[count] = word_of(entry)
            count += 1
    return count


@compiled
def summarise(engine: Record, position: Array, player: int, summary: Record) -> None:
    summary.count = 0
    call(engine.summarise, (position, engine.tables, player, summary))


@compiled
def memory_start(engine: Record, log: Array, perfect_recall: bool) -> int:
    """Where the remembered part of the log begins."""
    if perfect_recall:
        return 0
    first = len(log)
    while engine.recent.rows and first > 0 and log[first - 1] != CHAPTER_MARK:
        first -= 1
    return first


@compiled
def write_words(
    engine: Record, position: Array, log: Array, player: int, perfect_recall: bool, words: Array
) -> int:
    """Writes the information state or the observation. `words` has room for the log and news."""
    shown = 0
    if not perfect_recall:
        summary = scratch(NEWS)
        summarise(engine, position, player, summary)
        shown = summary.count
        for index in range(shown):
            words[index] = summary.entries[index]
    return shown + recall(log[memory_start(engine, log, perfect_recall) :], player, words[shown:])


@compiled
def list_ones(
    engine: Record, position: Array, log: Array, player: int, perfect_recall: bool, ones: Array
) -> int:
    """Writes the places of a tensor's ones, and returns how many, or `MISFIT`.

    A place that the rules mark twice is listed twice. `ones` has room for `MAX_ONES` and for the
    ones of the last piece.
    """
    marked = scratch(TENSOR)
    marked.offset = marked.count = 0
    call(engine.write_tensor, (position, engine.tables, player, marked))
    if marked.offset != engine.pieces_size:
        return MISFIT
    for index in range(marked.count):
        if not 0 <= marked.ones[index] < engine.pieces_size:
            return MISFIT
        ones[index] = marked.ones[index]

    piece = engine.history if perfect_recall else engine.recent
    count, row = marked.count, engine.pieces_size
    for entry in log[memory_start(engine, log, perfect_recall) :]:
        column = engine.columns[word_of(entry)]
        if not hears(player, entry) or column < 0:
            continue
        if row == engine.pieces_size + piece.rows * piece.width:
            return MISFIT
        if piece.is_binary:
            for bit in range(piece.width):
                ones[count] = row + bit
                count += (column + 1) >> bit & 1
        else:
            ones[count] = row + column
            count += 1
        row += piece.width
    return count


@allocating
def write_tensor(
    engine: Record, position: Array, log: Array, player: int, perfect_recall: bool, tensor: Array
) -> bool:
    """Fills a zeroed tensor. False means that the game broke the sizes it declared."""
    ones = np.empty(MAX_ONES + len(log) * WORD_BITS, np.int32)
    count = list_ones(engine, position, log, player, perfect_recall, ones)
    for index in range(count):
        tensor[ones[index]] = 1
    return count != MISFIT


@compiled
def resample(
    engine: Record, player: int, words: Array, random: Record, position: Array, actions: Array
) -> int:
    """Writes a history in which the player learns these words, and returns its length.

    The game must hide something. `position` is scratch, and `actions` has room for a whole game.
    """
    no_room = scratch(_NO_DRAWS).of[:0]
    return resample_with_draws(engine, player, words, random, position, actions, no_room)


@compiled
def resample_with_draws(
    engine: Record,
    player: int,
    words: Array,
    random: Record,
    position: Array,
    actions: Array,
    draws: Array,
) -> int:
    """Like `resample`, and fills `draws`, which is as long as `actions`. See `draws.py`."""
    for index in range(len(position)):
        position[index] = 0
    for index in range(len(draws)):
        draws[index] = UNREPORTED
    given = position, engine.tables, player, words, len(words), random
    return ask(resolve(engine.resample), (*given, actions, len(actions), draws, len(draws)))
