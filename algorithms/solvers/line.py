"""A line of play in compiled code: a stack of positions, with every player's keys."""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.solvers.keys import PLAYER_WORD, extend, seal, word_keys
from skull_spiel.games import engine as rules
from skull_spiel.games import views
from skull_spiel.games.compiling import compiled, inlined
from skull_spiel.games.contract import Array, Record, record_type
from skull_spiel.games.engine import Engine
from skull_spiel.games.machine import copy_into, scratch
from skull_spiel.games.words import CHAPTER_MARK, MAX_NEWS, MAX_PLAYERS, NEWS, hears, word_of

MEMORY = record_type(
    log_end=np.int64,
    chapter=np.int64,
    chapter_start=np.int64,
    # Each player's information state so far, not yet sealed.
    keys=(np.int64, MAX_PLAYERS),
)
PAYOFFS = record_type(of=(np.float64, MAX_PLAYERS))
# No game has this seat, so it hears only what is told to everyone, or to all but one.
ONLOOKER = MAX_PLAYERS - 1


class Line(NamedTuple):
    positions: Array
    memories: Array
    # Shared by all levels: each reads up to its own end.
    log: Array
    word_keys: Array


def new_line(engine: Engine, levels: int = 1) -> Line:
    definition, record = engine.definition, engine.record
    entries = definition.players * definition.max_words + record.max_moves + MAX_NEWS
    return Line(
        np.zeros((levels, record.position_size), np.int64),
        np.zeros(levels, MEMORY),
        np.empty(entries, np.int32),
        word_keys(engine),
    )


@compiled
def begin(engine: Record, line: Line) -> None:
    """Puts the start of the game on level 0."""
    news, memory = scratch(NEWS), line.memories[0]
    memory.log_end = memory.chapter = memory.chapter_start = 0
    for player in range(engine.players):
        memory.keys[player] = extend(0, line.word_keys[PLAYER_WORD + player])
    rules.start(engine, line.positions[0], news)
    _remember(engine, line, memory, news)
    memory.chapter = 0


@inlined
def play(engine: Record, line: Line, level: int, action: int) -> None:
    """Makes a move in place."""
    news = scratch(NEWS)
    rules.apply(engine, line.positions[level], action, news)
    _remember(engine, line, line.memories[level], news)


@inlined
def branch(engine: Record, line: Line, level: int, action: int) -> None:
    """Makes a move on a copy, one level up."""
    copy_into(line.positions[level + 1], line.positions[level])
    copy_into(line.memories[level + 1], line.memories[level])
    play(engine, line, level + 1, action)


@inlined
def _remember(engine: Record, line: Line, memory: Record, news: Record) -> None:
    for index in range(news.count):
        entry = news.entries[index]
        line.log[memory.log_end] = entry
        memory.log_end += 1
        if entry == CHAPTER_MARK:
            memory.chapter += 1
            memory.chapter_start = memory.log_end
        for player in range(engine.players):
            if hears(player, entry):
                memory.keys[player] = extend(memory.keys[player], line.word_keys[word_of(entry)])


@inlined
def key_at(engine: Record, line: Line, level: int, perfect_recall: bool, actions: int) -> int:
    """The key of the acting player's information state or observation."""
    if perfect_recall:
        return seal(line.memories[level].keys[line.positions[level, 0]], actions)
    return seal(_observation_key(engine, line, level), actions)


@compiled
def _observation_key(engine: Record, line: Line, level: int) -> int:
    summary, memory = scratch(NEWS), line.memories[level]
    player = rules.to_act(line.positions[level])
    views.summarise(engine, line.positions[level], player, summary)
    key = extend(0, line.word_keys[PLAYER_WORD + player])
    for index in range(summary.count):
        key = extend(key, line.word_keys[summary.entries[index]])
    if engine.recent.rows:
        for entry in line.log[memory.chapter_start : memory.log_end]:
            if hears(player, entry):
                key = extend(key, line.word_keys[word_of(entry)])
    return key


@compiled
def public_key(line: Line, level: int, log_start: int) -> int:
    """The key of what an onlooker heard from this point of the log on."""
    key = 0
    for entry in line.log[log_start : line.memories[level].log_end]:
        if hears(ONLOOKER, entry):
            key = extend(key, line.word_keys[word_of(entry)])
    return key
