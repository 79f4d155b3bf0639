"""Runs a job's tasks here, in worker processes or on a cluster."""

import contextlib
import functools
import importlib
import itertools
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
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import loky
import psutil
from loky.backend import resource_tracker

from skull_spiel.algorithms.arguments.checks import as_count
from skull_spiel.algorithms.parallel import jobs
from skull_spiel.algorithms.parallel.jobs import Job, NotSentError, Result, Task, WorkerError
from skull_spiel.games.jit.compiling import work_clock
from skull_spiel.system.cores import all_cores

if TYPE_CHECKING:
    from distributed import Client

Cluster: TypeAlias = "Client | Executor"

# What workers must save to be worth starting, and the work that shows the pace.
START_SECONDS, TRIAL_SECONDS = 3.0, 0.1
IDLE_SECONDS = 120
# How often in a row tasks are run again after a local worker has died.
REPLAYS = 3
# Tasks handed out ahead, for each worker and at least. A cluster grows by the work that it sees.
TASKS_AHEAD, LEAST_TASKS_AHEAD = 4, 256

_WATCH_SECONDS, _POLL_SECONDS = 0.2, 0.01
_ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "MKL", "OPENBLAS", "NUMBA")]
    + ["VECLIB_MAXIMUM_THREADS", "LOKY_MAX_CPU_COUNT"],
    "1",
)


def run_tasks(
    job: Job[Task, Result],
    tasks: Sequence[Task],
    workers: int | None = None,
    executor: "Cluster | None" = None,
    runs_to_come: int = 0,
    in_order: bool = True,
) -> Generator[Result, None, None]:
    """Yields `job.function(task)` for each task. Close it to stop the tasks under way.

    Args:
        job: What the tasks share. If it cannot be sent to local workers it runs here, with a
            warning; if it cannot be sent to an executor, that is a `WorkerError`.
        tasks: Small things that pickle.
        workers: How many processes; 1 is this one. By default the tasks start here, and move to
            all cores once their pace shows that this pays.
        executor: A Dask client or a `concurrent.futures` executor, used in place of `workers`.
        runs_to_come: How many runs like this one follow, and share the cost of starting workers.
        in_order: If false, each result comes as soon as it is ready.
    """
    cores = all_cores() if workers is None else as_count("workers", workers)
    left = dict(enumerate(tasks))
    if executor is not None:
        yield from _on_executor(job, left, executor, in_order)
    # A daemon, such as a worker of Dask's, may not have children.
    elif cores > 1 and not multiprocessing.current_process().daemon:
        began, untimed = work_clock(), 0
        for done, task in enumerate(tasks if workers is None else ()):
            if done == 1 and work_clock() - began < START_SECONDS:  # the first also warms up
                began, untimed = work_clock(), 1
            seconds = work_clock() - began
            work = seconds / max(done - untimed, 1) * (len(left) + runs_to_come * len(tasks))
            if seconds > TRIAL_SECONDS and work * (1 - 1 / min(cores, len(left))) > START_SECONDS:
                break
            del left[done]
            yield job.function(task)
        try:
            yield from _outlasting_deaths(job, left, min(cores, len(tasks)), in_order)
        except NotSentError as error:
            warnings.warn(f"{error}, so only one core is used", RuntimeWarning, stacklevel=2)
    yield from map(job.function, left.values())


def _outlasting_deaths(
    job: Job[Task, Result], left: dict[int, Task], cores: int, in_order: bool
) -> Iterator[Result]:
    deaths = 0
    while before := len(left):
        try:
            yield from _on_processes(job, left, cores, in_order)
        except BrokenExecutor as error:
            if (deaths := deaths * (len(left) == before) + 1) > REPLAYS:
                raise WorkerError(
                    f"a worker died {deaths} times in a row: it may have crashed, or run out of "
                    "memory. With workers=1 the work runs in this process"
                ) from error


def _on_processes(
    job: Job[Task, Result], left: dict[int, Task], cores: int, in_order: bool
) -> Iterator[Result]:
    packed, token = job.pack(), uuid.uuid4().hex
    # An edit brings fresh workers.
    edits = [
        (path, path.stat().st_mtime_ns) for path in jobs.own_modules().values() if path.exists()
    ]
    pool = _pool(cores, frozenset(edits))
    # Each worker reads the job once. The tracker removes the file even if this process is killed.
    folder = tempfile.mkdtemp(prefix="skull_spiel-")
    resource_tracker.register(folder, "folder")
    try:
        path = Path(folder, "job")
        path.write_bytes(pickle.dumps((os.getcwd(), sys.path, dict(os.environ), packed)))
        send = functools.partial(pool.submit, jobs.run_task, token, functools.partial(_fetch, path))
        outcomes = _gather(lambda task: send(jobs.dumps(task)), left, lambda: cores, in_order, {})
        yield from map(jobs.result_of, outcomes)
    except BaseException:
        _pool.cache_clear()
        pool.shutdown(kill_workers=True)
        raise
    finally:
        resource_tracker.maybe_unlink(folder, "folder")


@functools.lru_cache(maxsize=1)
def _pool(cores: int, edits: object) -> loky.ProcessPoolExecutor:
    """loky's reusable executor is one for the whole process, and may be the user's."""
    return loky.ProcessPoolExecutor(
        cores,
        timeout=IDLE_SECONDS,
        initializer=_start_worker,
        initargs=(os.getpid(),),
        env=_ONE_THREAD,
    )


def _start_worker(caller: int) -> None:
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


def _on_executor(
    job: Job[Task, Result], left: dict[int, Task], executor: Cluster, in_order: bool
) -> Iterator[Result]:
    token, pending, numbers = uuid.uuid4().hex, dict[int, Future[bytes]](), itertools.count()
    is_here = isinstance(executor, ThreadPoolExecutor)
    dask: Client | None = executor if hasattr(executor, "nthreads") else None

    # An inner function travels whole, so Dask's scheduler, which opens it, needs no skull_spiel.
    def run(packed: bytes, task: bytes) -> bytes:
        from skull_spiel.algorithms.parallel.jobs import run_task

        return run_task(token, packed, task)

    def send(task: Task) -> Future[bytes]:
        if is_here:  # threads of this process need no copy
            return executor.submit(lambda: jobs.outcome_of(lambda: job.function(task)))
        if dask:  # it spreads tasks whose keys start alike, wherever their input lies
            return dask.submit(run, packed, jobs.dumps(task), key=(token, next(numbers)))
        return executor.submit(jobs.run_task, token, packed, jobs.dumps(task))

    packed = b"" if is_here else job.pack()
    if dask:
        # Unlike scattered data, a task's result can be made again when its workers are lost.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            packed = dask.submit(bytes, packed, key=f"job-{token}")
    size = (lambda: sum(dask.nthreads().values())) if dask else all_cores
    outcomes = _gather(send, left, size, in_order, pending)
    try:
        while True:
            try:
                outcome = next(outcomes)
            except StopIteration:
                return
            except ImportError as error:
                raise NotSentError(f"a worker lacks this version of skull_spiel: {error}") from None
            except Exception as error:
                raise WorkerError(f"the workers failed: {error!r}") from error
            yield jobs.result_of(outcome)
    finally:
        for future in pending.values():
            future.cancel()


def _gather(
    send: Callable[[Task], Future[bytes]],
    left: dict[int, Task],
    workers: Callable[[], int],
    in_order: bool,
    pending: dict[int, Future[bytes]],
) -> Iterator[bytes]:
    """Keeps all workers busy. A task stays in `left` until its answer has been taken."""
    unsent = iter(list(left.items()))
    while left:
        room = max(LEAST_TASKS_AHEAD, TASKS_AHEAD * workers()) - len(pending)
        pending |= {number: send(task) for number, task in itertools.islice(unsent, max(room, 0))}
        while not (ready := [n for n, future in pending.items() if in_order or future.done()]):
            time.sleep(_POLL_SECONDS)
        yield pending[ready[0]].result()
        del pending[ready[0]], left[ready[0]]
