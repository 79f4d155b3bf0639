"""Ctrl-C. All our code meets it as `KeyboardInterrupt`, and a long call keeps what it has."""

import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyspiel

# The `stopped_by` of a result that Ctrl-C cut short.
INTERRUPT = "interrupt"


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


@contextmanager
def until_interrupted() -> Iterator[Stop]:
    """Ctrl-C ends the block, and the code after it goes on."""
    stop = Stop()
    try:
        with keyboard_interrupts():
            yield stop
    except KeyboardInterrupt:
        stop.was_interrupted = True


@contextmanager
def interrupt_deferred() -> Iterator[None]:
    """Ctrl-C waits for the end of a short step that must not be left half done."""
    handler, heard = signal.getsignal(signal.SIGINT), []
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    signal.signal(signal.SIGINT, lambda *arguments: heard.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if heard:
        handler(*heard[0])


def warn_stopped(call: str, cause: str, done: str) -> None:
    """For a public call to use: the warning points at its caller."""
    warnings.warn(f"{call} was stopped by {cause} after {done}", RuntimeWarning, stacklevel=3)
