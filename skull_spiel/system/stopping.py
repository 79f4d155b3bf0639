"""Ctrl-C. All our code meets it as `KeyboardInterrupt`, and a long call keeps what it has."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import TypeVar

import pyspiel

# The `stopped_by` of a result that Ctrl-C cut short.
INTERRUPT = "interrupt"
INSIST_SECONDS = 4

Result = TypeVar("Result")


def is_interrupt(error: BaseException) -> bool:
    """Inside OpenSpiel's C++ loops, Ctrl-C can only come out as a `SpielError`."""
    is_relayed = isinstance(error, pyspiel.SpielError) and str(error) == "Interrupted"
    return is_relayed or isinstance(error, KeyboardInterrupt)


@contextmanager
def keyboard_interrupts() -> Iterator[None]:
    """Lets Ctrl-C out as `KeyboardInterrupt`, wherever it struck."""
    try:
        yield
    except pyspiel.SpielError as error:
        if is_interrupt(error):
            raise KeyboardInterrupt from None
        raise


@dataclass
class _Latest:
    press: float = -math.inf
    warning: float = -math.inf


latest = _Latest()


def is_insisting() -> bool:
    """Whether the latest Ctrl-C came soon after the warning about another, which ends a loop."""
    is_second = latest.press < latest.warning + INSIST_SECONDS
    latest.warning = -math.inf if is_second else time.monotonic()
    return is_second


def in_thread(work: Callable[[], Result], seconds: float | None = None) -> Result:
    """For a library that does not hear Ctrl-C. The program need not wait for the thread."""
    with closing(ThreadPool(1)) as pool:
        (task := pool.apply_async(work)).wait(seconds)
        if not task.ready():
            raise TimeoutError
        return task.get()
