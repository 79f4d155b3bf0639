"""The engine: any game's rules behind one table of function pointers.

Compiled algorithms call the table through `dispatch.py`, and the C++ bridge reads it too.
"""

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numba
import numpy as np
from numba.core.ccallback import CFunc

from skull_spiel.games.core.contract import (
    CHANCE,
    Array,
    Parameters,
    Position,
    Record,
    Rules,
    Tables,
    new_record,
    record_type,
)
from skull_spiel.games.core.definition import Definition
from skull_spiel.games.core.options import OPTIONS
from skull_spiel.games.core.randomness import RANDOM
from skull_spiel.games.core.tensors import TENSOR
from skull_spiel.games.core.words import NEWS, WORD_NUMBERS
from skull_spiel.games.jit.compiling import entry_point
from skull_spiel.games.jit.deferred import Deferred
from skull_spiel.games.jit.fingerprints import fingerprint
from skull_spiel.games.jit.intrinsics import scratch
from skull_spiel.games.jit.sources import is_shipped

# A history piece with more entries than this uses binary codes in place of one-hot rows.
MAX_ONE_HOT_ENTRIES = 65_536

NO_COLUMN = -1

Rule: TypeAlias = Callable[..., object]
# The fields of a definition that no stored result depends on.
_FOR_PEOPLE = ("describe", "as_dict", "draw", "guide", "estimate", "cards_to_deal")
_FOR_SPEED = ("could_be_dealt", "count_worlds")

# The arguments of a rule `resample` that takes no `draws`.
_PLAIN_RESAMPLE_ARGUMENTS = 6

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
    # Each is 0 if the game leaves it out.
    random_outcomes=np.int64,
    random_action=np.int64,
    # A `Deferred`, as it is slow to compile and many calls never need it. 0 if nothing is hidden.
    resample=np.int64,
    players=np.int64,
    position_size=np.int64,
    max_moves=np.int64,
    pieces_size=np.int64,
    history=HISTORY_PIECE,
    recent=HISTORY_PIECE,
    # Where each told word goes in a row of a history piece. Any other word gets no row.
    columns=(np.int16, WORD_NUMBERS),
)


class Engine:
    """A game, compiled. `.record` is what compiled code takes; keep the engine alive with it."""

    def __init__(self, parameters: Parameters, definition: Definition, is_ours: bool) -> None:
        self.parameters, self.definition = parameters, definition
        self.words = {**definition.told_words, **definition.shown_words}
        self._tables = np.frombuffer(definition.tables, np.uint8)
        # A user's `payoffs` are an array of this length, so that its indexes can be checked.
        self._payoffs = None if is_ours else definition.players
        entries = _entry_points(definition.rules, parameters.__class__, self._payoffs)
        # Taken now, as a notebook's constants may change while these rules stay as compiled.
        self.code = None if is_ours else _code_of(definition)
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
        self.record.columns[:] = NO_COLUMN
        self.record.columns[told] = range(len(told))

    @functools.cached_property
    def estimator(self) -> Any:
        """The game's `estimate` as a C function, or None."""
        estimate, rules = self.definition.estimate, self.definition.rules
        return estimate and _estimator(estimate, rules, self.parameters.__class__, self._payoffs)

    @functools.cached_property
    def deal_filter(self) -> CFunc | None:
        """The game's `could_be_dealt` as a C function."""
        rule = _source_of("could_be_dealt", self.definition.could_be_dealt)
        rules = self.definition.rules
        position, tables = numba.from_dtype(rules.position), numba.from_dtype(rules.tables)
        return rule and entry_point(rule, numba.int64(position, tables, position, position))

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
def _entry_points(rules: Rules, registration: type, payoffs: int | None) -> dict[str, Any]:
    """The rules as C functions. The cache also keeps their code alive.

    The same functions may name other constants when their game is registered again.
    """
    integer, void = numba.int64, numba.void
    news, options, tensor, random = map(numba.from_dtype, (NEWS, OPTIONS, TENSOR, RANDOM))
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
        "random_outcomes": void(*game, random, options),
        "random_action": integer(*game, random, options),
    }
    functions = {name: _source_of(name, getattr(rules, name)) for name in signatures}
    functions["returns"] = _paying("returns", rules.returns, payoffs)
    functions["chance_outcomes"] = functions["chance_outcomes"] or _no_outcomes
    functions["is_legal"] = functions["is_legal"] or _search_of_options(rules)
    entries = {
        name: entry_point(rule, signatures[name]) for name, rule in functions.items() if rule
    }
    if resample := _source_of("resample", rules.resample):
        deferred = Deferred(lambda: _resample_entry_point(rules, game))
        entries["resample"] = deferred
        if not is_shipped(resample):
            deferred()  # its mistakes show at once, and a notebook's constants may change later
    return entries


@functools.cache
def _estimator(estimate: Rule, rules: Rules, registration: type, payoffs: int | None) -> CFunc:
    game = numba.from_dtype(rules.position), numba.from_dtype(rules.tables)
    signature = numba.void(*game, numba.types.CPointer(numba.float64))
    return entry_point(_paying("estimate", estimate, payoffs), signature)


def _paying(name: str, rule: Rule, players: int | None) -> Rule:
    def with_array(position: Position, tables: Tables, payoffs: Array) -> None:
        rule(position, tables, numba.carray(payoffs, players))

    source = _source_of(name, rule)
    return source if players is None else _named_after(rule, with_array)


def _code_of(definition: Definition) -> str:
    """The fingerprint of all that decides how a user's game plays, and what its players see."""
    fields = {**vars(definition), "rules": vars(definition.rules)}
    parts = {name: each for name, each in fields.items() if name not in _FOR_PEOPLE + _FOR_SPEED}
    return fingerprint(parts, is_compiled=True).digest


def _source_of(name: str, rule: Any) -> Any:
    if rule is not None and not hasattr(rule, "py_func"):
        raise ValueError(f"the rule {name} needs the decorator @compiled")
    return rule and rule.py_func


def _no_outcomes(position: Position, tables: Tables, options: Record) -> None:
    raise ValueError("chance is to act, in a game without the rule chance_outcomes")


def _search_of_options(rules: Rules) -> Any:
    """The rule `is_legal`, for a game that leaves it out."""
    legal_actions = rules.legal_actions
    chance_outcomes = rules.chance_outcomes or legal_actions

    def is_legal(position: Position, tables: Tables, action: int) -> bool:
        options = scratch(OPTIONS)
        options.count = 0
        if position.to_act == CHANCE:
            chance_outcomes(position, tables, options)
        else:
            legal_actions(position, tables, options)
        return action in options.actions[: options.count]

    return _named_after(legal_actions, is_legal)


def _named_after(rule: Any, wrapper: Any) -> Any:
    """The cache keeps a few versions under each name, so each game's wrapper needs its own."""
    wrapper.__module__ = rule.__module__
    return wrapper


def reports_draws(rules: Rules) -> bool:
    arguments = inspect.signature(_source_of("resample", rules.resample)).parameters
    return len(arguments) > _PLAIN_RESAMPLE_ARGUMENTS


def _resample_entry_point(rules: Rules, game: tuple[Any, Any]) -> Any:
    resample, reports = cast(Callable[..., int], rules.resample), reports_draws(rules)

    def entry(
        position: Position,
        tables: Tables,
        player: int,
        words: Any,
        word_count: int,
        random: Record,
        actions: Any,
        max_moves: int,
        draws: Any,
        draw_count: int,
    ) -> int:
        known, history = numba.carray(words, word_count), numba.carray(actions, max_moves)
        if reports:  # Numba compiles only the branch that is taken
            room = numba.carray(draws, draw_count)
            return resample(position, tables, player, known, random, history, room)
        return resample(position, tables, player, known, random, history)

    integer, pointer = numba.int64, numba.types.CPointer
    random = numba.from_dtype(RANDOM)
    words, actions, draws = (
        (pointer(kind), integer) for kind in (numba.int32, integer, numba.float64)
    )
    arguments = integer, *words, random, *actions, *draws
    return entry_point(_named_after(resample, entry), integer(*game, *arguments))
