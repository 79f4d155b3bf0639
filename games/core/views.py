"""What one player knows, in any game: their words, their tensors, and a history that fits them."""

import numpy as np

from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.core.tensors import TENSOR
from skull_spiel.games.core.words import CHAPTER_MARK, NEWS, hears, word_of
from skull_spiel.games.jit.compiling import compiled
from skull_spiel.games.jit.deferred import resolve
from skull_spiel.games.jit.intrinsics import ask, call, scratch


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
def _memory_start(engine: Record, log: Array, perfect_recall: bool) -> int:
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
    return shown + recall(log[_memory_start(engine, log, perfect_recall) :], player, words[shown:])


@compiled
def write_tensor(
    engine: Record, position: Array, log: Array, player: int, perfect_recall: bool, tensor: Array
) -> bool:
    """Fills a zeroed tensor. False means that the game broke the sizes it declared."""
    marked = scratch(TENSOR)
    marked.offset = marked.count = 0
    call(engine.write_tensor, (position, engine.tables, player, marked))
    if marked.offset != engine.pieces_size:
        return False
    for index in range(marked.count):
        if not 0 <= marked.marks[index] < engine.pieces_size:
            return False
        tensor[marked.marks[index]] = 1

    piece = engine.history if perfect_recall else engine.recent
    row = engine.pieces_size
    for entry in log[_memory_start(engine, log, perfect_recall) :]:
        column = engine.columns[word_of(entry)]
        if not hears(player, entry) or column < 0:
            continue
        if row == len(tensor):
            return False
        if piece.is_binary:
            for bit in range(piece.width):
                tensor[row + bit] = np.float32((column + 1) >> bit & 1)
        else:
            tensor[row + column] = 1
        row += piece.width
    return True


@compiled
def resample(
    engine: Record, player: int, words: Array, random: Record, position: Array, actions: Array
) -> int:
    """Writes a history in which the player learns these words, and returns its length.

    The game must hide something. `position` is scratch, and `actions` has room for a whole game.
    """
    for index in range(len(position)):
        position[index] = 0
    return ask(
        resolve(engine.resample),
        (position, engine.tables, player, words, len(words), random, actions, len(actions)),
    )
