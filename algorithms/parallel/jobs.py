"""A job as bytes, and what a worker does with them.

The bytes are opened inside a task, so that a failure is an error and not a dead worker.
"""

import contextlib
import io
import pickle
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import cloudpickle
import pyspiel

from skull_spiel.algorithms.game_access.game_identity import play_digest
from skull_spiel.games.core import registry
from skull_spiel.games.jit.cache import digest
from skull_spiel.games.jit.fingerprints import fingerprint, is_own

Task = TypeVar("Task")
Result = TypeVar("Result")

_PACKAGE = Path(__file__).parents[2]
# Taken on import, as the files may change under a running process.
_SOURCES = digest(
    *(
        path.read_text(encoding="utf-8")
        for folder in ("games", "algorithms", "api")
        for path in sorted((_PACKAGE / folder).rglob("[!.]*.py"))
    )
)

_opened, _packing = threading.local(), threading.Lock()


class WorkerError(RuntimeError):
    """A job could not be sent to workers, or they kept dying."""


class NotSentError(WorkerError):
    """A job could not be pickled, or a worker could not open it or has other rules."""


@dataclass(frozen=True)
class Job(Generic[Task, Result]):
    """What all the tasks of a run share. A worker opens it once.

    Attributes:
        function: Takes a task and gives its result. Bind large things to it with `partial`.
        games: The games that it plays. A worker whose rules differ is refused.
        parts: By name, what a user put in `function`, so that an error can name the culprit.
    """

    function: Callable[[Task], Result]
    games: Sequence[pyspiel.Game] = ()
    parts: Mapping[str, object] = field(default_factory=dict)

    def pack(self) -> bytes:
        try:
            contents, imported = _dumps_with_modules(self, self.games)
        except Exception as error:
            culprits = [name for name, part in self.parts.items() if not _pickles(part)]
            name = " and ".join(culprits) or "the work"
            raise NotSentError(f"{name} cannot be sent to workers ({_told(error)})") from error
        # A module's file may not tell what its variables hold now.
        found = {name: fingerprint(part) for name, part in self.parts.items() if imported}
        codes = {name: each.digest for name, each in found.items() if each.modules & imported}
        names = " or ".join(self.parts) or "the work"
        return pickle.dumps((_SOURCES, list(map(play_digest, self.games)), codes, names, contents))


def own_modules() -> dict[str, Path]:
    """The files of the imported modules that are the user's own, not an installed library's."""
    names = (name for name in sys.modules.copy() if not name.startswith("__") and is_own(name))
    return {name: Path(vars(sys.modules[name])["__file__"]) for name in names}


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: object) -> object:
        # pybind11's metaclass, which every subclass of `pyspiel.Bot` has, cannot be imported.
        if value is type(pyspiel.Bot):
            return type, (pyspiel.Bot,)
        return super().reducer_override(value)


def dumps(value: object) -> bytes:
    _Pickler(file := io.BytesIO()).dump(value)
    return file.getvalue()


def _dumps_with_modules(
    value: object, games: Sequence[pyspiel.Game] = ()
) -> tuple[bytes, set[str]]:
    """The user's own modules travel as they are in memory. Returns those that do not, too.

    A game's module is imported instead, as that registers it. So are all, if they do not pickle.
    """
    defaults = [listing.defaults for listing in registry.listings().values()]
    kinds = [kind for each in (*games, *defaults) for kind in type(each).__mro__]
    of_games, own = {kind.__module__.partition(".")[0] for kind in kinds}, set(own_modules())
    imported = {name for name in own if name.partition(".")[0] in of_games}
    with _packing, contextlib.suppress(Exception), contextlib.ExitStack() as undo:
        for name in own - imported - cloudpickle.list_registry_pickle_by_value():
            if (module := sys.modules[name]).__name__ == name:
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        return dumps(value), imported
    return dumps(value), own


def _pickles(value: object) -> bool:
    with contextlib.suppress(Exception):
        return bool(_dumps_with_modules(value))
    return False


def run_task(token: str, fetch: bytes | Callable[[], bytes], task: bytes) -> bytes:
    """In a worker."""

    def work() -> object:
        if getattr(_opened, "token", None) != token:
            _opened.token = _opened.job = None
            _opened.job, _opened.token = _open(fetch() if callable(fetch) else fetch), token
        return _opened.job.function(pickle.loads(task))

    return outcome_of(work)


def outcome_of(work: Callable[[], object]) -> bytes:
    """Even an error returns as bytes, which nothing on the way needs to open."""
    try:
        return dumps((work(), None))
    except Exception as error:
        trace = "".join(traceback.format_exception(error))
        with contextlib.suppress(Exception):
            pickle.loads(outcome := dumps((error, trace)))
            return outcome
        return dumps((WorkerError(_told(error)), trace))


def result_of(outcome: bytes) -> Any:
    """The result, or the error raised with the worker's traceback as the cause."""
    result, trace = pickle.loads(outcome)
    if trace is not None:
        raise result from WorkerError(f"in a worker\n{trace}")
    return result


def _open(packed: bytes) -> Job[object, object]:
    sources, rules, codes, names, contents = pickle.loads(packed)
    if sources != _SOURCES:
        raise NotSentError("a worker has another version of skull_spiel, whose rules may differ")
    try:
        job = pickle.loads(contents)
    except Exception as error:
        raise NotSentError(f"a worker cannot load the game or {names} ({_told(error)})") from error
    for game, expected in zip(job.games, rules, strict=True):
        if play_digest(game) != expected:
            raise NotSentError(f"a worker has other rules for {game}")
    for name, code in codes.items():
        if fingerprint(job.parts[name]).digest != code:
            raise NotSentError(f"{name} uses a module whose variables are not as in its file")
    return job


def _told(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
