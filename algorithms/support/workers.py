"""Shares a match's deals among processes or a cluster. Results come back in order."""

import functools
import multiprocessing
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from skull_spiel.api.matches.series import Fixture, Played, play_deals

# Tasks handed out ahead for each worker: enough to keep it busy, and no more to hold in memory.
TASKS_AHEAD = 4

_fixture: Fixture


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_executor(fixture: Fixture, tasks: Iterable[range], executor: Any) -> Iterator[list[Played]]:
    """On a Dask client, which reruns the tasks of a lost worker, or on any other executor."""
    is_dask = hasattr(executor, "nthreads")
    workers = max(all_cores(), sum(executor.nthreads().values()) if is_dask else 0)
    options = {"pure": False} if is_dask else {}
    yield from _in_order(
        functools.partial(executor.submit, play_deals, fixture, **options), tasks, workers
    )


def on_processes(fixture: Fixture, tasks: Iterable[range], workers: int) -> Iterator[list[Played]]:
    # A forked worker starts at once, and inherits bots that cannot be pickled, as in a notebook.
    can_fork = sys.platform == "linux"
    if (
        workers == 1
        or multiprocessing.current_process().daemon
        or not (can_fork or _pickles(fixture))
    ):
        yield from (play_deals(fixture, deals) for deals in tasks)
        return
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, context, _start_worker, (fixture,)) as pool:
        try:
            yield from _in_order(lambda deals: pool.submit(_play, deals), tasks, workers, False)
        except BaseException:
            # The pool would wait for the games under way.
            for process in set(multiprocessing.active_children()) - others:
                process.terminate()
            raise


def _in_order(
    submit: Callable[[range], Any], tasks: Iterable[range], workers: int, cancel: bool = True
) -> Iterator[list[Played]]:
    pending: deque[Any] = deque()
    try:
        for deals in tasks:
            pending.append(submit(deals))
            if len(pending) >= TASKS_AHEAD * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending if cancel else ():
            future.cancel()


def _pickles(fixture: Fixture) -> bool:
    """What a script or notebook defines in `__main__` may not exist in a spawned worker."""
    try:
        return b"__main__" not in pickle.dumps(fixture)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False


def _start_worker(fixture: Fixture) -> None:
    global _fixture
    _fixture = fixture
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _play(deals: range) -> list[Played]:
    return play_deals(_fixture, deals)
