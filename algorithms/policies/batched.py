"""Any policy's probabilities in many games at once."""

from typing import Any

import numpy as np
import pyspiel

from skull_spiel.algorithms.policies.tabular import (
    KeyedPolicy,
    Rows,
    find_row,
    probabilities_at,
    tabulate,
)
from skull_spiel.algorithms.policies.tensor import is_batched
from skull_spiel.algorithms.runtime.batches import BatchPlayer, GameBatch, Games, state_after
from skull_spiel.algorithms.runtime.hash_table import NOT_FOUND
from skull_spiel.algorithms.runtime.keys import PLAYER_WORD, extend, seal, word_keys
from skull_spiel.games.core import dispatch, views
from skull_spiel.games.core.contract import Array, Record
from skull_spiel.games.core.words import MAX_NEWS
from skull_spiel.games.jit.compiling import compiled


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
        words = np.empty(batch.games.logs.shape[1] + MAX_NEWS, np.int32)
        table = policy.rows, policy.perfect_recall, word_keys(batch.engine)
        _look_up(batch.engine.record, batch.games, rows, *table, words, chances)
    return chances


@compiled
def _look_up(
    engine: Record,
    games: Games,
    rows: Array,
    table: Rows,
    perfect_recall: bool,
    keys: Array,
    words: Array,
    chances: Array,
) -> None:
    for number in range(len(rows)):
        row = rows[number]
        position, legal = games.positions[row], games.legal[row]
        log, player = games.logs[row][: games.statuses[row].log_end], dispatch.to_act(position)
        key, actions = extend(0, keys[PLAYER_WORD + player]), 0
        for word in words[
            : views.write_words(engine, position, log, player, perfect_recall, words)
        ]:
            key = extend(key, keys[word])
        for is_legal in legal:
            actions += is_legal
        place = find_row(table, seal(key, actions), actions)
        if place != NOT_FOUND:
            for action in range(len(legal)):
                if legal[action]:
                    chances[number, action] = table.probabilities[place]
                    place += 1
