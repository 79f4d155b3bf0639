"""The engine: any game's rules behind one table of function pointers.

Compiled algorithms call the table through `dispatch.py`, and the C++ bridge reads it too.
"""

import functools
import math
from typing import Any

import numba
import numpy as np

from skull_spiel.games.core import registry
from skull_spiel.games.core.contract import (
    Array,
    Definition,
    Position,
    Record,
    Rules,
    Tables,
    new_record,
    record_type,
)
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import RANDOM
from skull_spiel.games.core.tensors import TENSOR
from skull_spiel.games.core.words import NEWS, WORD_NUMBERS
from skull_spiel.games.jit.compiling import entry_point

# A history piece with more entries than this uses binary codes in place of one-hot rows.
MAX_ONE_HOT_ENTRIES = 65_536

HISTORY_PIECE = record_type(rows=np.int64, width=np.int64, is_binary=np.int64)

# `bridge.cc` repeats the fields up to `returns`.
ENGINE = record_type(
    tables=np.int64,
    start=np.int64,
    legal_actions=np.int64,
    chance_outcomes=np.int64,
    is_legal=np.int64,
    apply=np.int64,
    returns=np.int64,
    summarise=np.int64,
    write_tensor=np.int64,
    resample=np.int64,
    players=np.int64,
    position_size=np.int64,
    max_moves=np.int64,
    pieces_size=np.int64,
    history=HISTORY_PIECE,
    recent=HISTORY_PIECE,
    # Where each told word goes in a row of a history piece.
    columns=(np.int16, WORD_NUMBERS),
)


class Engine:
    """A game, compiled. `.record` is what compiled code takes; keep the engine alive with it."""

    def __init__(self, parameters: Any, definition: Definition) -> None:
        self.parameters, self.definition = parameters, definition
        self.words = {**definition.told_words, **definition.shown_words}
        texts = set(self.words.values())
        assert len(texts) == len(definition.told_words) + len(definition.shown_words)
        assert not any(" " in text for text in texts)

        self._tables = np.frombuffer(definition.tables, np.uint8)
        entries = _entry_points(definition.rules)
        told = sorted(definition.told_words)
        self.record = new_record(
            ENGINE,
            tables=self._tables.ctypes.data,
            **{name: entry.address for name, entry in entries.items()},
            players=definition.players,
            position_size=definition.rules.position.itemsize // np.dtype(np.int64).itemsize,
            max_moves=definition.max_decisions + definition.max_chance_nodes,
            pieces_size=sum(math.prod(shape) for shape in definition.pieces.values()),
            history=_history_piece(definition.max_words, len(told)),
            recent=_history_piece(definition.max_recent_words, len(told)),
        )
        self.record.columns[told] = range(len(told))

    def __reduce__(self) -> Any:
        """The record holds addresses, which mean nothing in another process."""
        return registry.engine_for, (self.parameters,)

    def new_position(self) -> Array:
        return np.zeros(self.record.position_size, np.int64)

    def fields(self, position: Array) -> Position:
        """The same memory as a record with the game's own field names."""
        return position.view(self.definition.rules.position)[0]

    def pieces(self, perfect_recall: bool) -> dict[str, tuple[int, ...]]:
        """The names and shapes that make up the information state or the observation tensor."""
        name = "history" if perfect_recall else "recent"
        rows, width, _ = self.record[name].item()
        return {**self.definition.pieces, **({name: (rows, width)} if rows else {})}


def _history_piece(rows: int, words: int) -> tuple[int, int, bool]:
    is_binary = rows * words > MAX_ONE_HOT_ENTRIES
    # Binary codes start at 1, as a row of zeros means no word.
    return rows, words.bit_length() if is_binary else words, is_binary


@functools.cache
def _entry_points(rules: Rules) -> dict[str, Any]:
    """The rules as C functions. The cache also keeps their code alive."""
    integer, void = numba.int64, numba.void
    news, options, tensor = map(numba.from_dtype, (NEWS, OPTIONS, TENSOR))
    game = numba.from_dtype(rules.position), numba.from_dtype(rules.tables)
    signatures = {
        "start": void(*game, news),
        "legal_actions": void(*game, options),
        "chance_outcomes": void(*game, options),
        "is_legal": integer(*game, integer),
        "apply": void(*game, integer, news),
        "returns": void(*game, numba.types.CPointer(numba.float64)),
        "summarise": void(*game, integer, news),
        "write_tensor": void(*game, integer, tensor),
    }
    entries = {
        name: entry_point(getattr(rules, name).py_func, signature)
        for name, signature in signatures.items()
    }
    if rules.resample is not None:
        entries["resample"] = _resample_entry_point(rules.resample, game)
    return entries


def _resample_entry_point(resample: Any, game: tuple[Any, Any]) -> Any:
    def entry(
        position: Position,
        tables: Tables,
        player: int,
        words: Any,
        word_count: int,
        random: Record,
        actions: Any,
        max_moves: int,
    ) -> int:
        known, history = numba.carray(words, word_count), numba.carray(actions, max_moves)
        return resample(position, tables, player, known, random, history)

    # Machine code is linked by name, so each game's copy needs its own.
    entry.__qualname__ = f"{resample.__module__}.entry".replace(".", "_")
    integer, pointer = numba.int64, numba.types.CPointer
    random = numba.from_dtype(RANDOM)
    arguments = integer, pointer(numba.int32), integer, random, pointer(integer), integer
    return entry_point(entry, integer(*game, *arguments), resample.__module__)
