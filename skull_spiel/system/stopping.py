"""Ctrl-C. All our code meets it as `KeyboardInterrupt`, and a long call keeps what it has."""

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyspiel

# The `stopped_by` of a result that Ctrl-C cut short.
INTERRUPT = "interrupt"
INSIST_SECONDS = 4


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
class Stop:
    was_interrupted: bool = False


@dataclass
class _Latest:
    press: float = -math.inf
    warning: float = -math.inf


latest = _Latest()


@contextmanager
def until_interrupted() -> Iterator[Stop]:
    """Ctrl-C ends the block, and the code after it goes on."""
    stop = Stop()
    try:
        with keyboard_interrupts():
            yield stop
    except KeyboardInterrupt:
        stop.was_interrupted, latest.press = True, time.monotonic()


def warn_stopped(call: str, cause: str, done: str) -> None:
    """For a public call that returns its work so far. A loop of them can still be stopped."""
    message = f"{call} was stopped by {cause} after {done}"
    if cause == INTERRUPT:
        is_second, latest.warning = latest.press < latest.warning + INSIST_SECONDS, -math.inf
        if is_second:
            raise KeyboardInterrupt(message)
        latest.warning = time.monotonic()
        message += f". The program goes on: Ctrl-C again within {INSIST_SECONDS} seconds stops it"
    warnings.warn(message, RuntimeWarning, stacklevel=3)
