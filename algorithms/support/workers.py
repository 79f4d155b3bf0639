"""Runs a job's tasks here, in worker processes or on a cluster. Results come back in order."""

import contextlib
import functools
import importlib
import itertools
import math
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
import threading
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import loky
import psutil
from loky.backend import resource_tracker

from skull_spiel.algorithms.support import jobs
from skull_spiel.algorithms.support.cores import all_cores
from skull_spiel.algorithms.support.jobs import Job, NotSentError, WorkerError
from skull_spiel.algorithms.support.results import as_count

# What workers must save to be worth starting, and to be worth using once they run.
START_SECONDS, HANDOVER_SECONDS = 3.0, 0.1
# So much of the first task's time may be the loading of compiled code.
WARM_UP_SECONDS = 5.0
IDLE_SECONDS = 120
# How often in a row tasks are run again after a local worker has died.
REPLAYS = 3
# Tasks handed out ahead, for each worker and at least. A cluster grows by the work that it sees.
TASKS_AHEAD, LEAST_TASKS_AHEAD = 4, 256

_WATCH_SECONDS = 0.2
_ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "MKL", "OPENBLAS", "NUMBA")]
    + ["VECLIB_MAXIMUM_THREADS", "LOKY_MAX_CPU_COUNT"],
    "1",
)
_warm_until = -math.inf


def run_tasks(
    job: Job,
    tasks: Sequence[Any],
    workers: int | None = None,
    executor: Any = None,
    runs_to_come: int = 0,
) -> Generator[Any, None, None]:
    """Yields `job.function(task)` for each task. Close it to stop the tasks under way.

    Args:
        job: What the tasks share. If it cannot be sent to local workers it runs here, with a
            warning; if it cannot be sent to an executor, that is a `WorkerError`.
        tasks: Small things that pickle.
        workers: How many processes; 1 is this one. By default the tasks start here, and move to
            all cores once their pace shows that this pays.
        executor: A Dask client or a `concurrent.futures` executor, used in place of `workers`.
        runs_to_come: How many runs like this one follow, and share the cost of starting workers.
    """
    if workers is not None:
        workers = as_count("workers", workers)
    if executor is not None:
        yield from _on_executor(job, tasks, executor)
        return
    cores, done = workers or all_cores(), 0
    # A daemon, such as a worker of Dask's, may not have children.
    if cores > 1 and not multiprocessing.current_process().daemon:
        try:
            for result in _on_cores(job, tasks, cores, workers is None, runs_to_come):
                done += 1
                yield result
        except NotSentError as error:
            warnings.warn(f"{error}, so only one core is used", RuntimeWarning, stacklevel=2)
    yield from map(job.function, tasks[done:])


def _on_cores(
    job: Job, tasks: Sequence[Any], cores: int, only_if_it_pays: bool, runs_to_come: int
) -> Iterator[Any]:
    done, seconds, deaths = 0, 0.0, 0
    while only_if_it_pays and done < len(tasks):
        left = len(tasks) - done
        work = seconds / max(done, 1) * (left + runs_to_come * len(tasks))
        cost = HANDOVER_SECONDS if time.monotonic() < _warm_until else START_SECONDS
        if seconds > HANDOVER_SECONDS and work * (1 - 1 / min(cores, left)) > cost:
            break
        began = time.perf_counter()
        result = job.function(tasks[done])
        seconds += max(0.0, time.perf_counter() - began - (0 if done else WARM_UP_SECONDS))
        done += 1
        yield result
    while done < len(tasks):
        try:
            for result in _on_processes(job, tasks[done:], min(cores, len(tasks))):
                done, deaths = done + 1, 0
                yield result
        except BrokenExecutor as error:
            if (deaths := deaths + 1) > REPLAYS:
                raise WorkerError(
                    f"a worker died {deaths} times in a row: it may have crashed, or run out of "
                    "memory. With workers=1 the work runs in this process"
                ) from error


def _on_processes(job: Job, tasks: Sequence[Any], cores: int) -> Iterator[Any]:
    global _warm_until
    packed, token = job.pack(), uuid.uuid4().hex
    # loky keeps its workers while these arguments stay the same, so an edit brings fresh ones.
    edits = {path: path.stat().st_mtime_ns for path in jobs.own_modules().values() if path.exists()}
    pool = loky.get_reusable_executor(
        cores,
        timeout=IDLE_SECONDS,
        initializer=_start_worker,
        initargs=(os.getpid(), edits),
        env=_ONE_THREAD,
    )
    # Each worker reads the job once. The tracker removes the file even if this process is killed.
    folder = tempfile.mkdtemp(prefix="skull_spiel-")
    resource_tracker.register(folder, "folder")
    try:
        path = Path(folder, "job")
        path.write_bytes(pickle.dumps((os.getcwd(), sys.path, dict(os.environ), packed)))
        send = functools.partial(pool.submit, jobs.run_task, token, functools.partial(_fetch, path))
        futures = (send(jobs.dumps(task)) for task in tasks)
        for future in _ahead(futures, lambda: cores, deque()):
            yield jobs.result_of(future.result())
        _warm_until = time.monotonic() + IDLE_SECONDS
    except BaseException:
        _warm_until = -math.inf
        pool.shutdown(kill_workers=True)
        raise
    finally:
        resource_tracker.maybe_unlink(folder, "folder")


def _start_worker(caller: int, edits: object) -> None:
    # Ctrl-C reaches the whole process group, and the caller decides what it stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(caller,), daemon=True).start()


def _exit_with(caller: int) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(caller)
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    os._exit(1)


def _fetch(path: Path) -> bytes:
    """A worker outlives a call, so it first takes on the caller's present surroundings."""
    folder, sys.path[:], variables, packed = pickle.loads(path.read_bytes())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables | _ONE_THREAD)
    importlib.invalidate_caches()
    return packed


def _on_executor(job: Job, tasks: Sequence[Any], executor: Any) -> Iterator[Any]:
    token, pending = uuid.uuid4().hex, deque[Any]()
    # Threads of this process need no copy.
    packed = b"" if isinstance(executor, ThreadPoolExecutor) else job.pack()
    messages = (jobs.dumps(task) for task in tasks)
    if hasattr(executor, "nthreads"):
        futures = _on_dask(executor, job.name, token, packed, messages)
        queue = _ahead(futures, lambda: sum(executor.nthreads().values()), pending)
    else:
        futures = (executor.submit(jobs.run_task, token, packed, task) for task in messages)
        queue = _ahead(futures, all_cores, pending)
    jobs.sent_from_here[token] = job.function
    try:
        for future in queue:
            try:
                outcome = future.result()
            except ImportError as error:
                raise NotSentError(f"a worker lacks this version of skull_spiel: {error}") from None
            except Exception as error:
                raise WorkerError(f"the workers failed: {error!r}") from error
            yield jobs.result_of(outcome)
    finally:
        del jobs.sent_from_here[token]
        for future in pending:
            future.cancel()


def _on_dask(
    client: Any, name: str, token: str, packed: bytes, messages: Iterator[bytes]
) -> Iterator[Any]:
    # An inner function travels whole, so the scheduler, which opens it, needs no skull_spiel.
    def run(*arguments: Any) -> bytes:
        from skull_spiel.algorithms.support.jobs import run_task

        return run_task(*arguments)

    # Unlike scattered data, a task's result can be made again when its workers are lost.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(bytes, packed, key=f"job-{token}")
    # Dask spreads tasks whose keys start alike over all workers, wherever their input lies.
    for index, task in enumerate(messages):
        yield client.submit(run, token, shared, task, key=(f"{name}-{token}", index))


def _ahead(
    futures: Iterator[Any], workers: Callable[[], int], pending: deque[Any]
) -> Iterator[Any]:
    """The futures in order, with enough of the later ones submitted to keep all workers busy."""
    while True:
        room = max(LEAST_TASKS_AHEAD, TASKS_AHEAD * workers()) - len(pending)
        pending.extend(itertools.islice(futures, max(room, 0)))
        if not pending:
            return
        yield pending[0]
        pending.popleft()
