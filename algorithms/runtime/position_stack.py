"""A line of play in compiled code: a stack of positions, with every player's keys."""

from typing import NamedTuple

import numpy as np

from skull_spiel.algorithms.runtime.keys import PLAYER_WORD, Key, extend, key_in, seal, word_keys
from skull_spiel.games.core import dispatch
from skull_spiel.games.core.contract import Array, Record, record_type
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.core.words import (
    CHAPTER_MARK,
    MAX_NEWS,
    MAX_PLAYERS,
    NEWS,
    ONLOOKER,
    hears,
    word_of,
)
from skull_spiel.games.jit.compiling import compiled, inlined
from skull_spiel.games.jit.failures import RulesError
from skull_spiel.games.jit.intrinsics import copy_into, scratch

MEMORY = record_type(
    log_end=np.int64,
    chapter=np.int64,
    chapter_start=np.int64,
    # Each player's information state so far, not yet sealed.
    keys=(np.int64, MAX_PLAYERS),
)
PAYOFFS = record_type(of=(np.float64, MAX_PLAYERS))
TOO_MANY_WORDS = "The game tells more words than its max_words allows; check shows where"
TOO_MANY_MOVES = "The game goes on past its max_decisions or max_chance_nodes; check shows where"


class PositionStack(NamedTuple):
    positions: Array
    memories: Array
    # Shared by all levels: each reads up to its own end.
    log: Array
    word_keys: Array


def log_size(engine: Engine) -> int:
    """Room for the log of any game."""
    definition = engine.definition
    return int(definition.players * definition.max_words + engine.record.max_moves + MAX_NEWS)


def new_stack(engine: Engine, levels: int = 1) -> PositionStack:
    return PositionStack(
        np.zeros((levels, engine.record.position_size), np.int64),
        np.zeros(levels, MEMORY),
        np.empty(log_size(engine), np.int32),
        word_keys(engine),
    )


@compiled
def begin(engine: Record, stack: PositionStack) -> None:
    """Puts the start of the game on level 0."""
    news, memory = scratch(NEWS), stack.memories[0]
    memory.log_end = memory.chapter = memory.chapter_start = 0
    for player in range(engine.players):
        memory.keys[player] = extend(0, stack.word_keys[PLAYER_WORD + player])
    dispatch.start(engine, stack.positions[0], news)
    _remember(engine, stack, memory, news)
    memory.chapter = 0


@compiled
def replay(engine: Record, stack: PositionStack, history: Array) -> None:
    """Puts the state after these actions on level 0."""
    begin(engine, stack)
    for action in history:
        play(engine, stack, 0, action)


@inlined
def play(engine: Record, stack: PositionStack, level: int, action: int) -> None:
    """Makes a move in place."""
    news = scratch(NEWS)
    dispatch.apply(engine, stack.positions[level], action, news)
    _remember(engine, stack, stack.memories[level], news)


@inlined
def play_drawn(engine: Record, stack: PositionStack, level: int, drawn: Record) -> None:
    """Makes the moves from `dispatch.draw_outcomes`, in place."""
    for index in range(drawn.count):
        play(engine, stack, level, drawn.actions[index])


@inlined
def make_child(engine: Record, positions: Array, level: int, action: int, news: Record) -> None:
    """Makes a move on a copy, one level up, in a stack of bare positions."""
    copy_into(positions[level + 1], positions[level])
    dispatch.apply(engine, positions[level + 1], action, news)


@inlined
def branch(engine: Record, stack: PositionStack, level: int, action: int) -> None:
    """Like `make_child`, with the keys and the log."""
    news = scratch(NEWS)
    make_child(engine, stack.positions, level, action, news)
    copy_into(stack.memories[level + 1], stack.memories[level])
    _remember(engine, stack, stack.memories[level + 1], news)


@inlined
def _remember(engine: Record, stack: PositionStack, memory: Record, news: Record) -> None:
    if memory.log_end + news.count > len(stack.log):
        raise RulesError(TOO_MANY_WORDS)
    for index in range(news.count):
        entry = news.entries[index]
        stack.log[memory.log_end] = entry
        memory.log_end += 1
        if entry == CHAPTER_MARK:
            memory.chapter += 1
            memory.chapter_start = memory.log_end
        for player in range(engine.players):
            if hears(player, entry):
                memory.keys[player] = extend(memory.keys[player], stack.word_keys[word_of(entry)])


@inlined
def key_at(engine: Record, stack: PositionStack, level: int, key: Key, actions: int) -> int:
    """The acting player's key."""
    position, memory = stack.positions[level], stack.memories[level]
    if key.perfect_recall:
        return seal(memory.keys[dispatch.to_act(position)], actions)
    start = memory.chapter_start if engine.recent.rows else memory.log_end
    return key_in(
        engine, key, position, stack.log[start : memory.log_end], stack.word_keys, actions
    )


@compiled
def public_key(stack: PositionStack, level: int, log_start: int) -> int:
    """The key of what an onlooker heard from this point of the log on."""
    key = 0
    for entry in stack.log[log_start : stack.memories[level].log_end]:
        if hears(ONLOOKER, entry):
            key = extend(key, stack.word_keys[word_of(entry)])
    return key
