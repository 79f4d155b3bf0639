"""Any policy's probabilities in many games at once."""

import functools
from typing import Any

import numpy as np
import pyspiel

from skull_spiel.algorithms.policies.network import NetworkPolicy
from skull_spiel.algorithms.policies.tabular import (
    KeyedPolicy,
    Rows,
    find_row,
    probabilities_at,
    tabulate,
)
from skull_spiel.algorithms.policies.tensor import is_batched
from skull_spiel.algorithms.runtime.batches import BatchPlayer, GameBatch, Games, state_after
from skull_spiel.algorithms.runtime.continuations import Asker
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.keys import PLAYER_WORD, extend, seal, word_keys
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.core.words import MAX_NEWS
from skull_spiel.games.jit.compiling import compiled

# The most probabilities that are remembered for a policy that answers in Python.
MAX_REMEMBERED = 20_000_000


def in_our_arrays(game: pyspiel.Game, policy: Any) -> KeyedPolicy:
    """Any policy of a game that can be walked."""
    return policy.tabulated() if is_batched(policy) else tabulate(game, policy)


def player_of(game: pyspiel.Game, policy: Any) -> BatchPlayer:
    return lambda batch, rows: batch.draw(rows, probabilities_in(game, policy, batch, rows))


def probabilities_in(game: pyspiel.Game, policy: Any, batch: GameBatch, rows: Array) -> Array:
    """By game and action. The policy is not asked where one action is legal."""
    legal = batch.games.legal[rows]
    counts = legal.sum(axis=1, keepdims=True, dtype=np.float32)
    chances, choices = legal / counts, np.flatnonzero(counts > 1)
    if not len(choices):
        return chances
    if is_batched(policy):
        chances[choices] = policy.in_batch(batch, rows[choices])
    elif type(policy) is not KeyedPolicy:
        for choice in choices:
            state = state_after(game, batch.history(rows[choice]))
            chances[choice, legal[choice]] = probabilities_at(policy, state)
    elif len(policy.rows.keys):
        _look_up(keys_in(batch, rows, policy.perfect_recall), legal, policy.rows, chances)
    return chances


def is_quick(policy: Any) -> bool:
    """Whether it takes no step in Python for each game."""
    return is_batched(policy) or type(policy) is KeyedPolicy


def is_uniform(policy: Any) -> bool:
    return type(policy) is KeyedPolicy and not len(policy.rows.keys)


def asker_of(game: pyspiel.Game, policy: Any, remembers: bool = True) -> Asker:
    """For a search. With `remembers`, Python is asked only once about an information state."""
    if type(policy) is NetworkPolicy:
        return policy.unchecked_in_batch
    ask = functools.partial(probabilities_in, game, policy)
    return _remembering(ask) if remembers and not is_quick(policy) else ask


def _remembering(ask: Asker) -> Asker:
    answers: dict[int, Array] = {}

    def ask_once(batch: GameBatch, rows: Array) -> Array:
        if len(answers) * batch.games.legal.shape[1] > MAX_REMEMBERED:
            answers.clear()
        keys = keys_in(batch, rows).tolist()
        new = {key: row for key, row in zip(keys, rows, strict=True) if key not in answers}
        if new:
            answers.update(zip(new, ask(batch, np.array(list(new.values()))), strict=True))
        return np.array([answers[key] for key in keys])

    return ask_once


def keys_in(batch: GameBatch, rows: Array, perfect_recall: bool = True) -> Array:
    """The keys of the acting players' information states or observations."""
    words, keys = (
        np.empty(batch.games.logs.shape[1] + MAX_NEWS, np.int32),
        np.empty(len(rows), np.int64),
    )
    engine = batch.engine
    _write_keys(engine.record, batch.games, rows, perfect_recall, word_keys(engine), words, keys)
    return keys


@compiled
def _write_keys(
    engine: Record,
    games: Games,
    rows: Array,
    perfect_recall: bool,
    by_word: Array,
    words: Array,
    keys: Array,
) -> None:
    for number in range(len(rows)):
        row = rows[number]
        position, log = games.positions[row], games.logs[row][: games.statuses[row].log_end]
        player, actions = dispatch.to_act(position), 0
        key = extend(0, by_word[PLAYER_WORD + player])
        count = views.write_words(engine, position, log, player, perfect_recall, words)
        for word in words[:count]:
            key = extend(key, by_word[word])
        for is_legal in games.legal[row]:
            actions += is_legal
        keys[number] = seal(key, actions)


@compiled
def _look_up(keys: Array, legal: Array, table: Rows, chances: Array) -> None:
    for number in range(len(keys)):
        actions = 0
        for is_legal in legal[number]:
            actions += is_legal
        place = find_row(table, keys[number], actions)
        if place != NOT_FOUND:
            for action in range(legal.shape[1]):
                if legal[number, action]:
                    chances[number, action] = table.probabilities[place]
                    place += 1
