"""A user's function that gives each state a key, and says which of its actions are played."""

import contextlib
import functools
import pickle
import sys
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import ClassVar, TypeAlias, cast

import cloudpickle
import numba
import numpy as np
import pyspiel
from numba.core.ccallback import CFunc
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from skull_spiel.algorithms.game_access.compiled_game import engine_of
from skull_spiel.algorithms.game_access.game_identity import Identity
from skull_spiel.algorithms.reporting.results import pickled_by_name
from skull_spiel.algorithms.runtime import abstraction_kernels as kernels
from skull_spiel.algorithms.runtime.abstraction_kernels import ANSWER, NO_ACTION, View
from skull_spiel.algorithms.runtime.batches import AnyBatch, GameBatch
from skull_spiel.algorithms.runtime.keys import Key
from skull_spiel.algorithms.runtime.position_stack import log_size
from skull_spiel.games.core.contract import GAME_OVER, Array, Record, record_type
from skull_spiel.games.core.engine import Engine
from skull_spiel.games.jit.cache import digest
from skull_spiel.games.jit.compiling import allocating, entry_point
from skull_spiel.games.jit.failures import RulesError
from skull_spiel.games.jit.fingerprints import fingerprint
from skull_spiel.games.jit.named_arrays import NamedArrays
from skull_spiel.games.jit.sources import is_shipped

Function: TypeAlias = Callable[..., tuple[int, int]]

# Its answers in so many random games identify it. Files hold that digest, so this never changes.
IDENTIFYING_GAMES = 64


@pickled_by_name
class Abstraction:
    # Those that came by pickle, by name: a worker has not seen them registered.
    received: ClassVar[dict[str, "Abstraction"]] = {}

    def __init__(self, name: str, function: Function) -> None:
        is_ours = is_shipped(function)
        # A notebook's variables may change later. Ours pickle by name.
        self.name = name
        self._source = function if is_ours else _copied(function, lambda copy: copy, {})
        self._function = _copied(self._source, allocating, {})
        self.code = None if is_ours else fingerprint(self._function, is_compiled=True)
        self._entries: dict[np.dtype, CFunc] = {}

    @contextlib.contextmanager
    def view(self, engine: Engine) -> Iterator[View]:
        """What compiled code asks it through. A fault in the block gets the state's name."""
        layout = _layout(engine)
        if layout not in self._entries:
            self._entries[layout] = self._compile(NamedArrays(layout))
        memory = np.zeros(1, layout)
        view = View(
            self._entries[layout].address,
            memory.view(np.int64),
            memory.view(np.int8)[layout[0].itemsize :],
            memory["words"][0],
            np.zeros(len(engine.definition.action_names), bool),
            np.zeros(1, kernels.ASKING),
        )
        try:
            yield view
        except RulesError as error:
            is_under_way, player = view.asking.item()
            if not is_under_way:
                raise
            texts = [text for _, text in sorted(engine.definition.told_words.items())]
            state = " ".join([f"p{player}", *(texts[n] for n in view.words[: view.memory[0]])])
            cause = str(error).split("failed with ", 1)[-1]
            raise ValueError(f"the abstraction {self.name} failed at {state!r}: {cause}") from None

    def _compile(self, view: NamedArrays) -> CFunc:
        function = self._function

        def entry(view: object, actions: object, count: int, answer: Record) -> None:
            key, kept = function(view, numba.carray(actions, count))
            answer.key, answer.kept = key | 0, kept | 0  # a float would be cut without a word

        # The cache keeps a few versions under each name.
        entry.__name__ = f"abstraction_{self.name}"
        numbers = numba.types.CPointer(numba.int64)
        try:
            return entry_point(
                entry, numba.void(view, numbers, numba.int64, numba.from_dtype(ANSWER))
            )
        except (NumbaError, UnsupportedBytecodeError, ValueError) as error:
            raise ValueError(
                f"the abstraction {self.name} does not compile. It must return two integers, and "
                f"in this game's states it gets {view}.\n{error}"
            ) from None

    def in_batch(self, batch: AnyBatch, rows: Array) -> tuple[Array, Array]:
        """Each game's key, and a row of its kept actions, which `NO_ACTION` fills up."""
        assert isinstance(batch, GameBatch)
        keys = np.empty(len(rows), np.int64)
        actions = np.full((len(rows), batch.legal.shape[1]), NO_ACTION, np.int16)
        with self.view(batch.engine) as view:
            kernels.abstract_games(batch.engine.record, view, batch.games, rows, keys, actions)
        return keys, actions

    def choice_at(self, state: pyspiel.State) -> tuple[int, list[int]]:
        """The state's key, and its kept actions."""
        batch = GameBatch(engine_of(state.get_game()), 1)
        batch.restore([state.history()])
        (key,), (actions,) = self.in_batch(batch, batch.rows)
        return int(key), actions[actions != NO_ACTION].tolist()

    def identity(self, engine: Engine) -> Identity:
        batch, answers = GameBatch(engine, IDENTIFYING_GAMES), list[bytes]()
        batch.set_streams(batch.rows, batch.rows + IDENTIFYING_GAMES)
        batch.start(rows := batch.rows)
        while len(rows := rows[batch.to_act[rows] != GAME_OVER]):
            answers += [each.tobytes() for each in self.in_batch(batch, rows)]
            batch.play(rows, batch.draw(rows, batch.uniform(rows)))
        code = self.code and f"{sys.implementation.cache_tag}:{self.code.digest}"
        return Identity(digest(*answers), code)

    def __repr__(self) -> str:
        return f"<abstraction {self.name}>"

    def __getstate__(self) -> tuple[str, bytes]:
        return self.name, cloudpickle.dumps(self._source)

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        Abstraction.__init__(self, state[0], pickle.loads(state[1]))
        self.received[self.name] = self


# What a sampling solver tells states apart by.
AnyKey: TypeAlias = Key | Abstraction


def as_key(option: str | Abstraction) -> AnyKey:
    """A solver's option `key` is a name, unless it is an abstraction."""
    return option if isinstance(option, Abstraction) else Key.named(option)


@functools.lru_cache(maxsize=16)
def _layout(engine: Engine) -> np.dtype:
    pieces = {name: (np.int8, shape) for name, shape in engine.definition.pieces.items()}
    if "words" in pieces:
        raise ValueError("an abstraction reads view.words, so no piece may be named words")
    return record_type(_length=np.int64, **pieces, words=(np.int32, log_size(engine) + 1))


def _copied(
    function: Function, wrap: Callable[[Function], Function], done: dict[Function, Function]
) -> Function:
    """With the present values of all that it names. It and its helpers are wrapped."""
    source = getattr(function, "py_func", function)

    used = _names_in(source.__code__)

    def frozen(value: object, within: tuple[ModuleType, ...] = ()) -> object:
        if _is_users_code(value):
            return done.get(function := cast(Function, value)) or _copied(function, wrap, done)
        if (
            isinstance(value, ModuleType)
            and not _is_library(value.__name__)
            and value not in within
        ):
            # Under another name it is pickled whole.
            copy = ModuleType(f"{value.__name__} as it was")
            for name in used & {*dir(value)}:
                setattr(copy, name, frozen(getattr(value, name), (*within, value)))
            return copy
        if isinstance(value, tuple):
            return getattr(value, "_make", tuple)(map(frozen, value))
        return value.copy() if isinstance(value, np.ndarray) else value

    names, cells = {"__name__": source.__module__}, [CellType() for _ in source.__closure__ or ()]
    copy = FunctionType(
        source.__code__,
        names,
        None,
        cast(tuple[object, ...], frozen(source.__defaults__)),
        tuple(cells) or None,
    )
    done[function] = wrap(copy)
    for name in used & source.__globals__.keys():
        names[name] = frozen(source.__globals__[name])
    for cell, original in zip(cells, source.__closure__ or (), strict=True):
        cell.cell_contents = frozen(original.cell_contents)
    return done[function]


def _is_users_code(value: object) -> bool:
    """One that they compiled would read its variables only when it is first called."""
    if isinstance(value, Dispatcher):
        return not is_shipped(value.py_func)
    return isinstance(value, FunctionType) and not _is_library(value.__module__)


def _is_library(module: str | None) -> bool:
    """Numba has its own versions of these."""
    package = (module or "").partition(".")[0]
    return package in ("numpy", "numba", *sys.stdlib_module_names)


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
