"""A job as bytes, and what a worker does with them.

The bytes are opened inside a task, so that a failure is an error and not a dead worker.
"""

import contextlib
import functools
import io
import os
import pickle
import random
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle
import pyspiel

from skull_spiel.algorithms.support.compiled_game import engine_of, is_ours
from skull_spiel.algorithms.support.random_moves import random_action
from skull_spiel.games.core import registry
from skull_spiel.games.jit.cache import digest

# These are never the user's own, even when they run from a checkout.
_LIBRARIES = {"__main__", "__mp_main__", "skull_spiel", "open_spiel", *sys.stdlib_module_names}
# So many random games, of at most so many moves, show whether a worker has the same rules.
_SAMPLE_GAMES, _SAMPLE_MOVES = 5, 500
_PACKAGE = Path(__file__).parents[2]
# Taken on import, as the files may change under a running process.
_SOURCES = digest(
    *(
        path.read_text(encoding="utf-8")
        for folder in ("games", "algorithms", "api")
        for path in sorted((_PACKAGE / folder).rglob("[!.]*.py"))
    )
)

# By token, the functions of the jobs that this process is handing out.
sent_from_here: dict[str, Callable[[Any], Any]] = {}
_opened, _packing = threading.local(), threading.Lock()


class WorkerError(RuntimeError):
    """A job could not be sent to workers, or they kept dying."""


class NotSentError(WorkerError):
    """A job could not be pickled, or a worker could not open it or has other rules."""


@dataclass(frozen=True)
class Job:
    """What all the tasks of a run share. A worker opens it once.

    Attributes:
        function: Takes a task and gives its result. Bind large things to it with `partial`.
        games: The games that it plays. A worker whose rules differ is refused.
        parts: By name, what a user put in `function`, so that an error can name the culprit.
    """

    function: Callable[[Any], Any]
    games: Sequence[pyspiel.Game] = ()
    parts: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return getattr(getattr(self.function, "func", self.function), "__name__", "task")

    def pack(self) -> bytes:
        try:
            contents = _dumps_with_modules((self.function, self.games), self.games)
        except Exception as error:
            culprits = [name for name, part in self.parts.items() if not _pickles(part)]
            name = " and ".join(culprits) or "the work"
            raise NotSentError(f"{name} cannot be sent to workers ({_told(error)})") from error
        names = " or ".join(self.parts) or "the work"
        return pickle.dumps((_SOURCES, list(map(_rules_of, self.games)), names, contents))


def own_modules() -> dict[str, Path]:
    """The files of the imported modules that are the user's own, not an installed library's."""
    files = {
        name: file
        for name, module in sys.modules.copy().items()
        if name.partition(".")[0] not in _LIBRARIES and issubclass(type(module), type(sys))
        if isinstance(file := object.__getattribute__(module, "__dict__").get("__file__"), str)
    }
    return {
        name: Path(file)
        for name, file in files.items()
        if os.path.isabs(file) and not _is_installed(name, file)
    }


@functools.cache
def _is_installed(name: str, file: str) -> bool:
    folders = Path(file).parents
    depth = name.count(".") + (Path(file).stem == "__init__")
    is_among_libraries = any(folder.name.endswith("-packages") for folder in folders)
    return is_among_libraries or any(folders[min(depth, len(folders) - 1)].glob("*.dist-info"))


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # pybind11's metaclass, which every subclass of `pyspiel.Bot` has, cannot be imported.
        if value is type(pyspiel.Bot):
            return type, (pyspiel.Bot,)
        return super().reducer_override(value)


def dumps(value: Any) -> bytes:
    _Pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


def _dumps_with_modules(value: Any, games: Iterable[pyspiel.Game] = ()) -> bytes:
    """The user's own modules travel as they are in memory, which their files may not tell.

    A game's module is imported instead, as that registers it. So are all, if they do not pickle.
    """
    kinds = [*map(type, games), *(type(each.defaults) for each in registry.listings().values())]
    of_games = [f"{kind.__module__}." for kind in kinds]
    with _packing, contextlib.suppress(Exception), contextlib.ExitStack() as undo:
        for name in own_modules().keys() - cloudpickle.list_registry_pickle_by_value():
            package = f"{name.partition('.')[0]}."
            module = sys.modules[name]
            if module.__name__ == name and not any(each.startswith(package) for each in of_games):
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return dumps(value)
    return dumps(value)


def _pickles(value: Any) -> bool:
    with contextlib.suppress(Exception):
        return bool(_dumps_with_modules(value))
    return False


def _rules_of(game: pyspiel.Game) -> str:
    """A fingerprint of how the game plays."""
    facts: list[object] = [engine_of(game).definition.rules.version if is_ours(game) else 0]
    kind, rng = game.get_type(), random.Random(0)
    repeats = kind.chance_mode != pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC
    for _ in range(_SAMPLE_GAMES if repeats else 0):
        state = game.new_initial_state()
        while not state.is_terminal() and state.move_number() < _SAMPLE_MOVES:
            state.apply_action(random_action(state, rng))
        facts += state.history(), [f"{paid:.6g}" for paid in state.returns()]
    return digest(*facts)


def run_task(token: str, fetch: bytes | Callable[[], bytes], task: bytes) -> bytes:
    """In a worker. Even an error returns as bytes, which nothing on the way needs to open."""
    try:
        function = sent_from_here.get(token) or _open_once(token, fetch)
        return dumps((function(pickle.loads(task)), None))
    except Exception as error:
        trace = "".join(traceback.format_exception(error))
        with contextlib.suppress(Exception):
            pickle.loads(outcome := dumps((error, trace)))
            return outcome
        return dumps((WorkerError(_told(error)), trace))


def result_of(outcome: bytes) -> Any:
    """What `run_task` returned, or its error raised with the worker's traceback as the cause."""
    result, trace = pickle.loads(outcome)
    if trace is not None:
        raise result from WorkerError(f"in a worker\n{trace}")
    return result


def _open_once(token: str, fetch: bytes | Callable[[], bytes]) -> Callable[[Any], Any]:
    if getattr(_opened, "token", None) != token:
        _opened.token = _opened.function = None
        _opened.function = _open(fetch() if callable(fetch) else fetch)
        _opened.token = token
    return _opened.function  # type: ignore[return-value]


def _open(packed: bytes) -> Callable[[Any], Any]:
    sources, rules, names, contents = pickle.loads(packed)
    if sources != _SOURCES:
        raise NotSentError("a worker has another version of skull_spiel, whose rules may differ")
    try:
        function, games = pickle.loads(contents)
    except Exception as error:
        raise NotSentError(f"a worker cannot load the game or {names} ({_told(error)})") from error
    for game, expected in zip(games, rules, strict=True):
        if _rules_of(game) != expected:
            raise NotSentError(f"a worker has other rules for {game}")
    return function


def _told(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
