"""`games/core/views.py` as C functions, for the bridge's `Host`."""

from typing import Any

import numba
import numpy as np

from skull_spiel.games.core import views
from skull_spiel.games.core.contract import Record
from skull_spiel.games.core.engine import ENGINE
from skull_spiel.games.core.randomness import RANDOM
from skull_spiel.games.core.words import MAX_NEWS
from skull_spiel.games.jit.compiling import entry_point
from skull_spiel.games.jit.intrinsics import blank


def _write_words(
    engine: Record, position: Any, log: Any, log_size: int, player: int, recall: int, words: Any
) -> int:
    return views.write_words(
        engine,
        numba.carray(position, engine.position_size),
        numba.carray(log, log_size),
        player,
        recall != 0,
        numba.carray(words, log_size + MAX_NEWS),
    )


def _write_tensor(
    engine: Record,
    position: Any,
    log: Any,
    log_size: int,
    player: int,
    recall: int,
    tensor: Any,
    size: int,
) -> int:
    return views.write_tensor(
        engine,
        numba.carray(position, engine.position_size),
        numba.carray(log, log_size),
        player,
        recall != 0,
        numba.carray(tensor, size),
    )


def _resample(engine: Record, log: Any, log_size: int, player: int, seed: int, actions: Any) -> int:
    words = np.empty(log_size, np.int32)
    count = views.recall(numba.carray(log, log_size), player, words)
    random = blank(RANDOM)
    random.state = seed
    position = np.empty(engine.position_size, np.int64)
    history = numba.carray(actions, engine.max_moves)
    return views.resample(engine, player, words[:count], random, position, history)


def compile_calls() -> list[Any]:
    """In the order of the `Host` fields."""
    engine, integer = numba.from_dtype(ENGINE), numba.int64
    longs, words, floats = map(numba.types.CPointer, (integer, numba.int32, numba.float32))
    view = engine, longs, words, integer, integer, integer
    return [
        entry_point(_write_words, integer(*view, words)),
        entry_point(_write_tensor, integer(*view, floats, integer)),
        entry_point(_resample, integer(engine, words, integer, integer, numba.uint64, longs)),
    ]
